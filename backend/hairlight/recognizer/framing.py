"""The square around a head of hair that the backbone sees. As in the paper, it gives all hair one size."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..core.frame import Pixels
from ..core.strands import Floats
from .backbone import CELL, GRID

SIDE = CELL * GRID
SURROUNDINGS = 1.15  # the square's side, in lengths of the hair
QUICK_SIDE = 1024  # of a photo: enough for the styles' scores alone
WINDOW = 2  # tokens across a patch: about the paper's 50 pixels on hair that is 450 wide


@dataclass(frozen=True, eq=False)
class Framed:
    rgb: Pixels  # (SIDE, SIDE, 3)
    hair: Floats  # (GRID, GRID): the share of each token
    box: tuple[int, int, int]  # the square's left, top and side in the photo, past whose edges it may reach

    @property
    def windows(self) -> Floats:
        """The share of hair in the patch at each place."""
        return np.lib.stride_tricks.sliding_window_view(self.hair, (WINDOW, WINDOW)).mean((2, 3))


def frame(rgb: Pixels, hair: Pixels) -> Framed | None:
    """Around the largest head of hair in the matte, if there is any."""
    step = -(-max(hair.shape) // 256)
    coarse = (hair[::step, ::step] > 127).astype(np.uint8)
    if not coarse.any():
        return None
    # A face, or the skin between cornrows, cuts one head of hair in pieces.
    labels = cv2.connectedComponents(cv2.dilate(coarse, np.ones((max(coarse.shape) // 20 + 1,) * 2)))[1] * coarse
    main = labels == 1 + np.bincount(labels.ravel())[1:].argmax()
    x, y, width, height = (step * value for value in cv2.boundingRect(main.astype(np.uint8)))
    side = round(SURROUNDINGS * max(width, height))
    left, top = x + (width - side) // 2, y + (height - side) // 2

    def square(pixels: Pixels, size: int) -> Pixels:
        part = pixels[max(top, 0) : top + side, max(left, 0) : left + side]
        starts = [round(max(-edge, 0) * size / side) for edge in (top, left)]
        rows, columns = (
            min(max(round(length * size / side), 1), size - start)
            for length, start in zip(part.shape, starts, strict=False)
        )
        small = cv2.resize(part, (columns, rows), interpolation=cv2.INTER_AREA if side > size else cv2.INTER_CUBIC)
        ends = size - starts[0] - rows, size - starts[1] - columns
        return np.asarray(cv2.copyMakeBorder(small, starts[0], ends[0], starts[1], ends[1], cv2.BORDER_CONSTANT))

    shares = square(hair, SIDE).reshape(GRID, CELL, GRID, CELL).mean((1, 3), np.float32) / 255
    return Framed(square(rgb, SIDE), shares, (left, top, side))
