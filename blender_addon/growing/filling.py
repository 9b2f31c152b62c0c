"""Puts what the backend made into the objects that waited for it."""

import bpy
from mathutils import Matrix

from ..capture.busts import add_bust
from ..capture.hair_shading import add_hair, hair_material
from ..capture.meshes import attach
from ..core.bust import Bust
from ..core.growing_messages import Grown
from ..core.pigment import HairColor


def fill_head(head: bpy.types.Object, bust: Bust) -> None:
    skin, parts = add_bust(bust)
    _take_data(head, skin)
    for part in parts:
        bpy.context.scene.collection.objects.unlink(part)
        for collection in head.users_collection:
            collection.objects.link(part)
        part.parent, part.color = head, part.active_material.diffuse_color


def fill_hair(hair: bpy.types.Object, grown: Grown, color: HairColor) -> None:
    material = hair_material(hair.name, color)
    _take_data(hair, add_hair(hair.name, grown.strands, material, bpy.context.scene.collection))
    hair.matrix_basis = Matrix(grown.to_surface.tolist())
    hair.data.surface = hair.parent
    if grown.root_uvs is not None and (uv_map := hair.parent.data.uv_layers.active):
        attach(hair.data, hair.parent, uv_map.name, grown.root_uvs)


def discard(unfilled: bpy.types.Object) -> None:
    """Its parent is selected again, as it was before."""
    layer, parent = bpy.context.view_layer, unfilled.parent
    if layer.objects.active == unfilled and parent and parent.name in layer.objects:
        layer.objects.active = parent
        parent.select_set(True)
    bpy.data.batch_remove([unfilled, unfilled.data])


def _take_data(waiting: bpy.types.Object, built: bpy.types.Object) -> None:
    """The waiting object stays, with the name, place and selection that the artist may have given it."""
    empty, waiting.data = waiting.data, built.data
    # Where there is no color attribute, Solid mode falls back on the object's color.
    waiting.color = built.active_material.diffuse_color
    bpy.data.batch_remove([built] if empty.users else [built, empty])
