"""Cloth as a tile with its color in RGB and its height in alpha."""

import numpy as np
from numpy.typing import NDArray

from ..geometry import ramp
from .clothes import Clothes
from .patterns import clouds

TILE, PIXELS = 0.24, 256  # it repeats after this many metres
RELIEF = 0.008  # metres, from an alpha of 0 to one of 1


def weave(clothes: Clothes, seed: int) -> NDArray:
    """The color is a tint, where a half leaves the clothes' own."""
    rng, shape = np.random.default_rng(seed), (PIXELS, PIXELS)
    across, up = np.meshgrid(*[np.linspace(0, 2 * np.pi, PIXELS, endpoint=False)] * 2)
    shade = 1 + 0.06 * clouds(rng, shape, 0.5)
    height = 0.13 * clouds(rng, shape, (26, 7)) + 0.025 * clouds(rng, shape, (9, 3))
    count = rng.integers(7, 15)
    match clothes.fabric:
        case "heather":
            shade += 0.17 * clouds(rng, shape, (0.4, 1.5))
        case "knit":
            ribs = np.sin(56 * across)
            shade, height = shade + 0.22 * ribs + 0.1 * clouds(rng, shape, 0.8), 0.7 * height + 0.02 * ribs
        case "striped":
            shade *= 0.25 + 1.05 * ramp(np.sin(count * up), -0.6, -0.3)
        case "checked":
            shade *= 0.25 + 0.55 * sum(ramp(np.sin(count * way), -0.2, 0.2) for way in (across, up))
    return np.dstack([shade / 2] * 3 + [0.5 + height]).clip(0, 1).astype(np.float32)
