"""The viewport as Blender would draw it without its own hair: what lies under Hairlight's side of a wipe."""

from collections.abc import Hashable
from typing import Any

import bpy
import gpu
import numpy as np
from mathutils import Matrix

from .core.frame import Pixels
from .core.view import View

OWN_ENGINES = ("BLENDER_EEVEE", "BLENDER_EEVEE_NEXT", "BLENDER_WORKBENCH")


def appearance(space: bpy.types.SpaceView3D) -> Hashable:
    """The settings of a viewport that change its picture."""
    simple = {"BOOLEAN", "ENUM", "FLOAT", "INT"}
    return tuple(
        getattr(group, prop.identifier)
        for group in (space.shading, space.overlay)
        for prop in group.bl_rna.properties
        if prop.type in simple and not getattr(prop, "is_array", False)
    )


def _drawable(space: bpy.types.SpaceView3D, scene: bpy.types.Scene) -> Any:
    """Cycles cannot draw off screen, and a change of shading would restart it, so another viewport stands in."""
    if space.shading.type != "RENDERED" or scene.render.engine in OWN_ENGINES:
        return space
    spaces = [other for screen in bpy.data.screens for area in screen.areas for other in area.spaces]
    viewports = [other for other in spaces if other.type == "VIEW_3D"]
    # Without a GPU, EEVEE's first frame takes minutes.
    kinds = ("SOLID",) if gpu.platform.device_type_get() == "SOFTWARE" else ("MATERIAL", "SOLID")
    return next((other for kind in kinds for other in viewports if other.shading.type == kind), space)


def draw_backdrop(depsgraph: bpy.types.Depsgraph, space: Any, region: bpy.types.Region, view: View) -> Pixels:
    """Opaque sRGB pixels. It must not be called while a viewport is being drawn."""
    scene, target = depsgraph.scene.original, gpu.types.GPUOffScreen(view.width, view.height)
    matrices = Matrix(view.to_camera.tolist()), Matrix(view.projection.tolist())
    pixels = np.empty((view.height, view.width, 4), np.uint8)
    try:
        layer = scene.view_layers[depsgraph.view_layer.name]
        target.draw_view3d(scene, layer, _drawable(space, scene), region, *matrices, do_color_management=True)
        with target.bind():
            data = gpu.types.Buffer("UBYTE", pixels.size, pixels.reshape(-1))
            gpu.state.active_framebuffer_get().read_color(0, 0, view.width, view.height, 4, 0, "UBYTE", data=data)
    finally:
        target.free()
    pixels[..., 3] = 255
    return np.ascontiguousarray(pixels[::-1])
