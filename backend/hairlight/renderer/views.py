"""What the renderer learns from: photos' hair at the size of a swatch, and strand frames, on square canvases."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.frame import COVERAGE, Pixels
from ..core.look import RIM, SWATCH_SPREAD
from ..training.examples import Example, draw

CANVAS = 448
MOST_SHIFT = 16  # of the second crop of a frame
DYED = 0.12  # the share of photos that get a color which few have


class Views:
    def __init__(self, examples: Sequence[Example], side: int) -> None:
        self.side = side  # of a crop
        with ThreadPoolExecutor() as pool:
            weighed = [*pool.map(lambda example: replace(example, weight=example.weight * _worth(example)), examples)]
        self.photos, self.frames = ([each for each in weighed if each.is_drawn == kind] for kind in (False, True))

    def __call__(self, random: np.random.Generator, count: int, _progress: float) -> dict[str, NDArray]:
        """Each canvas comes with the row and column of a crop that is full of hair."""
        canvases = {"photos": [_photo(each.pixels(), random) for each in draw(self.photos, random, count)]}
        if self.frames:
            canvases["frames"] = [_frame(each.pixels(), random) for each in draw(self.frames, random, count)]
        corners = {
            f"corners of {name}": [_corner(each, self.side, random) for each in some] for name, some in canvases.items()
        }
        return {name: np.stack(arrays) for name, arrays in (canvases | corners).items()}


def _hair(pixels: Pixels) -> Pixels:
    return np.maximum(pixels[..., COVERAGE], pixels[..., -1])  # a photo's last two channels are its hair and beard


def _extent(hair: Pixels) -> tuple[NDArray[np.float64], float]:
    moments = cv2.moments(hair)
    area = moments["m00"] + 1e-9
    spread = math.sqrt((moments["mu20"] + moments["mu02"]) / (2 * area) + 1)
    return np.array([moments["m10"], moments["m01"]]) / area, spread


def _worth(example: Example) -> float:
    """Large, solid hair is drawn more often; and so is a sharp photo, or the networks would learn to blur."""
    pixels = example.pixels()
    hair = _hair(pixels)
    solid = cv2.erode((cv2.blur(hair, (5, 5)) > 215).astype(np.uint8), np.ones((7, 7)))
    size = min(np.count_nonzero(solid) / 50_000, 1) + 1e-3
    if example.is_drawn:
        return size
    gray = cv2.log(pixels[..., 1] + np.float32(15))
    fine, coarse = (cv2.GaussianBlur(gray, (0, 0), sigma) for sigma in (1, 3))
    strands, locks = (cv2.mean(cv2.absdiff(*pair), solid)[0] for pair in ((gray, fine), (fine, coarse)))
    return size * float(np.clip((strands / (locks + 1e-4) - 0.55) / 0.35, 0.05, 1.2))


def _placed(pixels: Pixels, centre: NDArray[np.float64], angle: float) -> Pixels:
    """With `centre` in the canvas's middle. Unless it is turned, no pixel is resampled."""
    turn = cv2.getRotationMatrix2D(centre.round().tolist(), angle, 1)
    turn = turn + np.outer(CANVAS // 2 - centre.round(), [0, 0, 1])
    return np.asarray(
        cv2.warpAffine(pixels, turn, (CANVAS,) * 2, flags=cv2.INTER_CUBIC if angle else cv2.INTER_NEAREST)
    )


def _flipped(canvas: Pixels, random: np.random.Generator) -> Pixels:
    canvas = np.asarray(cv2.flip(canvas, 1)) if random.random() < 0.5 else canvas
    return np.asarray(cv2.transpose(canvas)) if random.random() < 0.2 else canvas


def canvas_of(pixels: Pixels, zoom: float = 1, angle: float = 0) -> Pixels:
    """A photo's RGB and its mask. It is never enlarged, which would blur it."""
    hair = _hair(pixels)
    centre, spread = _extent(hair)
    rgba = cv2.merge([*cv2.split(pixels)[:3], hair])
    if (scale := zoom * SWATCH_SPREAD / spread) < 0.92:
        rgba, centre = cv2.resize(rgba, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), centre * scale
    canvas = _placed(np.asarray(rgba), centre, angle)
    canvas[..., 3] = cv2.erode((canvas[..., 3] > 127) * np.uint8(255), np.ones((2 * RIM + 1,) * 2))
    return canvas


def _photo(pixels: Pixels, random: np.random.Generator) -> Pixels:
    zoom, angle = math.exp(random.uniform(-0.25, 0.3)), random.uniform(-35, 35) * (random.random() < 0.4)
    gains = np.exp(random.normal(0, 0.4 if random.random() < DYED else 0.03, 3) + random.uniform(-0.2, 0.2))
    levels = np.arange(256)[:, None]
    curves = np.hstack([255 * (levels / 255) ** random.uniform(0.85, 1.15) * gains + 0.5, levels]).clip(0, 255)
    return _flipped(np.asarray(cv2.LUT(canvas_of(pixels, zoom, angle), curves.astype(np.uint8)[None])), random)


def _frame(pixels: Pixels, random: np.random.Generator) -> Pixels:
    return _flipped(_placed(np.asarray(pixels), _extent(_hair(pixels))[0] + random.uniform(-8, 8, 2), 0), random)


def _corner(canvas: Pixels, side: int, random: np.random.Generator) -> NDArray[np.int64]:
    hair = cv2.blur(canvas[::8, ::8, 3].astype(np.float32), (side // 8,) * 2, borderType=cv2.BORDER_CONSTANT)
    odds = hair.astype(float).ravel() ** 3 + 1e-9
    middle = 8 * np.array(divmod(random.choice(len(odds), p=odds / odds.sum()), len(hair))) + random.integers(8, size=2)
    return (middle - side // 2).clip(0, CANVAS - side - MOST_SHIFT)
