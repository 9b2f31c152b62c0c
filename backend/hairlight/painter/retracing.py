"""Takes a photo's hair away, and leaves the sketch that a user would draw to put it back."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.sketch import BROWN, Sketch
from ..photos import Photo
from .extraction import extract_strokes, with_strokes
from .sketching import masked_sketch

COARSENESS = 4  # of the filling


def retraced(rgb: NDArray[np.uint8], mask: NDArray[np.bool_], kind: str) -> tuple[Photo, Sketch]:
    """Only the sketch's strokes depend on the pixels under the mask."""
    bare = Photo(_filled(rgb, mask), None, "the photo")
    sketch = masked_sketch(bare, mask * np.uint8(255), kind, BROWN)
    return bare, with_strokes(sketch, extract_strokes(rgb, sketch))


def _filled(rgb: NDArray[np.uint8], mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """With the colors around the mask spread into it."""
    height, width = mask.shape
    size = -(-width // COARSENESS), -(-height // COARSENESS)
    small, hole = (
        cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        for image in (rgb * ~mask[..., None], mask * np.uint8(255))
    )
    smooth = cv2.GaussianBlur(cv2.inpaint(small, hole, 3, cv2.INPAINT_TELEA), (0, 0), 1)
    return np.where(mask[..., None], cv2.resize(smooth, (width, height)), rgb)
