"""Renders a large picture in bands, since Cycles' denoiser would take 3 GB for all of a 4K one."""

import math
from collections.abc import Callable
from itertools import pairwise

import bpy
import numpy as np

from ...core.process import return_freed_memory
from ...core.strands import Floats
from ..headless import changed, render_layer
from .optics import picture_size

Read = Callable[[bpy.types.Image], Floats]  # the pixels of a render result

MOST_PIXELS = 2_200_000  # of a band, without its margins
MARGIN = 64  # rows that a band shares with the next on each side of their border; the inner half of them is blended


def render_in_bands(scene: bpy.types.Scene, read: Read) -> Floats:
    """Cycles samples a pixel alike in any band. Other engines look at its neighbors, so they get one."""
    width, height = picture_size(scene)
    is_denoised = scene.render.engine == "CYCLES" and scene.cycles.use_denoising
    count = math.ceil(width * height / MOST_PIXELS) if is_denoised else 1
    if count == 1:
        return _render(scene, read)
    picture = np.zeros((height, width, 4), np.float32)
    for first, end in pairwise(height * index // count for index in range(count + 1)):
        top, bottom = max(first - MARGIN, 0), min(end + MARGIN, height)
        # Blender counts from the bottom, and rounds down.
        rows = {"border_min_y": (height - bottom + 0.25) / height, "border_max_y": (height - top + 0.25) / height}
        with changed(scene.render, use_border=True, use_crop_to_border=True, border_min_x=0, border_max_x=1, **rows):
            band = _render(scene, read)
        share = ((np.arange(top, bottom, dtype=np.float32) - first) / MARGIN + 0.5).clip(0 if first else 1, 1)
        picture[top:bottom] += (band - picture[top:bottom]) * share[:, None, None]
    return picture


def _render(scene: bpy.types.Scene, read: Read) -> Floats:
    return_freed_memory()  # the gigabyte that the hair's networks have freed
    render_layer(scene)
    return read(next(image for image in bpy.data.images if image.type == "RENDER_RESULT"))
