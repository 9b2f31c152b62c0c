"""What the current scene means for a figure's eyes."""

import math

import bpy
import numpy as np
from mathutils import Vector

from ..head.busts import AHEAD
from ..head.heads import Head


def has_eyes(head: Head) -> bool:
    """Whether the scene already has a surface where the front of the eye would be."""
    height = (head.upper_lid[:, 2].mean() + head.lower_lid[:, 2].mean()) / 2
    start = (head.eye_centre[0], -0.03, height)
    reach = 0.03 - 0.85 * head.eye_radius
    return bpy.context.scene.ray_cast(bpy.context.evaluated_depsgraph_get(), start, -Vector(AHEAD), distance=reach)[0]


def gaze_target() -> Vector:
    """The camera; or, as it goes around to where the eyes would strain, more and more straight ahead."""
    camera = bpy.context.scene.camera
    if camera is None:
        return Vector(AHEAD)
    attention = np.interp(math.degrees(camera.location.angle(AHEAD, 0)), (22, 40, 60), (1, 0.55, 0))
    return Vector(AHEAD).lerp(camera.location.normalized(), attention) * camera.location.length
