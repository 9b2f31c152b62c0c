"""The portrait's camera, lights, backdrop, and render and viewport settings."""

import math

import bpy
from mathutils import Vector

from .meshes import Color, enable_nodes, find_node

SUBJECT = Vector((0, 0.05, -0.062))
CAMERA_YAW = -18.0
CAMERA_DISTANCE = 1.1
BACKDROP = (0.085, 0.092, 0.105)


def set_up_studio(scene: bpy.types.Scene) -> None:
    lens = bpy.data.cameras.new("Camera")
    lens.lens = 95
    lens.clip_start = 0.02
    lens.display_size = 0.15
    scene.camera = _aim(scene, lens, yaw=0, pitch=4, distance=CAMERA_DISTANCE)

    _add_softbox(scene, "Key", yaw=-30, pitch=30, size=0.7, watts=14.5, color=(1, 0.96, 0.92))
    _add_softbox(scene, "Fill", yaw=35, pitch=-2, size=1.2, watts=3.5, color=(0.94, 0.96, 1))
    _add_softbox(scene, "Catchlight", yaw=-20, pitch=10, size=0.34, watts=4.5, color=(1, 1, 1))
    _add_softbox(scene, "Rim", yaw=140, pitch=35, size=0.6, watts=9, color=(1, 0.97, 0.94))

    scene.world = bpy.data.worlds.new("Backdrop")
    scene.world.color = BACKDROP
    find_node(enable_nodes(scene.world), "BACKGROUND").inputs["Color"].default_value = (*BACKDROP, 1)
    _set_up_render(scene)
    _set_up_solid_views(scene)


def _aim(scene: bpy.types.Scene, data: bpy.types.ID, yaw: float, pitch: float, distance: float) -> bpy.types.Object:
    """An object that faces the subject, from degrees to the right of the camera and above the horizon."""
    aimed = bpy.data.objects.new(data.name, data)
    aimed.rotation_euler = (math.radians(90 - pitch), 0, math.radians(CAMERA_YAW + yaw))
    aimed.location = SUBJECT + aimed.rotation_euler.to_matrix() @ Vector((0, 0, distance))
    scene.collection.objects.link(aimed)
    return aimed


def _add_softbox(
    scene: bpy.types.Scene, name: str, yaw: float, pitch: float, size: float, watts: float, color: Color
) -> None:
    light = bpy.data.lights.new(name, "AREA")
    light.shape = "DISK"
    light.size = size
    light.energy = watts
    light.color = color
    _aim(scene, light, yaw, pitch, distance=1.3)


def _set_up_solid_views(scene: bpy.types.Scene) -> None:
    """Solid mode shows the painted skin and eyes only when asked to."""
    scene.display.shading.color_type = "VERTEX"
    views = (area.spaces.active for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D")
    for view in views:
        view.shading.color_type = "VERTEX"
        view.region_3d.view_location = SUBJECT
        view.region_3d.view_distance = CAMERA_DISTANCE
        view.region_3d.view_perspective = "CAMERA"


def _set_up_render(scene: bpy.types.Scene) -> None:
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = 768
    scene.render.resolution_percentage = 100
    scene.view_settings.view_transform = "Standard"
    cycles = scene.cycles
    cycles.samples = cycles.preview_samples = 8
    cycles.use_denoising = True
    cycles.denoising_prefilter = "FAST"
    cycles.filter_width = 1.1
    cycles.max_bounces = 3
    cycles.diffuse_bounces = 2
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.use_light_tree = False
