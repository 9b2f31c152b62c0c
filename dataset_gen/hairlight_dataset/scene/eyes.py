"""Eyes, brows and lashes as objects in the current scene."""

import math

import bpy
import numpy as np
from mathutils import Vector

from ..head.brows import grow_brows, grow_lashes
from ..head.complexion import LASH_LINE
from ..head.heads import Head
from ..head.identity import Identity
from ..head.irises import cornea_normals, eye_colors, eyeball, lid_shadows
from .meshes import add_mesh, add_tubes, paint, painted_material, plain_material

AHEAD = Vector((0, -1, 0))


def add_eyes(head: Head, person: Identity) -> list[bpy.types.Object]:
    directions, quads = eyeball()
    bare = 1 - person.makeup
    dullness = bare * (0.2 + 0.05 * person.skin_tone + 0.25 * person.shape.age)
    colors = eye_colors(directions, person.eye_color, dullness, person.seed)
    material = painted_material("Eye", (0.25, 0.22, 0.2), roughness=0.04, specular=1 - 0.4 * bare)
    eyes = []
    for name, side in (("Eye.L", 1), ("Eye.R", -1)):
        eye = add_mesh(name, (1 + 0.03 * bare) * head.eye_radius * directions, quads, material)
        eye.data.normals_split_custom_set_from_vertices(cornea_normals(directions, bulge=bare))
        eye.location = head.eye_centre * [side, 1, 1]
        turn = (_gaze_target() - eye.location).to_track_quat("Z", "Y")
        eye.rotation_euler = turn.to_euler()
        as_left = directions @ np.array(turn.to_matrix()).T * [side, 1, 1]
        paint(eye.data, colors * lid_shadows(head, as_left) ** bare)
        eyes.append(eye)
    return eyes


def has_eyes(head: Head) -> bool:
    """Whether the scene already has a surface where the front of the eye would be."""
    start = head.eye_centre + 0.03 * np.array(AHEAD)
    return bpy.context.scene.ray_cast(bpy.context.evaluated_depsgraph_get(), start, -AHEAD, distance=0.026)[0]


def _gaze_target() -> Vector:
    """The camera; or, as it goes around to where the eyes would strain, more and more straight ahead."""
    camera = bpy.context.scene.camera
    if camera is None:
        return AHEAD
    attention = np.interp(math.degrees(camera.location.angle(AHEAD, 0)), (22, 40, 60), (1, 0.55, 0))
    return AHEAD.lerp(camera.location.normalized(), attention) * camera.location.length


def add_brows_and_lashes(head: Head, person: Identity) -> list[bpy.types.Object]:
    # Brows are darker than the hair, and turn gray later.
    red, green, blue = 0.012 + 0.6 * person.hair_color.albedo + 0.22 * person.hair_color.gray**4
    brows, lashes = grow_brows(head, person.brows, person.seed), grow_lashes(head, person.seed, person.makeup)
    return [
        add_tubes("Brows", brows, plain_material("Brows", (red, green, blue), 0.6, 0.1)),
        add_tubes("Lashes", lashes, plain_material("Lashes", LASH_LINE, 0.6, 0.05)),
    ]
