"""A photo with its braids marked, and the map of its hair's styles."""

import cv2
import numpy as np
from PIL import Image

from ..core.frame import Pixels
from ..photos import Photo
from ..segmenter.looking import resized
from .classifier import PATCH_STYLES
from .pipeline import Recognition

COLORS = {"braids": (40, 255, 90), "straight": (60, 130, 255), "curly": (255, 200, 40), "kinky": (255, 70, 160)}
GREEN = np.array(COLORS["braids"])
SIDE = 1024  # at which the outline is found


def draw_overlay(photo: Photo, recognition: Recognition) -> Pixels:
    """RGB, with the photo's alpha if it has any: green over the braids, as in the paper, with a line around them."""
    rgb, braids = photo.rgb, recognition.region("braids")
    size = np.array(braids.shape[::-1])
    small = resized(braids, tuple(np.maximum(size * min(SIDE / size.max(), 1), 1).astype(int).tolist()))
    rounded = cv2.GaussianBlur(small, (0, 0), np.sqrt(np.count_nonzero(small)) / 50 + 0.5)
    marked = cv2.compare(cv2.resize(rounded, tuple(size.tolist())), np.array([127.0]), cv2.CMP_GT)
    picture = rgb.copy()
    cv2.copyTo(cv2.transform(rgb, np.c_[0.7 * np.eye(3), 0.3 * GREEN]), marked, picture)
    outlines = cv2.findContours(marked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    cv2.drawContours(picture, outlines, -1, GREEN.tolist(), 1 + size.max() // 600, cv2.LINE_AA)
    return picture if photo.alpha is None else np.dstack([picture, photo.alpha])


def draw_regions(recognition: Recognition) -> Image.Image:
    """The region map's own numbers, with a palette: as grays, they would all look black."""
    picture = Image.fromarray(recognition.regions)
    picture.putpalette([0, 0, 0, *(level for style in PATCH_STYLES for level in COLORS[style])])
    return picture
