"""A staging as a camera, lamps and a world."""

import math

import bpy
from mathutils import Euler, Matrix, Vector

from .staging import SENSOR, Light, Staging
from .world import make_world

LAMP_DISTANCE = 1.3
SUN_WIDTH = 5.0  # degrees; a light narrower than this is the sun


def set_stage(scene: bpy.types.Scene, staging: Staging, yaw: float) -> None:
    """Fill an empty scene. A yaw of 0 faces the head, and 90 sees its left side."""
    lens = bpy.data.cameras.new("Camera")
    lens.lens, lens.sensor_width = staging.lens, SENSOR
    lens.shift_x, lens.shift_y = staging.shift
    lens.clip_start = 0.02
    lens.display_size = 0.15
    scene.camera = _aim(scene, lens, staging, (yaw, staging.pitch, staging.roll), staging.distance)
    for light in staging.lights:
        lamp = _aim(scene, _lamp(light, staging.exposure), staging, (yaw + light.yaw, light.pitch, 0), LAMP_DISTANCE)
        lamp.visible_camera = False
    scene.world = make_world(staging, yaw)
    scene.view_settings.view_transform = "Standard"
    scene.view_layers[0].update()


def _aim(
    scene: bpy.types.Scene, data: bpy.types.ID, staging: Staging, degrees: tuple[float, float, float], distance: float
) -> bpy.types.Object:
    """An object that faces the target from a yaw and a pitch, with a roll."""
    yaw, pitch, roll = map(math.radians, degrees)
    turn = Euler((math.pi / 2 - pitch, 0, yaw)).to_matrix() @ Matrix.Rotation(roll, 3, "Z")
    aimed = bpy.data.objects.new(data.name, data)
    aimed.rotation_euler = turn.to_euler()
    aimed.location = Vector(staging.target) + turn @ Vector((0, 0, distance))
    scene.collection.objects.link(aimed)
    return aimed


def _lamp(light: Light, exposure: float) -> bpy.types.Light:
    irradiance, width = math.pi * light.strength * 2**exposure, math.radians(light.width)
    if light.width < SUN_WIDTH:
        lamp = bpy.data.lights.new(light.name, "SUN")
        lamp.angle, lamp.energy = width, irradiance
    else:
        lamp = bpy.data.lights.new(light.name, "AREA")
        lamp.shape, lamp.size = "DISK", 2 * LAMP_DISTANCE * math.tan(width / 2)
        lamp.energy = irradiance * math.pi * (LAMP_DISTANCE**2 + lamp.size**2 / 4)
    lamp.color = light.color
    return lamp
