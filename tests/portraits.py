"""Drawn portraits, whose hair is known to the pixel."""

import numpy as np

from hairlight.photos import Photo


def portrait(side=320, slope=0.0):
    """An arch of brown strands on a pale wall, and its mask. `slope` brightens the hair toward the right."""
    y, x = (np.indices((side, side)) + 0.5) / side - 0.5
    radius = np.hypot(x, np.minimum(y, 0))
    hair = (radius < 0.36) & (radius > 0.14) & (y < 0.36)
    strands = np.interp(radius * side, np.arange(side), np.random.default_rng(0).normal(0, 0.2, side))
    shading = np.exp(strands + 0.2 * np.sin(70 * radius + 6 * y) + 1.5 * slope * x)
    rgb = np.where(hair[..., None], shading[..., None] * (95, 62, 40), (190, 205, 215))
    return Photo(rgb.clip(0, 255).astype(np.uint8), None, "portrait.png"), hair
