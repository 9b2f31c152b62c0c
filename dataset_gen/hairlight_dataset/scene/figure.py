"""A person as objects in the current scene."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import bpy
import numpy as np
from numpy.typing import NDArray

from hairlight.capture.busts import add_bristles, add_bust, add_eyes, paint_skin, skin_material
from hairlight.capture.hair_shading import add_hair, hair_material
from hairlight.capture.meshes import add_mesh, find_node, paint, painted_material

from ..head.busts import make_brows_and_lashes, make_bust, make_eyes, make_skin
from ..head.clothes import GAP, tailor, tuck
from ..head.fitting.surface import quick_tree
from ..head.heads import Head, make_head
from ..head.identity import Identity
from ..head.irises import sink_eyes
from ..head.marks import chart_positions
from ..scalp.growing import grow_hair
from ..scalp.styles import SCALP_STYLES
from .eyes import gaze_target, has_eyes
from .own_head import OwnHead, add_own_head, positions
from .parts import materials_by_kind
from .surfaces import cloth_material

SHOULDERS = -0.28  # a mesh that reaches under this height has its own


@dataclass(frozen=True, eq=False)
class Figure:
    head: Head
    skin: bpy.types.Object
    scalp: bpy.types.Object | None
    parts: list[bpy.types.Object]  # Eye.L, Eye.R, Brows, Lashes, Top, and the user's other meshes


def build_figure(identity: Identity, head_file: Path | None = None) -> Figure:
    """The eyes turn toward the scene's camera if it has one, so set the stage first."""
    if head_file:
        return _build_on(add_own_head(head_file), identity)
    head = _make_head(identity.shape)
    skin, parts = add_bust(make_bust(head, identity, gaze_target()))
    parts += _add_clothes(head, identity)
    return Figure(head, skin, _add_scalp(head, identity), parts)


def _build_on(own: OwnHead, person: Identity) -> Figure:
    """The user's meshes get only what they lack."""
    head, (skin, *parts) = own.head, own.objects
    bare = [item for item in own.objects if not any(item.data.materials)]
    is_sculpt = skin in bare and not skin.data.color_attributes
    has_shoulders = min(corner[2] for item in own.objects for corner in item.bound_box) < SHOULDERS
    for item in bare:
        _give_skin(item.data, head, person)
    kinds = materials_by_kind(skin, parts)
    if not has_shoulders:  # a high collar hides where the neck ends
        person = replace(person, clothes=(replace(person.clothes[0], neckline="high"), *person.clothes[1:]))
        _move(skin.data, tuck(head, person.clothes[0], positions(skin.data)))
    if not has_eyes(head):
        parts += add_eyes(make_eyes(head, person, gaze_target()))
    if is_sculpt and "brow" not in kinds:
        parts += map(add_bristles, make_brows_and_lashes(head, person))
    if (is_sculpt and "clothing" not in kinds) or not has_shoulders:
        parts += _add_clothes(head, person)
    return Figure(head, skin, None if kinds.keys() & {"hair", "headwear"} else _add_scalp(head, person), parts)


def _give_skin(mesh: bpy.types.Mesh, head: Head, person: Identity) -> None:
    mesh.materials.clear()
    if mesh.color_attributes:  # a scan, which has its own colors
        material = painted_material("Scan", (0.5, 0.3, 0.2), roughness=0.5, specular=0.3)
        find_node(material.node_tree, "VERTEX_COLOR").layer_name = mesh.color_attributes[0].name
        mesh.materials.append(material)
        return
    points = positions(mesh)
    _move(mesh, sink_eyes(head, points))
    nearest = quick_tree(head.vertices).query(points)[1]
    skin = make_skin(head, person)
    paint_skin(mesh, skin.surface[nearest], chart_positions((head.standard - head.vertices)[nearest] + points))
    mesh.materials.append(skin_material(skin))


def _move(mesh: bpy.types.Mesh, points: NDArray) -> None:
    mesh.attributes["position"].data.foreach_set("vector", points.astype(np.float32).ravel())
    mesh.update()


# A figure is built again for each view, so its arrays are kept.
_make_head = lru_cache(maxsize=2)(make_head)
_grow_hair = lru_cache(maxsize=2)(grow_hair)
_tailor = lru_cache(maxsize=2)(tailor)


def _add_scalp(head: Head, person: Identity) -> bpy.types.Object | None:
    if person.scalp_style is None:
        return None
    strands = _grow_hair(head, SCALP_STYLES[person.scalp_style], person.seed)
    return add_hair("Hair", strands, hair_material("Hair", person.hair_color), bpy.context.scene.collection)


def _add_clothes(head: Head, person: Identity) -> list[bpy.types.Object]:
    tops = []
    for layer, garment in enumerate(person.clothes, 1):
        vertices, quads, shades = _tailor(head, garment, GAP * layer / len(person.clothes))
        top = add_mesh("Top", vertices, quads, cloth_material(garment, person.seed))
        paint(top.data, np.outer(shades, garment.color))
        top.modifiers.new("Hem", "SOLIDIFY").thickness = 0.002
        tops.append(top)
    return tops
