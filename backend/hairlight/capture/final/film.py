"""Adds up pictures of the hair, as film adds up light."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.color import to_linear, to_srgb
from ...core.frame import Pixels, StrandFrame
from ...core.strands import Floats
from ...core.view import Box

FAR = 1e10  # the depth where there is no hair, as in Blender's depth pass
LINEAR = to_linear(np.arange(256) / 255).astype(np.float32)
BLUR_RADII = (0, 1, 2, 4, 8, 16, 32)


@dataclass(frozen=True, eq=False)
class HairLayer:
    box: Box  # the part of the picture that has hair
    color: Floats  # in display space, straight
    alpha: Floats  # (H, W, 1)
    depth: Floats  # of the whole picture


class Film:
    def __init__(self, width: int, height: int) -> None:
        self._light = np.zeros((height, width, 4), np.float32)
        self.depth = np.full((height, width), FAR, np.float32)

    def add(self, box: Box, pixels: Pixels, frames: Sequence[StrandFrame], share: float) -> None:
        alpha = pixels[..., 3:] * np.float32(share / 255)
        self._light[box.slices][..., :3] += LINEAR[pixels[..., :3]] * alpha
        self._light[box.slices][..., 3:] += alpha
        for frame in frames:
            if frame.depth is not None:
                nearest = self.depth[frame.box.slices]
                np.minimum(nearest, _grown(frame.depth), out=nearest)

    def developed(self, gaps: Floats | None = None) -> HairLayer | None:
        """`gaps` is, at each pixel, the radius of blur that joins the pictures up. None if no hair showed."""
        rows, columns = (np.flatnonzero(self._light[..., 3].any(axis=axis)) for axis in (1, 0))
        if not len(rows):
            return None
        margin = 0 if gaps is None else BLUR_RADII[-1]
        low = np.maximum((columns[0] - margin, rows[0] - margin), 0)
        high = np.minimum((columns[-1] + margin + 1, rows[-1] + margin + 1), self.depth.shape[::-1])
        box = Box(*low.tolist(), *(high - low).tolist())
        light = self._light[box.slices] if gaps is None else _spread(self._light[box.slices], gaps[box.slices])
        alpha = light[..., 3:].clip(0, 1)
        return HairLayer(box, to_srgb((light[..., :3] / np.maximum(alpha, 1e-6)).clip(0, 1)), alpha, self.depth)


def _grown(depth: Floats) -> Floats:
    """With a depth for the pixels around the hair too, which its softened edge reaches."""
    around = np.pad(depth, 1, "edge")
    around = np.minimum(np.minimum(around[:-2], around[2:]), around[1:-1])
    around = np.minimum(np.minimum(around[:, :-2], around[:, 2:]), around[:, 1:-1])
    return np.where(depth < FAR, depth, around)


def _spread(light: Floats, radii: Floats) -> Floats:
    """Each pixel is shared between the two nearest of a few box blurs."""
    levels = np.interp(radii, BLUR_RADII, range(len(BLUR_RADII))).astype(np.float32)
    total = np.zeros_like(light)
    for level, radius in enumerate(BLUR_RADII):
        share = (1 - np.abs(levels - level)).clip(0)
        for channel in range(4) if share.any() else ():
            total[..., channel] += _box_blur(_box_blur(light[..., channel] * share, radius).T, radius).T
    return total


def _box_blur(plane: Floats, radius: int) -> Floats:
    """Along the rows."""
    sums = np.pad(plane, ((0, 0), (radius + 1, radius)), "edge").cumsum(axis=1, dtype=float)
    return ((sums[:, 2 * radius + 1 :] - sums[:, : -2 * radius - 1]) / (2 * radius + 1)).astype(np.float32)
