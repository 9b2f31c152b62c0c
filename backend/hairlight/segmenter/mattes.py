"""From the network's coarse probabilities to mattes at the photo's size, fast enough for video.

Near the edge of the hair, a pixel's matte is where its color lies between that of the hair nearby and that of what is
behind it. That is linear in the color, so its coefficients are found at a small size and enlarged.
"""

from functools import partial
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from ..core.frame import Pixels
from ..core.strands import Floats
from ..photos import Photo
from .looking import FAINTEST, opaque, resized

TILE = 512
NEARBY = 5  # cells, over which colors are averaged
NOISE = 12.0**2  # a squared difference of colors that means nothing


class Mattes(NamedTuple):
    hair: Pixels  # on the scalp; (H, W), 255 where it hides all behind it
    beard: Pixels

    def of(self, part: str) -> Pixels:
        """`hair`, `beard` or `both`."""
        return self.hair + self.beard if part == "both" else getattr(self, part)


def make_mattes(photo: Photo, probabilities: Floats) -> Mattes:
    """`probabilities` are of hair and beard, (h, w, 2) at any size."""
    rgb = opaque(photo)
    height, width = rgb.shape[:2]
    hair, beard = cv2.split(probabilities)
    either = np.asarray(hair + beard, np.float32)
    share = np.asarray(beard / (either + np.float32(1e-9)), np.float32)
    cells = (max(either.shape[1] // 4, 1), max(either.shape[0] // 4, 1))
    line, trust = _color_line(resized(rgb, cells).astype(np.float32), resized(either, cells))
    mattes = Mattes(*np.zeros((2, height, width), np.uint8))
    for top, left in product(range(0, height, TILE), range(0, width, TILE)):
        tile = np.s_[top : top + TILE, left : left + TILE]
        enlarged = partial(_enlarged, left, top, width, height)
        under = np.s_[_cells(top, height, either.shape[0]), _cells(left, width, either.shape[1])]
        if either[under].max() < FAINTEST:
            continue
        rough = enlarged(either)
        padded = cv2.cvtColor(rgb[tile], cv2.COLOR_RGB2RGBA)
        by_color = cv2.transform(cv2.multiply(enlarged(line), padded, dtype=cv2.CV_32F), np.ones((1, 4)))
        # The color decides only where the network has doubts: a highlight is hair, and a dark collar is not.
        bounded = by_color.clip((rough * 4 - 3).clip(0, 1), (np.sqrt(rough.clip(0)) * 4.5 - 0.225).clip(0, 1))
        firm = (rough * 1.6 - 0.42).clip(0, 1)
        matte = cv2.convertScaleAbs(firm + enlarged(trust) * (bounded - firm), alpha=255)
        if photo.alpha is not None:
            matte = cv2.min(matte, photo.alpha[tile])
        if share[under].max() > 0.25:
            mattes.beard[tile] = cv2.multiply(matte, (enlarged(share) * 2 - 0.5).clip(0, 1), dtype=cv2.CV_8U)
        mattes.hair[tile] = matte - mattes.beard[tile]
    return mattes


def _cells(start: int, length: int, cells: int) -> slice:
    """Along one axis, the cells of a small map from which a tile is enlarged."""
    return slice(max(start * cells // length - 1, 0), (start + TILE) * cells // length + 2)


def _enlarged(left: int, top: int, width: int, height: int, small: Floats) -> Floats:
    """One tile of `small` enlarged to this width and height."""
    if max(width, height) <= TILE:
        return resized(small, (width, height))
    x, y = small.shape[1] / width, small.shape[0] / height
    to_small = np.array([[x, 0, (left + 0.5) * x - 0.5], [0, y, (top + 0.5) * y - 0.5]])
    size, flags = (min(TILE, width - left), min(TILE, height - top)), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(small, to_small, size, None, flags, cv2.BORDER_REPLICATE))


def _color_line(rgb: Floats, either: Floats) -> tuple[Floats, Floats]:
    """Coefficients of red, green, blue and 255 that give the matte, and how far the colors can be trusted."""
    (inside, inner_spread), (outside, outer_spread) = (
        _nearby(rgb, weight) for weight in ((either * 4 - 3).clip(0, 1), (1 - either * 20).clip(0, 1))
    )
    apart = inside - outside
    distance = _dot(apart, apart)
    slope = apart * (1.25 / (distance + NOISE))[..., None]
    line = np.dstack([slope, (-_dot(slope, outside) - 0.1) / 255])
    return line, distance / (distance + NOISE * 4 + 0.5 * inner_spread + 4 * outer_spread)


def _nearby(rgb: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The weighted mean color around each cell, and its variance."""
    moments = cv2.multiply(np.dstack([rgb, _dot(rgb, rgb)]), cv2.merge([weight] * 4))
    sums, total = (cv2.blur(x, (NEARBY,) * 2) + 0.05 * cv2.blur(x, (3 * NEARBY,) * 2) for x in (moments, weight))
    means = sums / (total.clip(0) + np.float32(1e-4))[..., None]
    return means[..., :3], (means[..., 3] - _dot(means[..., :3], means[..., :3])).clip(0) + 1 / (total.clip(0) + 1e-6)


def _dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...c,...c", a, b)
