"""A photo's hair at a small size, apart from what is behind it; and the way back to the photo's own pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import cv2
import numpy as np
from PIL import Image

from ..core.color import to_bytes
from ..core.frame import Pixels
from ..core.look import BLACK, LUMA
from ..core.strands import Floats
from ..photos import Photo
from ..segmenter.looking import Rectangle
from ..segmenter.matting import spread, unmix

TILE = 160  # pixels: a tile's planes stay in the processor's cache
WEIGHTS = np.array(LUMA, np.float32)


@dataclass(frozen=True, eq=False)
class Hair:
    """The part of a photo that holds its hair, as small maps that are (h, w, 3) but for the matte."""

    box: Rectangle  # in the photo
    rgb: Floats
    matte: Floats
    color: Floats  # of the hair alone, smooth
    behind: Floats  # of what is behind it, smooth
    log: Floats  # the log color of the hair alone, with its strands
    sigma: float  # pixels of the maps: what is finer counts as strands

    @classmethod
    def unmixed(cls, box: Rectangle, rgb: Floats, matte: Floats, sigma: float) -> "Hair":
        color, behind = spread(rgb, matte**6, sigma), spread(rgb, (1 - matte) ** 6, sigma)
        return cls(box, rgb, matte, color, behind, np.log(unmix(rgb, matte[..., None], color, behind) + BLACK), sigma)

    @property
    def cell(self) -> float:
        """The photo's pixels to one of the maps'."""
        return (self.box[2] - self.box[0]) / self.matte.shape[1]

    def smooth(self, values: Floats, sigma: float | None = None) -> Floats:
        """The mean over the hair nearby, of a map with or without channels."""
        return spread(np.atleast_3d(values), self.matte**2, sigma or self.sigma).reshape(values.shape)

    def mean(self, values: Floats) -> Floats:
        """Over the hair, of a map with or without channels."""
        return np.tensordot(self.matte / self.matte.sum(), values, 2)

    def centred(self, values: Floats) -> Floats:
        return (values - self.mean(values)).astype(np.float32)

    def tiles(self) -> Iterator["Tile"]:
        left, top, right, bottom = self.box
        for y, x in product(range(top, bottom, TILE), range(left, right, TILE)):
            yield Tile(self.box, (slice(y, min(y + TILE, bottom)), slice(x, min(x + TILE, right))))


@dataclass(frozen=True, eq=False)
class Tile:
    """A square of the photo. All that it gives and takes is planes, (C, H, W), on which numpy is quickest."""

    box: Rectangle  # that the maps span
    place: tuple[slice, slice]

    def enlarged(self, small: Floats) -> Floats:
        """What lies here of a map of any size."""
        (left, top, right, bottom), (y, x) = self.box, self.place
        rows, down = _interpolation(y.start - top, y.stop - top, bottom - top, small.shape[0])
        columns, across = _interpolation(x.start - left, x.stop - left, right - left, small.shape[1])
        cells = np.atleast_3d(small)[rows, columns].transpose(2, 0, 1)
        return down @ np.ascontiguousarray(cells, np.float32) @ across.T

    def read(self, pixels: Pixels) -> Floats:
        return np.atleast_3d(pixels[self.place]).transpose(2, 0, 1).astype(np.float32, order="C") * np.float32(1 / 255)

    def unmixed(self, rgb: Floats, matte: Floats, hair: Hair) -> Floats:
        """The color of the hair alone, in each pixel."""
        return rgb if matte.min() == 1 else unmix(rgb, matte, self.enlarged(hair.color), self.enlarged(hair.behind))

    def write(self, pixels: Pixels, rgb: Floats) -> None:
        pixels[self.place] = cv2.merge(list(to_bytes(rgb)))


@lru_cache(128)
def _interpolation(start: int, stop: int, length: int, cells: int) -> tuple[slice, Floats]:
    """The cells under a run of pixels, and the matrix that blends them."""
    places = ((np.arange(start, stop) + 0.5) * cells / length - 0.5).clip(0, cells - 1)
    first, last = int(places[0]), int(np.ceil(places[-1])) + 1
    return slice(first, last), (1 - np.abs(places[:, None] - np.arange(first, last))).clip(0).astype(np.float32)


def blurred(values: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE))


def luma(planes: Floats) -> Floats:
    return WEIGHTS[0] * planes[0] + WEIGHTS[1] * planes[1] + WEIGHTS[2] * planes[2]


def to_picture(pixels: Pixels, photo: Photo) -> Image.Image:
    """With the photo's alpha, if it has any."""
    picture = Image.fromarray(pixels)
    if photo.alpha is not None:
        picture.putalpha(Image.fromarray(photo.alpha))
    return picture
