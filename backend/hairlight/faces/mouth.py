"""The parts of a face that hair must leave clear."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from .finding import Face

# Each outline is two arcs that meet at corners.
LIPS = ([61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291], [291, 375, 321, 405, 314, 17, 84, 181, 91, 146, 61])
NOSE = [6, 129, 64, 98, 97, 2, 326, 327, 294, 358, 1, 4, 5, 45, 275, 19, 94]
SOFTNESS = 0.5  # millimetres
FRACTION_BITS = 4

Bounds = tuple[float, float, float, float]


def mouth_mask(face: Face, size: tuple[int, int], box: Bounds | None = None) -> NDArray[np.float32]:
    """(H, W): 1 on the lips and teeth. `size` is the photo's, or spans its part `box`: left, top, right, bottom."""
    arcs = [CubicSpline(np.linspace(0, 1, len(arc)), face.landmarks[arc, :2])(np.linspace(0, 1, 40)) for arc in LIPS]
    return _filled(np.concatenate(arcs), face, size, box)


def nose_mask(face: Face, size: tuple[int, int], box: Bounds | None = None) -> NDArray[np.float32]:
    """The same for the nose, with its nostrils."""
    return _filled(cv2.convexHull(face.landmarks[NOSE, :2].astype(np.float32))[:, 0], face, size, box)


def _filled(outline: NDArray, face: Face, size: tuple[int, int], box: Bounds | None) -> NDArray[np.float32]:
    left, top, right, bottom = box or (0, 0, *size)
    scale = np.divide(size, (right - left, bottom - top))
    corners = ((outline - (left, top)) * scale - 0.5) * 2**FRACTION_BITS
    mask = np.zeros(size[::-1], np.uint8)
    cv2.fillPoly(mask, [corners.round().astype(np.int32)], (255,), shift=FRACTION_BITS)
    return cv2.GaussianBlur(mask, (0, 0), SOFTNESS * face.anchor.millimeter * scale[0]) / np.float32(255)
