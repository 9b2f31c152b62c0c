"""The demo scene: a bust with a grown hairstyle in a small studio."""

from dataclasses import replace

import bpy
import numpy as np

from ..beard.pigment import HairColor
from ..head.brows import Brows
from ..head.clothes import Garment
from ..head.heads import BUST_BOTTOM, HeadShape
from ..head.identity import Identity
from .figure import UV_MAP, Figure, build_figure
from .meshes import find_node
from .nodes import feed
from .studio import set_up_studio

SITTER = Identity(
    seed=0,
    age=25,
    shape=HeadShape(),
    skin_tone=3.0,
    ruddiness=0.0,
    freckles=0.0,
    eye_color="green",
    scalp_style="wavy",
    hair_color=HairColor("chestnut", 0.6, 1.0),
    brows=Brows(),
    clothes=(Garment("scoop", "smooth", (0.014, 0.018, 0.028), hem=BUST_BOTTOM - 0.001),),
    makeup=1.0,
)


def build_portrait(seed: int = 0) -> bpy.types.Object:
    """Build the portrait into the current, empty scene, and return the hair's Curves object."""
    set_up_studio(bpy.context.scene)
    figure = build_figure(replace(SITTER, seed=seed))
    _soften_skin(figure.skin.active_material)
    hair = _attach_hair(figure)
    for part in (hair, *figure.parts):
        part.parent = figure.skin
        # Where there is no color attribute, Solid mode falls back on the object's color.
        part.color = part.active_material.diffuse_color
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = hair
    hair.select_set(True)
    return hair


def _soften_skin(material: bpy.types.Material) -> None:
    shader = find_node(material.node_tree, "BSDF_PRINCIPLED")
    shader.subsurface_method = "BURLEY"
    feed(shader, {"Subsurface Weight": 1, "Subsurface Radius": (1, 0.4, 0.25), "Subsurface Scale": 0.0022})


def _attach_hair(figure: Figure) -> bpy.types.Object:
    """Tie the curves to the skin, as Blender's sculpt brushes expect."""
    assert figure.scalp is not None
    curves = figure.scalp.data
    curves.surface, curves.surface_uv_map = figure.skin, UV_MAP
    points, starts = np.empty((len(curves.points), 3), np.float32), np.empty(len(curves.curves), np.int32)
    curves.attributes["position"].data.foreach_get("vector", points.ravel())
    curves.curves.foreach_get("first_point_index", starts)
    root_uvs = figure.head.uvs_at(points[starts])
    curves.attributes.new("surface_uv_coordinate", "FLOAT2", "CURVE").data.foreach_set("vector", root_uvs.ravel())
    return figure.scalp
