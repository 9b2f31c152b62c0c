"""Pixels into and out of Blender's images. Arrays are RGBA floats, top row first."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np

from ...core.errors import HairlightError
from ...core.files import replacing
from ...core.strands import Floats
from ..headless import changed


@contextmanager
def saving_as(scene: bpy.types.Scene, kind: str, depth: str, mode: str = "RGBA") -> Iterator[None]:
    """Switches the scene's output to a quick, lossless picture."""
    values = {"file_format": kind, "color_mode": mode, "color_depth": depth, "compression": 10, "exr_codec": "NONE"}
    # Switching back to video can load a preset over the scene's container and codec.
    video = scene.render.ffmpeg
    kept = {p.identifier: getattr(video, p.identifier) for p in video.bl_rna.properties if not p.is_readonly}
    with changed(video, **kept), changed(scene.render.image_settings, media_type="IMAGE", **values):
        yield


@contextmanager
def image_of(pixels: Floats, is_data: bool = False) -> Iterator[bpy.types.Image]:
    """`pixels` are premultiplied. Data passes no view transform."""
    size = pixels.shape[1], pixels.shape[0]
    image = bpy.data.images.new("Hairlight", *size, alpha=True, float_buffer=True, is_data=is_data)
    try:
        image.pixels.foreach_set(np.ascontiguousarray(pixels[::-1], np.float32).reshape(-1))
        yield image
    finally:
        bpy.data.images.remove(image)


def displayed(image: bpy.types.Image, scene: bpy.types.Scene, depth: str) -> Floats:
    """Through the scene's view transform, in `depth` bits, with straight alpha."""
    with saving_as(scene, "PNG", depth):
        return _saved_pixels(image, scene, "picture.png")


def linear(image: bpy.types.Image, scene: bpy.types.Scene) -> Floats:
    """Premultiplied."""
    with saving_as(scene, "OPEN_EXR", "32"):
        return _saved_pixels(image, scene, "picture.exr")


def _saved_pixels(image: bpy.types.Image, scene: bpy.types.Scene, name: str) -> Floats:
    """Python cannot read a render result, nor apply a view transform, but by way of a file."""
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / name)
        image.save_render(path, scene=scene)
        saved = bpy.data.images.load(path)
        try:
            saved.colorspace_settings.is_data, saved.alpha_mode = True, "CHANNEL_PACKED"
            pixels = np.empty((saved.size[1], saved.size[0], 4), np.float32)
            saved.pixels.foreach_get(pixels.reshape(-1))
            return pixels[::-1]
        finally:
            bpy.data.images.remove(saved)


def save_displayed(pixels: Floats, scene: bpy.types.Scene, path: Path) -> None:
    """Writes premultiplied display colors as they are, in the scene's format."""
    with image_of(pixels, is_data=True) as image, changed(scene.render, dither_intensity=0), replacing(path) as partial:
        partial.touch()  # Blender would report a folder that cannot be written in its own words
        try:
            image.save_render(str(partial), scene=scene)
        except RuntimeError as error:
            raise HairlightError(f"Cannot write {path}: the disk is full, or the format refuses it.") from error
