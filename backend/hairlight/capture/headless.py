"""Capture with no window. A render engine is the one place that has both a GPU context and the render's depsgraph."""

from collections.abc import Callable
from typing import TypeVar

import bpy

from . import shaders

Result = TypeVar("Result")


def during_render(scene: bpy.types.Scene, work: Callable[[bpy.types.Depsgraph], Result]) -> Result:
    """Calls `work` in place of rendering the scene, which must have a camera. It must keep nothing on the GPU."""
    results: list[Result] = []
    errors: list[Exception] = []

    class CaptureEngine(bpy.types.RenderEngine):
        bl_idname, bl_label = "HAIRLIGHT_CAPTURE", "Hairlight Capture"
        bl_use_gpu_context = True

        def render(self, depsgraph: bpy.types.Depsgraph) -> None:
            try:
                results.append(work(depsgraph))
            except Exception as error:  # Blender would print it and report success
                errors.append(error)
            finally:
                shaders.release()

    settings = scene.render
    before = settings.engine, settings.use_compositing, settings.use_sequencer
    bpy.utils.register_class(CaptureEngine)
    try:
        settings.engine, settings.use_compositing, settings.use_sequencer = CaptureEngine.bl_idname, False, False
        layer = next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])
        bpy.ops.render.render(scene=scene.name, layer=layer.name)
    finally:
        settings.engine, settings.use_compositing, settings.use_sequencer = before
        bpy.utils.unregister_class(CaptureEngine)
    if errors:
        raise errors[0]
    return results[0]
