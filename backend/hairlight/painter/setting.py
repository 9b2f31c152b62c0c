"""What a photo asks of hair that is set into it: its light, range of tones, sharpness and grain."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.grids import ramp, sample
from ..core.look import LUMA
from ..core.sketch import Anchor
from ..core.strands import Floats
from ..core.view import Box
from .windows import blurred, centers, overlap, shrunk

SIDE = 128  # of the grid around the face
SPAN = 2.6  # face widths that it covers
WEIGHTS = np.array(LUMA, np.float32)
OPTICS_SIDE = 384


@dataclass(frozen=True, eq=False)
class Setting:
    anchor: Anchor
    # (SIDE, SIDE, 4): the log of the light on the skin, and on the head as a whole; where a shadow can fall; and where
    # there is hair already
    grid: Floats
    toward_light: tuple[float, float]  # in the picture; at most 1 long
    cast: Floats  # the light's color, around 1
    skin: Floats  # and the skin's
    black: Floats
    white: float
    softness: float  # the lens's blur, in pixels
    grain: float

    @classmethod
    def of(cls, rgb: NDArray[np.uint8], anchor: Anchor) -> "Setting":
        fine = _around_face(rgb, anchor)
        image = shrunk(fine, 2)
        x, y = anchor.upright(_places(anchor))
        luma = image @ WEIGHTS
        cheeks = (np.abs(x) < 0.3) & (y > -0.4) & (y < -0.2)
        chroma = np.log((image + 0.04) / (luma[..., None] + 0.04))
        skin_chroma, skin_luma = np.median(chroma[cheeks], 0), float(np.median(luma[cheeks]))
        skin = ramp(np.sqrt(np.square(chroma - skin_chroma) @ np.ones(3, np.float32)), 0.3, 0.12)
        face = ramp(np.hypot(x / 0.5, np.maximum(np.abs(y + 0.35) - 0.2, 0) / 0.5), 1.05, 0.85)
        old_hair = _roughness(fine) * np.maximum(1 - skin, ramp(luma / (skin_luma + 0.02), 0.7, 0.4))
        old_hair = ramp(blurred(old_hair, 1.5), 0.2, 0.6) * ramp(np.hypot(x / 0.58, (y + 0.3) / 0.9), 1.1, 0.9)
        lips = ramp(np.hypot(x / 0.22, y / 0.08), 1.3, 0.9)
        trusted = face * (1 - lips) * (skin * (1 - old_hair) ** 2 + 1e-3)
        shade = _filled(np.log((luma + 0.04) / (skin_luma + 0.04)).clip(-1.1, 0.45), trusted, (1.3, 4, 12, 30))
        shade -= np.average(shade, weights=face * ramp(y, -0.25, -0.1) * (1 - lips))
        broad = _filled(shade, face * ramp(y, 0.25, 0), (7, 12, 30))
        body = np.maximum(blurred(skin, 1) * ramp(np.abs(x), 0.6, 0.45), ramp(np.abs(x), 0.42, 0.25))
        lean = float(np.clip(2.2 * np.average(shade * x, weights=face) / np.average(x * x, weights=face), -1, 1))
        head = fine[SIDE // 2 : -SIDE // 2 : 2, SIDE // 2 : -SIDE // 2 : 2].reshape(-1, 3)
        tones = head @ WEIGHTS
        return cls(
            anchor,
            np.dstack([shade, broad, body, old_hair]).astype(np.float32),
            (0.7 * lean, -0.7),
            _cast(image, skin),
            np.median(image[cheeks], 0),
            np.minimum(head[tones <= np.quantile(tones, 0.0005)].mean(0), 0.07),
            max(float(np.quantile(luma, 0.998)), 0.6),
            *_optics(rgb, anchor),
        )

    def tinted(self, color: Floats) -> Floats:
        """A color that the painter chooses itself is gray in a black-and-white photo."""
        return color if np.ptp(self.skin) > 0.01 else np.full(3, color @ WEIGHTS, np.float32)

    def at(self, points: Floats) -> Floats:
        return sample(self.grid, (points - _corner(self.anchor)) / np.float32(SPAN * self.anchor.width / SIDE))


def _corner(anchor: Anchor) -> Floats:
    return np.array([anchor.x, anchor.y], np.float32) - np.float32(SPAN * anchor.width / 2)


def _places(anchor: Anchor) -> Floats:
    return centers(Box(0, 0, SIDE, SIDE)) * np.float32(SPAN * anchor.width / SIDE) + _corner(anchor)


def _around_face(rgb: NDArray[np.uint8], anchor: Anchor) -> Floats:
    """At twice the grid's size. Beyond the photo its rim goes on."""
    pixel = SPAN * anchor.width / (2 * SIDE)
    stride = max(int(pixel / 2), 1)
    scale, (left, top) = pixel / stride / 2, _corner(anchor) / stride
    matrix = np.array([[scale, 0, left + scale / 2 - 0.5], [0, scale, top + scale / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpAffine(rgb[::stride, ::stride], matrix, (4 * SIDE,) * 2, None, flags, cv2.BORDER_REPLICATE)
    return shrunk(large, 2).astype(np.float32) / 255


def _roughness(fine: Floats) -> Floats:
    log = np.log(fine @ WEIGHTS + 0.06)
    energy = shrunk(np.abs(log - blurred(log, 1.0)), 2)
    return ramp(cv2.medianBlur(energy, 5), 0.015, 0.04)


def _filled(values: Floats, weights: Floats, sigmas: tuple[float, ...]) -> Floats:
    """Smoothed where the weights are high, and carried on from there to the rest."""
    total = np.zeros((SIDE, SIDE, 2), np.float32) + np.array([0, 1e-7], np.float32)
    for rank, sigma in enumerate(sigmas):
        total += 0.1**rank * blurred(np.dstack([values * weights, weights]).astype(np.float32), sigma)
    return total[..., 0] / total[..., 1]


def _cast(image: Floats, skin: Floats) -> Floats:
    """A cautious guess at how warm the light is, from the brightest things that are nearly gray."""
    brightest = np.maximum.reduce(cv2.split(image))
    grayness = ramp(1 - np.minimum.reduce(cv2.split(image)) / (brightest + 1e-3), 0.4, 0.1)
    weights = brightest**4 * grayness * (1 - 0.7 * skin)
    white = weights.ravel() @ image.reshape(-1, 3) + 10
    warmth = np.clip(0.25 * np.log(white[0] / white[2]), -0.02, 0.06)
    return np.exp(warmth * np.array([0.8, -0.2, -1.2], np.float32))


def _optics(rgb: NDArray[np.uint8], anchor: Anchor) -> tuple[float, float]:
    """The blur of the sharpest edges in the middle of the face, and the noise where it is smoothest."""
    half = max(round(0.36 * anchor.width), 8)
    x, y = ((anchor.x, anchor.y) - 0.22 * anchor.width * anchor.down).tolist()
    box = overlap(Box(round(x) - half, round(y) - half, 2 * half, 2 * half), Box(0, 0, *rgb.shape[1::-1]))
    if min(box[2:]) < 8:
        return 0.7, 0.0
    luma = cv2.cvtColor(rgb[box.slices], cv2.COLOR_RGB2GRAY)
    stride = -(-max(luma.shape) // OPTICS_SIDE)
    residue = cv2.Laplacian(luma, cv2.CV_16S)[::stride, ::stride]
    energy = blurred(np.square(residue, dtype=np.float32), 2.5)
    grain = math.sqrt(np.quantile(energy, 0.15) / 20) / 255
    unit = max(anchor.width / 700, 0.7)
    # Blurring an edge lowers its slope by a ratio that tells how blurred it was.
    near, far = (_slope(blurred(luma.astype(np.float32), unit * k))[::stride, ::stride] for k in (1, 3))
    strong = near >= max(np.quantile(near, 0.99), 1e-3)
    ratio = float(np.median(near[strong] / (far[strong] + 1e-6))) ** 2 if strong.any() else 9
    variance = unit**2 * (9 - ratio) / max(ratio - 1, 0.05)
    return min(math.sqrt(max(variance, 0)), 0.5 + anchor.width / 120), grain


def _slope(image: Floats) -> NDArray:
    return cv2.magnitude(*(cv2.Sobel(image, cv2.CV_32F, x, 1 - x, ksize=1) for x in (0, 1)))
