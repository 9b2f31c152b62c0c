"""Bakes each style in a scene to a material that has its color in Cycles."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

import bpy
import numpy as np

from ..core.color import to_linear
from ..core.errors import HairlightError
from ..core.lights import Lights
from ..core.look import BLACK, LUMA
from ..core.style import Style
from ..core.view import Matrix
from .assigning import assign
from .fitting import dye_curves, fit_fiber
from .grooms import Groom, Snapshot
from .hair_material import GAMMA, Dyeing, Fiber, build_hair
from .lighting import Lighting
from .probe import Probe, probing
from .scene import CURVES, SceneReader
from .settings import stored_style

NO_HAIR = "This scene has no visible hair: no hair curves, particle hair or bundle of curves."
NO_LIGHT = "No light reaches the hair, so add a lamp or use Create Lights."
UNSEEN = "Cycles shows none of the hair of {}: it is hidden, has no thickness, or is curves in a mesh object."
UNLIT = 0.01  # in sRGB


class Source(NamedTuple):
    object: bpy.types.Object
    part: int  # see SceneReader.sources
    attribute: str  # of its streaks, if it has any


@dataclass(frozen=True, eq=False)
class Baked:
    materials: list[bpy.types.Material]  # one, and one more for each streak attribute
    miss: float  # between the color wanted and the one reached, in the sRGB channel that is furthest off


def read_hair(depsgraph: bpy.types.Depsgraph) -> tuple[Snapshot, set[tuple[int, int]]]:
    """The scene and the sources of its hair, of which there must be some."""
    reader = SceneReader()
    snapshot = reader.read(depsgraph)
    if not snapshot.hair:
        raise HairlightError(NO_HAIR)
    return snapshot, reader.sources


def bake(depsgraph: bpy.types.Depsgraph, axes: Matrix) -> list[Baked]:
    """Fits for a camera with these axes. After an error the scene is as it was."""
    snapshot, found = read_hair(depsgraph)
    scene, layer = depsgraph.scene.original, depsgraph.view_layer.name
    styles = _sources_by_style(depsgraph, snapshot, found)
    with ExitStack() as undo:
        materials = {style: _assign_new(style, sources, undo) for style, sources in styles.items()}
        with probing(scene, layer) as probe:
            baked = []
            for style, own in materials.items():
                grooms = sorted((groom for groom in snapshot.grooms if groom.style == style), key=lambda g: -g.radius)
                groom = next((groom for groom in grooms if probe.aim(groom, axes, list(own.values()))), None)
                if groom is None:
                    raise HairlightError(UNSEEN.format(styles[style][0].object.name))
                baked.append(_fit(probe, style, own, target_color(groom, snapshot.lights, axes)))
        undo.pop_all()
    return baked


def target_color(groom: Groom, lights: Lights, axes: Matrix) -> Matrix:
    """The mean sRGB color of the neural hair, without dyes."""
    return (_own_color(groom.style) * _light_gain(groom, lights, axes)).clip(0, 1)


def _own_color(style: Style) -> Matrix:
    return np.asarray(np.exp(style.codes().tones).mean(axis=0) - BLACK, float).clip(0, 1)


def _light_gain(groom: Groom, lights: Lights, axes: Matrix) -> Matrix:
    """What the Scene light mode multiplies sRGB by."""
    lighting = Lighting.of(groom, lights, axes)
    if lighting.brightness is None:
        return np.ones(3)
    lamps = [np.divide(lamp.color, lamp.seen_from(groom.centre)[1] ** 2) for lamp in lighting.lights.lamps]
    hue = np.sum([np.mean(lighting.lights.sky, axis=0), *lamps], axis=0).clip(1e-12) ** (1 / GAMMA)
    return np.asarray(hue / (hue @ LUMA) * lighting.brightness ** (1 / GAMMA))


def _sources_by_style(
    depsgraph: bpy.types.Depsgraph, snapshot: Snapshot, found: set[tuple[int, int]]
) -> dict[Style, list[Source]]:
    """An object that is instanced in several styles takes the first."""
    left, styles = sorted(found), defaultdict(list)
    streaked = {part.owner for part, _ in snapshot.hair if part.shape.strands.dyes is not None}
    for instance in depsgraph.object_instances:
        evaluated = (instance.instance_object, instance.parent) if instance.is_instance else (instance.object,)
        owners = [owner.original for owner in evaluated]
        for uid, part in [key for key in left if key[0] == owners[0].session_uid]:
            if (style := stored_style(depsgraph.scene.original, *owners)) in snapshot.styles:
                left.remove((uid, part))
                has_streaks = part == CURVES and owners[-1].session_uid in streaked
                styles[style].append(Source(owners[0], part, owners[0].hairlight.color_attribute * has_streaks))
    return styles


def _assign_new(style: Style, sources: list[Source], undo: ExitStack) -> dict[str, bpy.types.Material]:
    """By streak attribute: to Cycles, hair that lacks the attribute would be dyed black."""
    materials = {}
    for source in sources:
        if source.attribute not in materials:
            materials[source.attribute] = bpy.data.materials.new(f"Hairlight {style.color.look.name}")
            undo.callback(bpy.data.materials.remove, materials[source.attribute])
        assign(source.object, source.part, materials[source.attribute], undo)
    return materials


def _fit(probe: Probe, style: Style, materials: dict[str, bpy.types.Material], target: Matrix) -> Baked:
    def measure(fiber: Fiber) -> Matrix:
        for material in materials.values():
            build_hair(material, style, fiber)
        return probe.color()

    fiber, shown = fit_fiber(measure, target)
    if shown.max() < UNLIT and measure(Fiber(np.ones(3))).max() < UNLIT:
        raise HairlightError(NO_LIGHT)
    has_ramp = bool(style.root[3] or style.tip[3])
    curves = dye_curves(measure, fiber, target) if has_ramp or any(materials) else []
    for attribute, material in materials.items():
        build_hair(material, style, fiber, Dyeing(target, curves, attribute) if has_ramp or attribute else None)
        material.diffuse_color = (*to_linear(target), 1)
    return Baked(list(materials.values()), float(np.abs(shown - target).max()))
