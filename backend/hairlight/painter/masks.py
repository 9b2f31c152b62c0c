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
    """Any color on black, on white or on a clear ground; or a hole in an opaque one."""
    image = _open(path, size)
    channels = cv2.split(image.rgb)
    # On white, a color is as strong as its darkest channel is dark.
    mask = np.minimum.reduce(channels)
    if not _is_on_white(mask):
        mask = np.maximum.reduce(channels)
    if image.alpha is not None:
        visible = mask[image.alpha > 127]
        is_black_and_white = min(np.count_nonzero(visible < 50), np.count_nonzero(visible > 200)) > 0.02 * visible.size
        is_drawn_on_black = (
            is_black_and_white and np.count_nonzero((visible > 50) & (visible < 200)) < 0.2 * visible.size
        )
        mask = np.minimum(mask, image.alpha) if is_drawn_on_black else image.alpha
    if 0 < (label := mask.max()) < NOISE and np.count_nonzero(mask) == np.count_nonzero(mask == label):
        mask = np.sign(mask) * np.uint8(255)
    if _is_on_white(mask):
        mask = 255 - mask
    mask[mask < NOISE] = 0
    if not mask.any():
        raise HairlightError(f"The mask {path} is empty: paint it white where hair should grow.")
    return mask


def _is_on_white(mask: NDArray[np.uint8]) -> bool:
    rim = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
    return bool((rim > 200).mean() > 0.7 and mask.min() < np.median(rim) - 2 * NOISE)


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
