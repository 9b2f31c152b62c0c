"""A person as objects in the current scene."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from ..head.brows import grow_brows, grow_lashes
from ..head.clothes import tailor
from ..head.complexion import LASH_LINE, skin_surface
from ..head.heads import Head, make_head
from ..head.identity import Identity
from ..head.irises import eye_colors, eyeball
from ..scalp.growing import grow_hair
from ..scalp.styles import SCALP_STYLES
from .hair_shading import add_hair, hair_material
from .meshes import add_mesh, add_tubes, paint, painted_material, plain_material
from .surfaces import cloth_material, paint_skin, skin_material

UV_MAP = "UVMap"
AHEAD = Vector((0, -1, 0))


@dataclass(frozen=True, eq=False)
class Figure:
    head: Head
    skin: bpy.types.Object
    scalp: bpy.types.Object | None
    parts: list[bpy.types.Object]  # Eye.L, Eye.R, Brows, Lashes, Top, and the user's other meshes


def build_figure(identity: Identity, head_file: Path | None = None) -> Figure:
    """The eyes turn toward the scene's camera if it has one, so set the stage first."""
    head = _make_head(identity.shape)
    skin = add_mesh("Head", head.vertices, head.quads, skin_material(identity))
    skin.data.uv_layers.new(name=UV_MAP).uv.foreach_set("vector", head.uvs.ravel())
    paint_skin(skin.data, _skin_surface(head, identity), head.standard)
    parts = [*_add_eyes(head, identity), *_add_brows_and_lashes(head, identity), _add_top(head, identity)]
    return Figure(head, skin, _add_scalp(head, identity), parts)


# A figure is built again for each view, so its arrays are kept.
_make_head = lru_cache(maxsize=2)(make_head)
_skin_surface = lru_cache(maxsize=2)(skin_surface)
_grow_hair = lru_cache(maxsize=2)(grow_hair)
_tailor = lru_cache(maxsize=2)(tailor)


def _add_scalp(head: Head, person: Identity) -> bpy.types.Object | None:
    if person.scalp_style is None:
        return None
    strands = _grow_hair(head, SCALP_STYLES[person.scalp_style], person.seed)
    return add_hair("Hair", strands, hair_material("Hair", person.hair_color), bpy.context.scene.collection)


def _add_eyes(head: Head, person: Identity) -> list[bpy.types.Object]:
    directions, quads = eyeball()
    dullness = (1 - person.makeup) * (0.3 + 0.05 * person.skin_tone + 0.25 * person.shape.age)
    colors = eye_colors(directions, person.eye_color, dullness, person.seed)
    material = painted_material("Eye", (0.25, 0.22, 0.2), roughness=0.04, specular=1.0)
    eyes = []
    for name, side in (("Eye.L", 1), ("Eye.R", -1)):
        eye = add_mesh(name, head.eye_radius * directions, quads, material)
        paint(eye.data, colors)
        eye.location = head.eye_centre * [side, 1, 1]
        eye.rotation_euler = (_gaze_target() - eye.location).to_track_quat("Z", "Y").to_euler()
        eyes.append(eye)
    return eyes


def _gaze_target() -> Vector:
    """The camera; or, as it goes around to where the eyes would strain, more and more straight ahead."""
    camera = bpy.context.scene.camera
    if camera is None:
        return AHEAD
    attention = np.interp(math.degrees(camera.location.angle(AHEAD, 0)), (22, 40, 60), (1, 0.55, 0))
    return AHEAD.lerp(camera.location.normalized(), attention) * camera.location.length


def _add_brows_and_lashes(head: Head, person: Identity) -> list[bpy.types.Object]:
    # Brows are darker than the hair, and turn gray later.
    red, green, blue = 0.55 * person.hair_color.albedo + 0.22 * person.hair_color.gray**4
    brows, lashes = grow_brows(head, person.brows, person.seed), grow_lashes(head, person.seed, person.makeup)
    return [
        add_tubes("Brows", brows, plain_material("Brows", (red, green, blue), 0.6, 0.1)),
        add_tubes("Lashes", lashes, plain_material("Lashes", LASH_LINE, 0.6, 0.05)),
    ]


def _add_top(head: Head, person: Identity) -> bpy.types.Object:
    top = add_mesh("Top", *_tailor(head, person.clothes), cloth_material(person))
    top.modifiers.new("Hem", "SOLIDIFY").thickness = 0.002
    return top
