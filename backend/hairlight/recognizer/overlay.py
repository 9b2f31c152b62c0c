"""A photo with its braids marked."""

import cv2
import numpy as np

from ..photos import Photo
from ..segmenter.looking import opaque, resized
from .framing import Bytes
from .pipeline import Recognition

GREEN = np.array([40, 255, 90])
SIDE = 1024  # at which the outline is found


def draw_overlay(photo: Photo, recognition: Recognition) -> Bytes:
    """RGB at the photo's size: green over the braids, as in the paper, with a line around them."""
    rgb, braids = opaque(photo), recognition.region("braids")
    size = np.array(braids.shape[::-1])
    small = resized(braids, tuple(np.maximum(size * min(SIDE / size.max(), 1), 1).astype(int).tolist()))
    rounded = cv2.GaussianBlur(small, (0, 0), np.sqrt(np.count_nonzero(small)) / 50 + 0.5)
    marked = cv2.compare(cv2.resize(rounded, tuple(size.tolist())), np.array([127.0]), cv2.CMP_GT)
    picture = rgb.copy()
    cv2.copyTo(cv2.transform(rgb, np.c_[0.7 * np.eye(3), 0.3 * GREEN]), marked, picture)
    outlines = cv2.findContours(marked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return np.asarray(cv2.drawContours(picture, outlines, -1, GREEN.tolist(), 1 + size.max() // 600, cv2.LINE_AA))
