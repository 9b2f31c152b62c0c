"""The node tree of a baked material: a Principled Hair BSDF, and what a style adds to it."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..core.color import to_linear
from ..core.pigment import EUMELANIN, PHEOMELANIN
from ..core.style import Style
from ..core.view import Matrix
from .meshes import enable_nodes
from .nodes import add_node

GAMMA = 2.2
PALEST = 0.9  # the BSDF's color stops here; a diffuse term gives the rest
LIFT = 0.25  # weakens that term, so that the hair brightens about as fast above PALEST as below
HAIR_IOR, RADIAL_ROUGHNESS = 1.55, 0.6
# From Chiang et al. 2016, "A Practical and Controllable Hair and Fur Model": absorption is (log(color) / this)².
ABSORPTION_SCALE = np.polyval((0.245, 5.574, -10.73, 2.532, -0.215, 5.969), RADIAL_ROUGHNESS)
RAMP_STOPS = 9
COLUMN, ROW = 280, 260  # of the node editor


@dataclass(frozen=True, eq=False)
class Fiber:
    color: Matrix  # linear; above PALEST where the lamps are too dim for the BSDF alone
    sheen: float = 1.0  # 1 for the index of refraction of hair, down to 0 for that of air


@dataclass(frozen=True, eq=False)
class Dyeing:
    """How a style's dyes become fiber colors."""

    base: Matrix  # the sRGB color of the hair without them
    curves: list[Matrix]  # for each channel, rising (N, 2) pairs: the linear color on screen, and the fiber's
    attribute: str = ""  # of the streaks


def as_melanin(color: Matrix) -> tuple[float, float, Matrix] | None:
    """The melanin, redness and tint that absorb as `color` does, unless it is mostly tint."""
    absorption = (np.log(color.clip(1e-6, 1)) / ABSORPTION_SCALE) ** 2
    redness = np.linspace(0, 1, 21)
    pigments = np.outer(1 - redness, EUMELANIN) + np.outer(redness, PHEOMELANIN)
    amounts = (absorption / pigments).min(axis=1)
    rests = (absorption - amounts[:, None] * pigments).clip(0)
    best = rests.sum(axis=1).argmin()
    if rests[best].sum() > 0.4 * absorption.sum():
        return None
    return float(1 - np.exp(-amounts[best])), float(redness[best]), np.exp(-np.sqrt(rests[best]) * ABSORPTION_SCALE)


