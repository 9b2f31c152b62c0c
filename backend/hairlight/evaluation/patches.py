"""Hair at one size, and the patches of it that are compared."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ..core.frame import Pixels
from ..core.look import RIM, SWATCH_SPREAD
from ..core.view import Box
from ..segmenter.swatch import make_swatch, spread_of
from ..training.examples import Example

Mask = NDArray[np.bool_]
PATCH = 64  # pixels
WINDOW = 160  # pixels; the part of a picture that they are cut from, which is all that Cycles has to trace
PATCHES = 16  # of each picture
MOST_ENLARGED = 1.2  # a photo enlarged more would teach the measure that hair is blurred


@dataclass(frozen=True, eq=False)
class RealHair:
    source: Path
    swatch: bytes
    window: Pixels
    patches: Pixels

    @classmethod
    def of(cls, example: Example) -> "RealHair | None":
        """None if its scalp hair is too small."""
        rgb, hair = Image.fromarray(example.pixels()[..., :3]), example.pixels()[..., 3] > 127
        if not hair.any() or (scale := scale_for(hair)) > MOST_ENLARGED:
            return None
        mask, size = Image.fromarray(hair * np.uint8(255)), (round(rgb.width * scale), round(rgb.height * scale))
        if not (sampling := Sampling.of(np.asarray(mask.resize(size, Image.Resampling.BILINEAR)) > 127)):
            return None
        window = np.asarray(rgb.resize(size, Image.Resampling.LANCZOS))[sampling.window.slices]
        return cls(example.source, make_swatch(rgb, mask), window, sampling.cut(window))


def scale_for(mask: Mask) -> float:
    """What brings hair to the size of a look's swatch."""
    return SWATCH_SPREAD / spread_of(Image.fromarray(mask))


@dataclass(frozen=True, eq=False)
class Sampling:
    window: Box
    corners: NDArray[np.intp]  # the top and left of each patch, in the window

    @classmethod
    def of(cls, mask: Mask) -> "Sampling | None":
        """The window with the most room for patches that lie wholly inside the mask and clear of its rim."""
        fits = ndimage.minimum_filter(mask, PATCH + 2 * RIM, mode="constant")[PATCH // 2 :, PATCH // 2 :]
        width, height = (min(WINDOW, side) for side in mask.shape[::-1])
        if not fits.any():
            return None
        reach = height - PATCH + 1, width - PATCH + 1
        sums = cv2.integral(fits.astype(np.uint8))
        room = sums[reach[0] :] - sums[: -reach[0]]
        room = (room[:, reach[1] :] - room[:, : -reach[1]])[: len(mask) - height + 1, : mask.shape[1] - width + 1]
        random, best = np.random.default_rng(0), np.argwhere(room == room.max())
        top, left = best[random.integers(len(best))].tolist()
        places = np.argwhere(fits[top : top + reach[0], left : left + reach[1]])
        return cls(Box(left, top, width, height), places[random.integers(len(places), size=PATCHES)])

    def cut(self, window: Pixels) -> Pixels:
        return np.stack([window[top : top + PATCH, left : left + PATCH] for top, left in self.corners])
