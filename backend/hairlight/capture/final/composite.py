"""Lays the hair over Blender's render, in place, and writes the frame."""

from pathlib import Path

import bpy
import numpy as np

from ...core.strands import Floats
from . import images
from .exr import write_exr
from .film import FAR, HairLayer
from .optics import picture_size
from .view_transform import InverseView

Color = tuple[float, float, float]
LARGEST_HALF = 65504


def write_displayed(
    path: Path, scene: bpy.types.Scene, backdrop: Floats | None, hair: HairLayer | None, background: Color | None
) -> None:
    """In the scene's format. The hair keeps the colors of its photo under any view transform."""
    picture = _clear(scene) if backdrop is None else backdrop
    picture[..., :3] *= picture[..., 3:]
    if background:
        _fill_behind(picture, np.array(background, np.float32))
    if hair:
        _lay_over(picture[hair.box.slices], np.dstack([hair.color * hair.alpha, hair.alpha]))
    images.save_displayed(picture, scene, path)


def write_linear(
    path: Path,
    scene: bpy.types.Scene,
    backdrop: Floats | None,
    hair: HairLayer | None,
    background: Color | None,
    inverse: InverseView,
) -> None:
    """An EXR file of the whole picture, and of the scene and the hair as layers."""
    kind = np.float16 if scene.render.image_settings.color_depth == "16" else np.float32

    def planes(prefix: str, pixels: Floats) -> dict[str, np.ndarray]:
        limit = LARGEST_HALF if kind is np.float16 else np.inf
        return {prefix + name: pixels[..., i].clip(-limit, limit).astype(kind) for i, name in enumerate("RGBA")}

    picture, layer = _clear(scene) if backdrop is None else backdrop, _clear(scene)
    if background:
        _fill_behind(picture, inverse(np.array(background, np.float32)))
    if hair:
        layer[hair.box.slices] = np.dstack([inverse(hair.color) * hair.alpha, hair.alpha])
    channels = planes("Scene.Combined.", picture) | planes("Hair.Combined.", layer)
    channels["Hair.Depth.Z"] = hair.depth if hair else np.full(picture.shape[:2], FAR, np.float32)
    _lay_over(picture, layer)
    write_exr(path, channels | planes("", picture), scene.render.pixel_aspect_x / scene.render.pixel_aspect_y)


def _clear(scene: bpy.types.Scene) -> Floats:
    return np.zeros((*picture_size(scene)[::-1], 4), np.float32)


def _lay_over(picture: Floats, layer: Floats) -> None:
    picture *= 1 - layer[..., 3:]
    picture += layer


def _fill_behind(picture: Floats, color: Floats) -> None:
    picture[..., :3] += (1 - picture[..., 3:]) * color
    picture[..., 3] = 1
