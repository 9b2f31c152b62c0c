"""What a face does to the hair on it. Places are as `Anchor.upright` gives them."""

import numpy as np

from ..core.grids import ramp
from ..core.strands import Floats
from .habit import Habit


def onset(x: Floats, y: Floats, down: Floats, habit: Habit) -> Floats:
    """Over how many millimeters hair sets in, on the side where it is rooted.

    That is a cheek only if the hair runs `down` the face. Otherwise it is the jaw, whose outline must not show through.
    """
    if habit.is_scalp:
        return np.full_like(x, 7)
    around_lips = np.maximum(_blob(x, y + 0.08, 0.24, 0.1), _blob(x, y - 0.12, 0.09, 0.1))
    return (around_lips * np.float32(-14) + np.float32(20)) * (0.1 + 0.9 * ramp(down, 0.1, 0.75))


def fullest(x: Floats, y: Floats, border: Floats, habit: Habit) -> Floats:
    """Hair ends more softly on the face than in silhouette, and a beard is thin beside the lip and under the nose.

    `border` rises from 0 to 1 across the mask's edge.
    """
    if habit.is_scalp:
        return np.asarray(1 - 0.9 * ramp(border, 1.02, 0.4) * _blob(x, y + 0.65, 0.62, 0.6), np.float32)
    cheeks = ramp(np.hypot(x / 0.46, (y + 0.15) / 0.44), 1.05, 0.8) * ramp(
        np.hypot(x / 0.3, (y + 0.02) / 0.13), 0.8, 1.2
    )
    bare = 0.62 * _blob(np.abs(x) - 0.115, y - 0.1, 0.065, 0.055) + 0.3 * _blob(x, y + 0.09, 0.02, 0.06)
    return 1 - np.maximum(bare, 0.8 * cheeks * ramp(border, 1.0, 0.35))


def hollows(x: Floats, y: Floats, habit: Habit) -> Floats:
    """The log of the shade that hair lies in: behind the neck, or under the lower lip and past the chin."""
    if habit.is_scalp:
        neck = ramp(np.abs(x), 0.66, 0.36) * ramp(y, -0.85, -0.2) * ramp(y, 0.9, 0.4)
        return (neck + 0.3 * ramp(np.abs(x), 0.3, 0.7) * ramp(y, -1.3, -0.7) - 0.13) * habit.bulk
    shade = 0.5 * _blob(x, y - 0.085, 0.27, 0.075) + 0.3 * ramp(y, 0.28, 0.75) + 0.25 * ramp(np.abs(x), 0.2, 0.55)
    return (shade - 0.2 * _blob(x, y + 0.075, 0.22, 0.05) - 0.12 * _blob(x, y - 0.26, 0.25, 0.12)) * habit.bulk


def skull(x: Floats, y: Floats, habit: Habit) -> Floats:
    """(N, 2): the way that the head faces under the hair."""
    if habit.is_scalp:
        return np.stack([x * 0.9, np.minimum(y + 0.8, 0.1) * 1.5], 1).clip(-0.8, 0.8)
    return np.stack([x * 0.5, (y - 0.25).clip(-0.1, 0.15)], 1).clip(-0.3, 0.3)


def _blob(x: Floats, y: Floats, width: float, height: float) -> Floats:
    return ramp(np.hypot(x / width, y / height), 1.5, 0.3)
