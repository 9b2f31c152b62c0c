"""From a matte to the small maps that a recoloring is planned on."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy import ndimage

from ..core.errors import HairlightError
from ..core.frame import Pixels
from ..segmenter.looking import resized, surrounding
from ..segmenter.pipeline import LEAST_PIXELS
from .hair import Hair
from .memory import Memory

HEAD = 150  # cells of the maps to the square root of one head's area of hair
LONGEST = 512
SIGMA = 1.6
FAINT = 64  # a matte that is no stronger, far from all hair, is the segmenter's doubt
GAP = 0.3  # of a head's size: pieces that are closer belong together
MOST_HEADS = 24  # each of the others goes with the nearest of these
SPECK = 0.012  # of the photo's side


def size_of_hair(matte: Pixels) -> float:
    """The square root of the area of a typical piece, so that a crowd has the size of one head. 0 for specks."""
    solid = _solid(matte)
    areas = cv2.connectedComponentsWithStats(solid)[2][1:, cv2.CC_STAT_AREA].astype(float)
    size = float(np.sqrt(areas @ areas / max(areas.sum(), 1) * matte.size / solid.size))
    return size if size >= _least_size(matte) else 0


def heads_in(matte: Pixels) -> Iterator[Pixels]:
    """The matte of each person, whose hair has a color of its own. A face often cuts one head of hair in two."""
    solid = _solid(matte)
    cell = np.sqrt(matte.size / solid.size)
    reach = int(GAP * size_of_hair(matte) / cell) + 1
    labels = ndimage.label(ndimage.maximum_filter(solid, reach))[0] * solid
    areas = np.bincount(labels.ravel(), solid.ravel()) * cell**2
    heads = [head for head in np.argsort(-areas)[:MOST_HEADS] if areas[head] > 2 * _least_size(matte) ** 2]
    if len(heads) < 2:
        yield matte
        return
    nearest = labels[*ndimage.distance_transform_edt(~np.isin(labels, heads), None, False, True)]
    for head in heads:
        own = cv2.resize((nearest == head).astype(np.uint8), matte.shape[::-1], interpolation=cv2.INTER_NEAREST)
        yield matte * own.astype(np.uint8, copy=False)


def _solid(matte: Pixels) -> Pixels:
    scale = min(LONGEST / max(matte.shape), 1)
    height, width = (max(round(side * scale), 1) for side in matte.shape)
    return (resized(matte, (width, height)) > 127).astype(np.uint8)


def _least_size(matte: Pixels) -> float:
    return max(LEAST_PIXELS, SPECK * np.sqrt(matte.size))


def hair_under(matte: Pixels, pixels: Pixels, memory: Memory) -> Hair | None:
    """None if the matte holds too little to have a color."""
    if not (size := size_of_hair(matte)):
        return None
    size = float(memory.steadied("size", size))
    x, y, width, height = cv2.boundingRect(cv2.threshold(matte, FAINT, 1, cv2.THRESH_BINARY)[1])
    box = left, top, right, bottom = surrounding((x, y, x + width, y + height), size / 10, (matte.shape[1], len(matte)))
    scale = min(HEAD / size, LONGEST / max(right - left, bottom - top), 1)
    cells = max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1)
    rgb, small = (resized(picture[top:bottom, left:right], cells) / np.float32(255) for picture in (pixels, matte))
    return Hair.unmixed(box, rgb, small, SIGMA) if small.max() > 0.5 else None


def not_found(part: str, name: str) -> HairlightError:
    return HairlightError(f"No {'hair or beard' if part == 'both' else part} was found in {name}.")
