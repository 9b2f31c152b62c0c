"""From a matte to the small maps that a recoloring is planned on."""

import cv2
import numpy as np

from ..core.errors import HairlightError
from ..segmenter.looking import Bytes, resized
from ..segmenter.pipeline import LEAST_PIXELS
from .hair import Hair, surrounding
from .memory import Memory

HEAD = 150  # cells of the maps to the square root of one head's area of hair
LONGEST = 512
SIGMA = 1.6
FAINT = 64  # a matte that is no stronger, far from all hair, is the segmenter's doubt
SPECK = 0.012  # of the photo's side


def size_of_hair(matte: Bytes) -> float:
    """The square root of the area of a typical piece, so that a crowd has the size of one head. 0 for specks."""
    small = resized(matte, (min(matte.shape[1], LONGEST), min(len(matte), LONGEST)))
    areas = cv2.connectedComponentsWithStats((small > 127).astype(np.uint8))[2][1:, cv2.CC_STAT_AREA].astype(float)
    size = float(np.sqrt(areas @ areas / max(areas.sum(), 1) * matte.size / small.size))
    return size if size >= max(LEAST_PIXELS, SPECK * np.sqrt(matte.size)) else 0


def hair_under(matte: Bytes, pixels: Bytes, memory: Memory) -> Hair | None:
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
