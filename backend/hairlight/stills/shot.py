"""A groom seen from one camera: drawn once, then rendered in any number of looks."""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from PIL import Image

from ..capture import settings
from ..capture.drawing import StrandCamera
from ..capture.grooms import Snapshot
from ..capture.headless import during_render
from ..capture.scene import SceneReader
from ..core.errors import HairlightError
from ..core.frame import Pixels, StrandFrame
from ..core.style import Style
from ..core.view import View
from ..engine import Engine
from . import framing
from .backdrop import STUDIO_GRAY, render_backdrop, use_clay


@dataclass(frozen=True, eq=False)
class Shot:
    frames: list[tuple[StrandFrame, Style]]
    backdrop: Image.Image

    def render(self, engine: Engine, style: Style | None = None, stage: str = "final") -> Image.Image:
        """RGBA. A `style` replaces each groom's own, but for its light, gloss and dyes, which are drawn already."""
        box, pixels = engine.render([(frame, style or own) for frame, own in self.frames], stage)
        picture = self.backdrop.copy()
        picture.alpha_composite(Image.fromarray(pixels), (box.left, box.top))
        return picture


@contextmanager
def stored_settings() -> Iterator[None]:
    """Makes the add-on's settings readable. The bpy module hangs at exit if they stay registered."""
    is_needed = not hasattr(bpy.types.Scene, "hairlight")
    if is_needed:
        settings.register()
    try:
        yield
    finally:
        if is_needed:
            settings.unregister()


def shoot_scene(
    name: str,
    size: tuple[int, int],
    yaw: float,
    use_camera: bool,
    transparent: bool,
    hair_only: bool,
    clay: bool,
    restyle: Callable[[Style], Style],
) -> Shot:
    """Draws the current scene, and changes it in doing so. `name` is the file's, for messages."""
    _check_opengl()
    scene = bpy.context.scene
    if use_camera and not scene.camera:
        raise HairlightError(f"{name} has no active camera.")
    backward = np.array(scene.camera.matrix_world)[:3, 2] if scene.camera else framing.FRONT
    camera = None if use_camera else framing.add_camera(scene)
    _set_size(scene, size)
    reader = SceneReader(restyle)

    def draw(depsgraph: bpy.types.Depsgraph) -> tuple[View, list[tuple[StrandFrame, Style]], bool]:
        try:
            snapshot: Snapshot = reader.read(depsgraph)
            if not snapshot.grooms:
                raise HairlightError(
                    f"{name} has no hair: no hair curves, particle hair or bundle of curves is rendered."
                )
            view = (
                framing.frame_hair(snapshot, backward, yaw, *size) if camera else framing.camera_view(depsgraph, *size)
            )
            frames = [(frame, groom.style) for groom, frame in StrandCamera().capture(snapshot, view)]
            return view, frames, bool(snapshot.solids)
        finally:
            reader.release()

    view, frames, has_meshes = during_render(scene, draw)
    if not frames:
        raise HairlightError(f"The hair in {name} is hidden or outside the camera's view.")
    backdrop = Image.new("RGBA", size, (*STUDIO_GRAY, 0 if transparent or hair_only else 255))
    if has_meshes and not hair_only:
        if camera:
            framing.match_view(camera, view)
        if clay:
            use_clay(scene)
        pixels: Pixels = render_backdrop(scene, reader.sources, transparent or clay or scene.render.film_transparent)
        backdrop.alpha_composite(Image.fromarray(pixels).resize(size))
    return Shot(frames, backdrop)


def _set_size(scene: bpy.types.Scene, size: tuple[int, int]) -> None:
    render = scene.render
    render.resolution_x, render.resolution_y = size
    render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1, 1
    render.use_border = render.use_motion_blur = False  # the hair is drawn sharp
    scene.camera.data.dof.use_dof = False


def _check_opengl() -> None:
    """Without this library Blender would abort the process."""
    if sys.platform == "linux":
        try:
            ctypes.CDLL("libEGL.so.1")
        except OSError as error:
            raise HairlightError("Drawing needs libEGL, so install your system's libegl1 package.") from error
