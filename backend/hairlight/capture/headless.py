"""Capture with no window. A render engine is the one place that has both a GPU context and the render's depsgraph."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import bpy

from . import shaders

Result = TypeVar("Result")
Seek = Callable[[float], None]  # evaluates the render's depsgraph at another time, in frames


@contextmanager
def changed(owner: Any, **values: Any) -> Iterator[None]:
    """Sets, in order, those of the properties that this version of Blender has, and puts them back afterwards."""
    before = {name: getattr(owner, name) for name in values if hasattr(owner, name)}
    try:
        _assign(owner, {name: values[name] for name in before})
        yield
    finally:
        _assign(owner, before)


def _assign(owner: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if getattr(owner, name) != value:  # an assignment can have side effects even when it changes nothing
            setattr(owner, name, value)


def render_layer(scene: bpy.types.Scene) -> None:
    """Renders the first view layer that is in use, and nothing that comes after it."""
    layer = next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])
    with changed(scene.render, use_compositing=False, use_sequencer=False):
        bpy.ops.render.render(scene=scene.name, layer=layer.name)


def during_render(scene: bpy.types.Scene, work: Callable[[bpy.types.Depsgraph], Result]) -> Result:
    """Calls `work` in place of rendering the scene, which must have a camera. It must keep nothing on the GPU."""
    return during_shutter(scene, lambda depsgraph, _: work(depsgraph))


def during_shutter(scene: bpy.types.Scene, work: Callable[[bpy.types.Depsgraph, Seek], Result]) -> Result:
    """As `during_render`, for work that also looks at the moments around the frame."""
    results: list[Result] = []
    errors: list[BaseException] = []
    frame = scene.frame_current, scene.frame_subframe

    class CaptureEngine(bpy.types.RenderEngine):
        bl_idname, bl_label = "HAIRLIGHT_CAPTURE", "Hairlight Capture"
        bl_use_gpu_context = True

        def render(self, depsgraph: bpy.types.Depsgraph) -> None:
            try:
                results.append(work(depsgraph, lambda time: self.frame_set(math.floor(time), time % 1)))
            except BaseException as error:  # Blender would print it, Ctrl+C too, and report success
                errors.append(error)
            finally:
                if (scene.frame_current, scene.frame_subframe) != frame:
                    self.frame_set(*frame)
                shaders.release()

    bpy.utils.register_class(CaptureEngine)
    try:
        with changed(scene.render, engine=CaptureEngine.bl_idname):
            render_layer(scene)
    finally:
        bpy.utils.unregister_class(CaptureEngine)
    if errors:
        raise errors[0]
    return results[0]
