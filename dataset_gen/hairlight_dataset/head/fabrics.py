"""Cloth as a tile with its color in RGB and its height in alpha."""

import numpy as np
from numpy.typing import NDArray

from hairlight.core.grids import ramp

from .clothes import Garment
from .patterns import clouds

TILE, PIXELS = 0.24, 256  # it repeats after this many metres
RELIEF = 0.008  # metres, from an alpha of 0 to one of 1


def weave(garment: Garment, seed: int) -> NDArray:
    """The color is a tint, where a half leaves the garment's own."""
    rng, shape = np.random.default_rng(seed), (PIXELS, PIXELS)
    across, up = np.meshgrid(*[np.linspace(0, 2 * np.pi, PIXELS, endpoint=False)] * 2)
    shade = 1 + 0.06 * clouds(rng, shape, 0.5)
    height = 0.3 - 0.25 * np.hypot(0.25, clouds(rng, shape, (34, 9))) + 0.02 * clouds(rng, shape, (9, 3))
    count = rng.integers(7, 15)
    match garment.fabric:
        case "heather":
            shade += 0.12 * clouds(rng, shape, (0.3, 0.9))
        case "knit":
            ribs = np.sin(40 * across)
            shade, height = shade + 0.22 * ribs + 0.1 * clouds(rng, shape, 0.8), 0.7 * height + 0.02 * ribs
        case "striped":
            shade *= 0.25 + 1.05 * ramp(np.sin(count * up), -0.6, -0.3)
        case "checked":
            shade *= 0.25 + 0.55 * sum(ramp(np.sin(count * way), -0.2, 0.2) for way in (across, up))
    return np.dstack([shade / 2] * 3 + [0.5 + height]).clip(0, 1).astype(np.float32)
