"""The portrait's camera, lights, backdrop, and render and viewport settings."""

import bpy

from .stage import set_stage
from .staging import Light, Staging

CAMERA_YAW = -18.0
STUDIO = Staging(
    setup="softbox",
    lens=95,
    distance=1.1,
    pitch=4,
    lights=(
        Light("Key", yaw=-30, pitch=30, width=30.1, strength=0.811, color=(1.0, 0.96, 0.92)),
        Light("Fill", yaw=35, pitch=-2, width=49.6, strength=0.173, color=(0.94, 0.96, 1.0)),
        Light("Catchlight", yaw=-20, pitch=10, width=14.9, strength=0.265, color=(1.0, 1.0, 1.0)),
        Light("Rim", yaw=140, pitch=35, width=26.0, strength=0.512, color=(1.0, 0.97, 0.94)),
    ),
    ambient=(0.085, 0.092, 0.105),
    background="plain",
    target=(0, 0.05, -0.062),
)


def set_up_studio(scene: bpy.types.Scene) -> None:
    set_stage(scene, STUDIO, CAMERA_YAW)
    _set_up_render(scene)
    _set_up_solid_views(scene)


def _set_up_solid_views(scene: bpy.types.Scene) -> None:
    """Solid mode shows the painted skin and eyes only when asked to."""
    scene.display.shading.color_type = "VERTEX"
    views = (area.spaces.active for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D")
    for view in views:
        view.shading.color_type = "VERTEX"
        view.region_3d.view_location = STUDIO.target
        view.region_3d.view_distance = STUDIO.distance
        view.region_3d.view_perspective = "CAMERA"


def _set_up_render(scene: bpy.types.Scene) -> None:
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = 768
    scene.render.resolution_percentage = 100
    cycles = scene.cycles
    cycles.samples = cycles.preview_samples = 8
    cycles.use_denoising = True
    cycles.denoising_prefilter = "FAST"
    cycles.filter_width = 1.1
    cycles.max_bounces = 3
    cycles.diffuse_bounces = 2
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.use_light_tree = False
