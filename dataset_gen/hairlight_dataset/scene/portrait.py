"""The demo scene: a bust with a grown hairstyle in a small studio."""

from dataclasses import replace

import bpy
import numpy as np

from hairlight.capture.busts import UV_MAP
from hairlight.capture.meshes import attach, find_node
from hairlight.capture.nodes import feed
from hairlight.core.pigment import HairColor

from ..head.brows import Brows
from ..head.clothes import Garment
from ..head.heads import BUST_BOTTOM, HeadShape
from ..head.identity import Identity
from .figure import Figure, build_figure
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
    hair_color=HairColor("chestnut", 0.67, 1.0),
    brows=Brows(),
    clothes=(Garment("scoop", "smooth", (0.014, 0.018, 0.028), hem=BUST_BOTTOM - 0.001),),
    makeup=1.0,
)


def build_portrait(seed: int = 0) -> bpy.types.Object:
    """Build the portrait into the current, empty scene, and return the hair's Curves object."""
    set_up_studio(bpy.context.scene)
    figure = build_figure(replace(SITTER, seed=seed))
    _soften_skin(figure.skin.active_material)
    _close_underside(figure.parts[-1].data)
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


def _close_underside(top: bpy.types.Mesh) -> None:
    import bmesh  # The bpy wheel provides this module only once bpy has been imported.

    mesh = bmesh.new()
    mesh.from_mesh(top)
    bmesh.ops.holes_fill(mesh, edges=[edge for edge in mesh.edges if edge.verts[0].co.z < BUST_BOTTOM])
    mesh.to_mesh(top)
    mesh.free()
    top.set_sharp_from_angle(angle=1.0)


def _attach_hair(figure: Figure) -> bpy.types.Object:
    assert figure.scalp is not None
    curves = figure.scalp.data
    points, starts = np.empty((len(curves.points), 3), np.float32), np.empty(len(curves.curves), np.int32)
    curves.attributes["position"].data.foreach_get("vector", points.ravel())
    curves.curves.foreach_get("first_point_index", starts)
    attach(curves, figure.skin, UV_MAP, figure.head.uvs_at(points[starts]))
    return figure.scalp