class _Tree:
    """Empties a material's node tree, to be filled again."""

    def __init__(self, material: bpy.types.Material) -> None:
        self.tree = enable_nodes(material)
        self.nodes, self.links = self.tree.nodes, self.tree.links
        self.nodes.clear()

    def add(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        """An input is a value, an RGB array, or the socket to link."""
        values = {key: (*value, 1) if isinstance(value, np.ndarray) else value for key, value in (inputs or {}).items()}
        return add_node(self.tree, kind, values, **settings)

    def math(self, operation: str, *values: Any, label: str = "") -> Any:
        return self.add("Math", dict(enumerate(values)), operation=operation, label=label).outputs[0]

    def finish(self, shader: Any) -> None:
        """Adds the output, and puts each node in a column to the left of those that it feeds."""
        self.add("OutputMaterial", {0: shader})
        depths, nodes = dict.fromkeys(self.nodes, 0), list(self.nodes)
        for link in sorted(self.links, key=lambda link: -nodes.index(link.to_node)):
            depths[link.from_node] = max(depths[link.from_node], depths[link.to_node] + 1)
        for index, node in enumerate(nodes):
            above = sum(depths[other] == depths[node] for other in nodes[:index])
            node.location, node.select = (-COLUMN * depths[node], -ROW * above), False


def build_matte(material: bpy.types.Material, is_cut_out: bool) -> None:
    """Quick to render, for its alpha alone."""
    tree = _Tree(material)
    tree.finish((tree.add("Holdout") if is_cut_out else tree.add("Emission", {1: 0})).outputs[0])


def build_hair(material: bpy.types.Material, style: Style, fiber: Fiber, dyeing: Dyeing | None = None) -> None:
    tree = _Tree(material)
    inputs: dict[str | int, Any] = {
        "Roughness": 0.55 * (0.3 / 0.55) ** style.gloss,
        "Radial Roughness": RADIAL_ROUGHNESS,
        "Random Roughness": 0.2,
        "IOR": 1 + (HAIR_IOR - 1) * fiber.sheen,
    }
    pigments = None
    if dyeing:
        color, excess = _split(tree, _dyed_color(tree, style, dyeing))
    else:
        color = fiber.color / max(fiber.color.max() / PALEST, 1)
        excess, pigments = fiber.color - color, as_melanin(color)
    inputs |= dict(zip(("Melanin", "Melanin Redness", "Tint"), pigments, strict=True)) if pigments else {"Color": color}
    parametrization = "MELANIN" if pigments else "COLOR"
    shader = tree.add("BsdfHairPrincipled", inputs, model="CHIANG", parametrization=parametrization).outputs[0]
    if dyeing or excess.any():
        # On every bounce it would make light, and pale hair would glow.
        seen = tree.math("MULTIPLY", tree.add("LightPath").outputs["Is Camera Ray"], LIFT, label="Lift")
        lift = tree.add("MixShader", {0: seen, 2: tree.add("BsdfDiffuse", {0: excess}).outputs[0]})
        shader = tree.add("AddShader", {0: shader, 1: lift.outputs[0]}).outputs[0]
    tree.finish(shader)


def _split(tree: _Tree, color: Any) -> tuple[Any, Any]:
    """The part of a color up to PALEST, and the rest."""
    hue, saturation, value = tree.add("SeparateColor", {0: color}, mode="HSV").outputs
    kept = tree.math("MINIMUM", value, PALEST)
    parts = kept, tree.math("SUBTRACT", value, kept)
    low, high = (tree.add("CombineColor", {0: hue, 1: saturation, 2: part}, mode="HSV").outputs[0] for part in parts)
    return low, high


def _dyed_color(tree: _Tree, style: Style, dyeing: Dyeing) -> Any:
    """Mixes the dyes as ribbon.vert does."""
    info = tree.add("HairInfo").outputs
    # Cycles renders a legacy curve as a mesh, whose U runs along it.
    along_mesh = tree.add("SeparateXYZ", {0: tree.add("TexCoord").outputs["UV"]}).outputs[0]
    along = tree.add("Mix", {0: info["Is Strand"], 2: along_mesh, 3: info["Intercept"]}).outputs[0]
    reached = tree.math("MULTIPLY_ADD", info["Random"], 0.2, along, label="Stagger")
    eased = tree.add("MapRange", {0: reached, 1: 0.15, 2: 0.95}, interpolation_type="SMOOTHSTEP").outputs[0]
    ramp = tree.add("ValToRGB", {0: eased}, label="Roots to Tips")
    root, tip = (dyeing.base + (dye[:3] - dyeing.base) * dye[3] for dye in (style.root, style.tip))
    stops = ramp.color_ramp.elements
    for position in np.linspace(0, 1, RAMP_STOPS)[1:-1]:
        stops.new(position)
    for stop in stops:
        stop.color = (*to_linear(root + (tip - root) * stop.position), 1)

    def encoded(color: Any) -> Any:
        return tree.add("Gamma", {0: color, 1: 1 / GAMMA}).outputs[0]

    color = encoded(ramp.outputs[0])
    if dyeing.attribute:
        streaks = tree.add("Attribute", attribute_name=dyeing.attribute, label="Streaks").outputs
        mixed = {0: streaks["Alpha"], 6: color, 7: encoded(streaks["Color"])}
        color = tree.add("Mix", mixed, data_type="RGBA").outputs[2]
    curves = tree.add("RGBCurve", {1: color}, label="Screen to Fiber")
    curves.mapping.use_clip, curves.mapping.extend = False, "HORIZONTAL"
    for curve, pairs in zip(curves.mapping.curves, dyeing.curves, strict=False):
        for _ in pairs[2:]:
            curve.points.new(0, 0)
        for point, pair in zip(curve.points, pairs ** (1 / GAMMA), strict=True):
            point.location, point.handle_type = pair, "VECTOR"
    curves.mapping.update()
    return tree.add("Gamma", {0: curves.outputs[0], 1: GAMMA}).outputs[0]
