"""The color of the hair that a photo shows."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from ..core.errors import HairlightError
from ..core.look import BLACK
from ..core.polylines import Strokes
from ..core.sketch import BROWN, Anchor, Color
from ..core.strands import Floats
from ..faces.finding import Face
from ..photos import Photo
from ..segmenter.pipeline import Segmenter
from .setting import WEIGHTS, Setting

GRAY = 0.3  # hair less saturated than this is gray or black, and owes its tint to the skin and the light
SHEEN = 0.33  # black hair can seem this light
OFF_WHITE = np.array([1.035, 0.995, 0.945], np.float32)
LEAST_BEARD = 0.4  # of the jaw


def reference_color(photo: Photo, face: Face | None, kind: str, device: torch.device) -> Color:
    """Of the beard, if one is wanted and the photo has one, or else of the scalp's hair."""
    beard = _beard_color(photo, Setting.of(photo.rgb, face.anchor)) if face and kind == "beard" else None
    return _as_color(_scalp_color(photo, device) if beard is None else beard)


def own_color(photo: Photo, face: Face | None, kind: str, device: torch.device) -> Color:
    """What would grow on this person."""
    if face is None:
        return BROWN
    setting = Setting.of(photo.rgb, face.anchor)
    beard = _beard_color(photo, setting) if kind == "beard" else None
    return _as_color(setting.tinted(_likely_color(photo, face, kind, device) if beard is None else beard))


def _likely_color(photo: Photo, face: Face, kind: str, device: torch.device) -> Floats:
    """A beard lies between the scalp's hair and the brows."""
    brows = _brow_color(photo, face)
    try:
        scalp = _scalp_color(photo, device, face.anchor)
    except HairlightError:
        return brows
    if np.ptp(scalp) < GRAY * scalp.max() or scalp[2] > scalp[0]:
        lightness = scalp @ WEIGHTS
        if lightness > SHEEN:
            return lightness * OFF_WHITE
        scalp = min(lightness, 1.3 * brows @ WEIGHTS) * OFF_WHITE**3
    return scalp if kind == "scalp" else scalp**0.65 * brows**0.35


def _brow_color(photo: Photo, face: Face) -> Floats:
    """Skin shows between the hairs, and makes them seem lighter and redder than they are."""
    around = np.stack(np.meshgrid(*[np.linspace(-0.02, 0.02, 9) * face.width] * 2), -1).reshape(-1, 1, 2)
    pixels = _pixels(photo, face.brows + around)
    darkest, skin = _mean_between(pixels, 0.01, 0.08), _mean_between(pixels, 0.6, 0.9)
    return (darkest + darkest @ WEIGHTS) / 2 * (darkest @ WEIGHTS / (skin @ WEIGHTS + 1e-3)) ** 0.3


def dyed(strokes: Strokes, color: Color, shading: float) -> Strokes:
    """In one color, keeping a share of their light and shade."""
    if not strokes:
        return strokes
    log = np.log(strokes.colors[:, :3] @ WEIGHTS + BLACK)
    rgb = np.exp(shading * (log - np.median(log)).clip(-0.9, 0.4))[:, None] * color
    return replace(strokes, colors=np.column_stack([rgb.clip(0, 1), strokes.colors[:, 3]]))


def _beard_color(photo: Photo, setting: Setting) -> Floats | None:
    anchor = setting.anchor
    x, y = np.meshgrid(np.linspace(-0.3, 0.3, 90), np.linspace(0.17, 0.32, 24))
    turned = (x + 1j * (y - 1.6 * x * x)) * np.exp(1j * anchor.roll) * anchor.width
    points = np.stack([turned.real + anchor.x, turned.imag + anchor.y], -1).reshape(-1, 2)
    is_hair = setting.at(points)[:, -1] > 0.7
    return _mean_between(_pixels(photo, points[is_hair]), 0.1, 0.7) if is_hair.mean() > LEAST_BEARD else None


def _scalp_color(photo: Photo, device: torch.device, anchor: Anchor | None = None) -> Floats:
    """Of the hair around one face, or else of the main subject's."""
    if anchor:
        left, top = (max(round(middle - 1.5 * anchor.width), 0) for middle in (anchor.x, anchor.y - anchor.width / 3))
        around = np.s_[top : round(anchor.y + anchor.width), left : round(anchor.x + 1.5 * anchor.width)]
        photo = Photo(photo.rgb[around], None if photo.alpha is None else photo.alpha[around], photo.name)
    region = _segmenter(device).find_hair(photo)
    left, top, right, bottom = region.box
    stride = max((right - left) // 256, 1)
    mask = cv2.blur(np.asarray(region.mask)[::stride, ::stride], (5, 5))
    return _mean_between(photo.rgb[top:bottom:stride, left:right:stride][mask >= 0.8 * mask.max()], 0.15, 0.9)


@cache
def _segmenter(device: torch.device) -> Segmenter:
    return Segmenter(device)


def _pixels(photo: Photo, points: NDArray) -> NDArray[np.uint8]:
    x, y = points.reshape(-1, 2).astype(int).clip(0, np.subtract(photo.rgb.shape[1::-1], 1)).T
    return photo.rgb[y, x]


def _mean_between(pixels: NDArray[np.uint8], darkest: float, lightest: float) -> Floats:
    """Of the pixels between two ranks."""
    ranked = pixels[np.argsort(pixels @ WEIGHTS, kind="stable")]
    return ranked[int(darkest * len(ranked)) : int(lightest * len(ranked)) + 1].mean(0) / 255


def _as_color(values: Floats) -> Color:
    red, green, blue = (round(255 * min(float(value), 1)) / 255 for value in values)
    return red, green, blue
