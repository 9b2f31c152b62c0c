"""Pictures of what is behind and around a sitter, as linear RGB with the bottom row first."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.signal import fftconvolve

from ..head.patterns import clouds
from .staging import FACINGS, Staging, heading

SIZE = 192
LUMA = np.array([0.2126, 0.7152, 0.0722])
ACROSS, UP = np.meshgrid(*[np.linspace(-1, 1, SIZE)] * 2)


def painted_backdrop(staging: Staging) -> NDArray:
    """Paper with a pool of light on it, a mottled canvas, or far lights out of focus."""
    rng = np.random.default_rng(staging.seed)
    x, y = rng.uniform(-0.7, 0.7, 2)
    shade = 1 + rng.uniform(0.25, 0.7) * (np.exp(-((ACROSS - x) ** 2) - (UP - y) ** 2) - 0.8)
    picture = shade[..., None] * staging.background_color
    if staging.background == "canvas":
        picture *= np.exp(sum(size / 120 * clouds(rng, (SIZE, SIZE), size) for size in (3, 8, 20)))[..., None]
    if staging.background == "bokeh":
        hues = np.stack([clouds(rng, (SIZE, SIZE), 22) for _ in range(2)], axis=2) @ [[0.7] * 3, [0.25, 0.05, -0.3]]
        glints = (rng.random((SIZE, SIZE)) < 0.0005 * np.exp(hues[..., 0])) * rng.exponential(45, (SIZE, SIZE))
        picture = _defocus(0.6 * picture * np.exp(hues) + glints[..., None] * [1, 0.75, 0.45], rng.uniform(6, 11))
    return _compress(picture)


def view_of(panorama: NDArray, staging: Staging) -> NDArray:
    """A part of a panorama, as a wide-open lens shows it behind a face."""
    rng = np.random.default_rng(staging.seed)
    height, width, _ = panorama.shape
    reach = np.interp(staging.lens, (40, 135), (0.5, 0.3))
    rise = np.arctan2(reach * (UP + 0.25), np.hypot(1, reach * ACROSS))
    around = np.arctan(reach * ACROSS) - np.radians(staging.rotation) - np.pi / 2
    where = [(0.5 + rise / np.pi) * height, (0.5 + around / (2 * np.pi)) * width]
    view = np.stack([map_coordinates(panorama[..., c], where, order=1, mode="grid-wrap") for c in range(3)], axis=2)
    view *= rng.uniform(0.16, 0.32) / (np.exp(np.log(view @ LUMA + 1e-3).mean()))
    return _compress(_defocus(np.minimum(view, 6), rng.uniform(2.5, 6.5)))


def soft_sky(panorama: NDArray, rotation: float) -> NDArray:
    """A panorama's light without its sun and most of its color cast, as strong on a face as a white sky of 1."""
    sky = shrink(np.minimum(panorama, np.percentile(panorama, 97)), 16)
    sky = gaussian_filter(sky, (1, 1, 0), mode=("nearest", "wrap", "nearest"))
    sky /= np.average(sky.mean(axis=1), axis=0, weights=np.cos(_rises(len(sky))))
    return 0.35 + 0.65 * sky / strongest_light(sky, rotation)


def shrink(panorama: NDArray, height: int) -> NDArray:
    """The means over a grid of that height and twice that width."""
    for axis, cells in enumerate((height, 2 * height)):
        starts = np.linspace(0, panorama.shape[axis], cells, endpoint=False).astype(int)
        sizes = np.diff(starts, append=panorama.shape[axis]).clip(1)
        panorama = np.add.reduceat(panorama, starts, axis) / np.expand_dims(sizes, (1 - axis, 2))
    return panorama


def strongest_light(sky: NDArray, rotation: float) -> float:
    """What the best-lit white surface in the picture shows under a small panorama, turned by these degrees."""
    height, width, _ = sky.shape
    rises = _rises(height)[:, None]
    toward = heading(270 - (np.arange(width) + 0.5) * 360 / width - rotation, np.degrees(rises))
    light = np.moveaxis(sky, 2, 0) * np.cos(rises) * 2 * np.pi / (height * width)
    red, green, blue = np.tensordot(light, (toward @ FACINGS.T).clip(0), 2).max(axis=1)
    return float(max(red, green, 0.75 * blue))  # skin reflects less blue


def _rises(height: int) -> NDArray:
    return ((np.arange(height) + 0.5) / height - 0.5) * np.pi


def _defocus(picture: NDArray, radius: float) -> NDArray:
    reach = int(radius) + 1
    disc = np.clip(radius + 0.5 - np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]), 0, 1)
    padded = np.pad(picture, [(reach, reach), (reach, reach), (0, 0)], "reflect")
    return fftconvolve(padded, disc[..., None] / disc.sum(), "valid", axes=(0, 1)).clip(0)


def _compress(picture: NDArray) -> NDArray:
    """A camera's shoulder, which the Standard view transform lacks."""
    return 0.92 * np.tanh(picture / 0.92)
