"""Boxes on an endless lattice, and the pixels in them."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.strands import Floats
from ..core.view import Box

NOWHERE = Box(0, 0, 0, 0)


def between(left: int, top: int, right: int, bottom: int) -> Box:
    return Box(left, top, right - left, bottom - top) if right > left and bottom > top else NOWHERE


def sides(box: Box) -> tuple[int, int, int, int]:
    return box.left, box.top, box.left + box.width, box.top + box.height


def grown(box: Box, margin: int) -> Box:
    return Box(box.left - margin, box.top - margin, box.width + 2 * margin, box.height + 2 * margin)


def scaled(box: Box, factor: int) -> Box:
    return Box(*(value * factor for value in box))


def coarser(box: Box, step: int) -> Box:
    """The cells of side `step` that the box touches."""
    left, top, right, bottom = sides(box)
    return between(left // step, top // step, -(-right // step), -(-bottom // step))


def overlap(a: Box, b: Box) -> Box:
    return between(*map(max, sides(a)[:2], sides(b)[:2]), *map(min, sides(a)[2:], sides(b)[2:]))


def hull(a: Box, b: Box) -> Box:
    if not (a.width and b.width):
        return a if a.width else b
    return between(*map(min, sides(a)[:2], sides(b)[:2]), *map(max, sides(a)[2:], sides(b)[2:]))


def bounds(marked: NDArray[Any], within: Box = NOWHERE) -> Box:
    """Around what is not zero in an array that fills `within`."""
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(marked).view(np.uint8))
    return Box(within.left + left, within.top + top, width, height) if width else NOWHERE


def pieces(box: Box, side: int) -> Iterator[Box]:
    for top in range(box.top, box.top + box.height, side):
        for left in range(box.left, box.left + box.width, side):
            yield overlap(box, Box(left, top, side, side))


def part(array: NDArray[Any], filled: Box, wanted: Box) -> NDArray[Any]:
    """A view of `wanted`, which lies in the box that the array fills."""
    return array[wanted._replace(left=wanted.left - filled.left, top=wanted.top - filled.top).slices]


def cut(array: NDArray[Any], filled: Box, wanted: Box) -> NDArray[Any]:
    """A copy of `wanted`, with zeros where the array has nothing."""
    result, shared = np.zeros((wanted.height, wanted.width, *array.shape[2:]), array.dtype), overlap(filled, wanted)
    part(result, wanted, shared)[:] = part(array, filled, shared)
    return result


def extended(array: NDArray[Any], wanted: Box) -> NDArray[Any]:
    """A copy of `wanted` from an array that starts at the origin, and whose rim goes on."""
    left, top, right, bottom = sides(wanted)
    height, width = array.shape[:2]
    x, y = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
    inner = array[y : max(bottom, y + 1), x : max(right, x + 1)]
    above, before = min(max(-top, 0), wanted.height - 1), min(max(-left, 0), wanted.width - 1)
    below, after = wanted.height - above - len(inner), wanted.width - before - inner.shape[1]
    return cv2.copyMakeBorder(inner, above, below, before, after, cv2.BORDER_REPLICATE)


def centers(box: Box) -> Floats:
    """(H, W, 2)"""
    left, top, right, bottom = sides(box)
    return np.stack(np.meshgrid(np.arange(left, right), np.arange(top, bottom)), -1).astype(np.float32) + 0.5


def blurred(image: NDArray[Any], sigma: float) -> NDArray[Any]:
    """It reaches `blur_reach(sigma)` pixels."""
    return cv2.GaussianBlur(image, (2 * blur_reach(sigma) + 1,) * 2, max(sigma, 0.01))


def blur_reach(sigma: float) -> int:
    return int(2.5 * sigma + 1)


def shrunk(image: NDArray[Any], factor: int) -> NDArray[Any]:
    return cv2.resize(image, (image.shape[1] // factor, len(image) // factor), interpolation=cv2.INTER_AREA)


def enlarged(image: NDArray[Any], factor: int) -> NDArray[Any]:
    """With a power of two, the weights are the same wherever the image was cut."""
    return cv2.resize(image, (image.shape[1] * factor, len(image) * factor), interpolation=cv2.INTER_LINEAR_EXACT)


def resampled(planes: Floats, filled: Box, wanted: Box, scale: float) -> Floats:
    """Bilinear values of (C, H, W) planes, on a lattice whose cells are `scale` times as wide as theirs."""
    for axis, start, count, first in (
        (2, wanted.left, wanted.width, filled.left),
        (1, wanted.top, wanted.height, filled.top),
    ):
        whole, fraction = np.divmod((np.arange(start, start + count) + 0.5) * scale - 0.5, 1)
        lower, upper = (planes.take(whole.astype(np.intp) - first + offset, axis) for offset in (0, 1))
        planes = lower + (upper - lower) * fraction.astype(np.float32).reshape(-1, *(1,) * (2 - axis))
    return planes
