"""A groom seen from one camera: drawn once, then rendered in any number of looks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from PIL import Image

from ..capture import settings
from ..capture.drawing import StrandCamera
from ..capture.final import images
from ..capture.final.backdrop import HairSources, render_backdrop
from ..capture.final.exposure import Moments, Restyle
from ..capture.final.job import out_of_view
from ..capture.headless import Seek, during_shutter
from ..core.frame import StrandFrame
from ..core.style import Style
from ..engine import Engine
from .staging import STUDIO_GRAY, Staged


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


def shoot_scene(staged: Staged, restyle: Restyle) -> Shot:
    """Draws the current scene, and changes it in doing so."""
    scene = bpy.context.scene
    scene.render.use_motion_blur = scene.camera.data.dof.use_dof = False  # a shot has one view of the hair
    moments = Moments(scene, restyle, staged.reader)

    def draw(depsgraph: bpy.types.Depsgraph, seek: Seek) -> tuple[list[tuple[StrandFrame, Style]], HairSources]:
        with moments.within(depsgraph, seek):
            snapshot, view, _ = moments.at()
            frames = [(frame, groom.style) for groom, frame in StrandCamera().capture(snapshot, view)]
            return frames, HairSources.of(moments.reader, snapshot)

    frames, sources = during_shutter(scene, draw)
    if not frames:
        raise out_of_view(staged.name)
    backdrop = Image.new("RGBA", staged.size, (*STUDIO_GRAY, 0 if staged.is_transparent else 255))
    if staged.has_backdrop:
        pixels = render_backdrop(scene, sources, lambda result: images.displayed(result, scene, "8"))
        backdrop.alpha_composite(Image.fromarray((pixels * 255).round().astype(np.uint8)).resize(staged.size))
    return Shot(frames, backdrop)
