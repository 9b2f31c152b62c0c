"""A photo has little but noise in dark hair. Made pale, it needs the noise combed out, and strands drawn in."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..core.frame import Pixels
from ..core.look import BLACK
from ..core.strands import Floats
from .hair import WEIGHTS, Hair, Tile, blurred

LOUDEST_GRAIN = 0.03  # of white: what stands out more is in the hair itself
FINEST = 2.5  # drawn strands to a cell of the hair's maps


@dataclass(frozen=True, eq=False)
class Comb:
    flow: Floats  # (h, w, 2): the strands' direction as a doubled angle, with a length that says how sure it is
    grays: Pixels  # the photo's, in the hair's box
    cell: float  # the photo's pixels to one of the flow

    @classmethod
    def of(cls, hair: Hair, pixels: Pixels) -> "Comb":
        gray = np.log(hair.rgb @ WEIGHTS + BLACK)
        x, y = (cv2.Scharr(gray, cv2.CV_32F, *axis) / 32 for axis in ((1, 0), (0, 1)))
        energy = x * x + y * y
        tensor = np.dstack([y * y - x * x, -2 * x * y, energy]) * (hair.matte**2 / (np.sqrt(energy) + 0.01))[..., None]
        tensor = blurred(tensor, 2 * hair.sigma) + 0.5 * blurred(tensor, 7 * hair.sigma)
        left, top, right, bottom = hair.box
        grays = np.asarray(cv2.cvtColor(pixels[top:bottom, left:right], cv2.COLOR_RGB2GRAY), np.uint8)
        return cls(tensor[..., :2] / (tensor[..., 2:] + 1e-5), grays, hair.cell)

    def grain(self, tile: Tile) -> Floats:
        """What does not run along the strands: noise, and the edges of a JPEG's blocks."""
        gap = max(self.cell / 4, 1)
        reach = int(2 * gap) + 2
        (y, x), (left, top) = tile.place, tile.box[:2]
        size = x.stop - x.start + 2 * reach, y.stop - y.start + 2 * reach
        centre = (x.start + x.stop - 1) / 2 - left, (y.start + y.stop - 1) / 2 - top
        around = np.asarray(cv2.getRectSubPix(self.grays, size, centre, patchType=cv2.CV_32F), np.float32)
        grain = around[reach:-reach, reach:-reach] - _along(around, tile.enlarged(self.flow), gap, 2, reach)
        return (grain * np.float32(0.65 / 255)).clip(-LOUDEST_GRAIN, LOUDEST_GRAIN)

    def drawn_strands(self) -> Floats:
        """A map of streaks along the flow, with a standard deviation of one."""
        height, width = (round(side * min(self.cell, FINEST)) for side in self.flow.shape[:2])
        noise = np.random.default_rng(0).standard_normal((height, width), np.float32)
        flow = np.array([cv2.resize(plane, (width, height)) for plane in cv2.split(self.flow)], np.float32)
        streaks = _along(_along(noise, flow, 1, 2), flow, 4, 3)
        streaks -= blurred(streaks, 3)
        return streaks / (streaks.std() + 1e-6)


def _along(picture: Floats, flow: Floats, gap: float, steps: int, margin: int = 0) -> Floats:
    """The mean of samples to each side of a pixel. The picture has a margin that the planes of `flow` lack."""
    angle = 0.5 * np.arctan2(flow[1], flow[0])
    dx, dy = gap * np.cos(angle), gap * np.sin(angle)
    height, width = angle.shape
    y, x = np.indices(angle.shape, np.float32, sparse=True)
    total = picture[margin : margin + height, margin : margin + width].copy()
    for step in (*range(-steps, 0), *range(1, steps + 1)):
        places = x + margin + step * dx, y + margin + step * dy
        total += cv2.remap(picture, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return total / (2 * steps + 1)
