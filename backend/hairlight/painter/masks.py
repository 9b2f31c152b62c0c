"""Masks and drawings of strokes, as people save them."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.errors import HairlightError
from ..core.frame import Pixels
from ..photos import Photo, open_photo

NOISE = 20  # JPEG's ripples stay under this


def read_mask(path: Path, size: tuple[int, ...]) -> NDArray[np.uint8]:
    """White, or any bright color, on black; black on white; anything on a clear ground; or a hole in an opaque one."""
    image = _open(path, size)
    mask = np.maximum.reduce(cv2.split(image.rgb))
    if image.alpha is not None:
        visible = mask[image.alpha > 127]
        is_black_and_white = min(np.count_nonzero(visible < 50), np.count_nonzero(visible > 200)) > 0.02 * visible.size
        is_drawn_on_black = (
            is_black_and_white and np.count_nonzero((visible > 50) & (visible < 200)) < 0.2 * visible.size
        )
        mask = np.minimum(mask, image.alpha) if is_drawn_on_black else image.alpha
    if mask.max() == 1:  # labels
        mask = mask * np.uint8(255)
    rim = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
    if (rim > 200).mean() > 0.7 and mask.min() < 128:
        mask = 255 - mask
    mask[mask < NOISE] = 0
    if not mask.any():
        raise HairlightError(f"The mask {path} is empty: paint it white where hair should grow.")
    return mask


def read_drawing(path: Path, size: tuple[int, ...]) -> Pixels:
    image = _open(path, size)
    if image.alpha is None:
        raise HairlightError(f"{path} has no transparency: draw the strokes on a clear layer, and save that as a PNG.")
    return np.dstack([image.rgb, image.alpha])


def _open(path: Path, size: tuple[int, ...]) -> Photo:
    image = open_photo(path)
    height, width, _ = image.rgb.shape
    if (width, height) != size:
        raise HairlightError(
            f"{path} is {width} x {height} pixels, but must have the photo's size, {size[0]} x {size[1]}."
        )
    return image
