"""Draws a groom file from cameras of a benchmark's choosing."""

from collections.abc import Callable, Iterable
from pathlib import Path

import bpy
import numpy as np

from hairlight.capture.drawing import StrandCamera
from hairlight.capture.grooms import Groom
from hairlight.capture.headless import Result, during_render
from hairlight.capture.scene import SceneReader
from hairlight.core.frame import Pixels, StrandFrame
from hairlight.core.style import Style
from hairlight.core.view import View, camera_at, facing
from hairlight.stills.opening import open_groom, quiet
from hairlight.stills.shot import stored_settings

DISTANCE = 4.0  # in radii of the groom


def orbit(groom: Groom, yaw: float, size: int) -> View:
    axes = facing((np.sin(np.radians(yaw)), -np.cos(np.radians(yaw)), 0.12))
    projection = np.array([[DISTANCE, 0, 0, 0], [0, DISTANCE, 0, 0], [0, 0, -1, -1], [0, 0, -1, 0]])
    to_camera = camera_at(groom.centre + axes[2] * DISTANCE * groom.radius, axes)
    return View(to_camera, projection, size, size).clipped(groom.radius, 100 * groom.radius)


def draw(path: Path, style: Style, views: Callable[[Groom], Iterable[View]]) -> list[tuple[View, StrandFrame]]:
    def work(depsgraph: bpy.types.Depsgraph) -> list[tuple[View, StrandFrame]]:
        snapshot, camera = SceneReader(lambda _: style).read(depsgraph), StrandCamera()
        return [(view, camera.capture(snapshot, view, extras=["depth"])[0][1]) for view in views(snapshot.grooms[0])]

    return opened(path, work)


def opened(path: Path, work: Callable[[bpy.types.Depsgraph], Result]) -> Result:
    with quiet(), stored_settings():
        open_groom(path, None, None, None)
        if not bpy.context.scene.camera:
            bpy.ops.object.camera_add()
            bpy.context.scene.camera = bpy.context.object
        return during_render(bpy.context.scene, work)


def whole(view: View, frame: StrandFrame, crop: np.ndarray) -> Pixels:
    """A frame's crop, placed in the view's picture."""
    picture = np.zeros((view.height, view.width, *crop.shape[2:]), crop.dtype)
    picture[frame.box.slices] = crop
    return picture
