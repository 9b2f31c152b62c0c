"""Searches for the fiber that shows a wanted color on screen."""

from collections.abc import Callable

import numpy as np

from ..core.color import to_linear
from ..core.view import Matrix
from .hair_material import GAMMA, Fiber

Measure = Callable[[Fiber], Matrix]  # the mean sRGB color of hair made of that fiber

# The search is over three gamma-encoded levels. Below DARKEST little but the white reflection is left, so that is cut.
DARKEST, SHEEN_FALLOFF = 0.12, 0.3
LEVELS = -0.6, 6.0
MOST_RENDERS, TOLERANCE, LONGEST_STEP = 10, 0.005, 1.2
GRAYS = (0.02, 0.25, 0.5, 0.75, 0.95, 1.5, 2.5, 5.0)


def fiber_at(levels: Matrix) -> Fiber:
    lack = max(DARKEST - levels.min(), 0)
    return Fiber((levels + lack) ** GAMMA, float(np.exp(-lack / SHEEN_FALLOFF)))


def fit_fiber(measure: Measure, target: Matrix) -> tuple[Fiber, Matrix]:
    """The best fiber and its color, by Broyden's method: view transforms such as AgX mix the channels."""
    levels, slopes = 2.4 * target - 0.25, 0.35 * np.eye(3)
    shown = measure(fiber_at(levels))
    tried = [(levels, shown)]
    while len(tried) < MOST_RENDERS and np.abs(shown - target).max() > TOLERANCE:
        step = np.linalg.lstsq(slopes, target - shown, rcond=None)[0]
        step = (levels + step / max(np.abs(step).max() / LONGEST_STEP, 1)).clip(*LEVELS) - levels
        if np.abs(step).max() < 1e-3:
            break
        levels, before = levels + step, shown
        shown = measure(fiber_at(levels))
        slopes += np.outer(shown - before - slopes @ step, step) / (step @ step)
        tried.append((levels, shown))
    levels, shown = min(tried, key=lambda trial: float(np.linalg.norm(trial[1] - target)))
    return fiber_at(levels), shown


def dye_curves(measure: Measure, fiber: Fiber, target: Matrix) -> list[Matrix]:
    """See Dyeing. They are measured on gray fibers, and bent to take `target` to `fiber`."""
    grays = np.array(GRAYS) ** GAMMA
    shown = to_linear(np.array([measure(Fiber(np.full(3, gray), fiber.sheen)) for gray in grays]))
    curves = []
    for channel, pinned in enumerate(np.c_[to_linear(target), fiber.color]):
        pairs = np.c_[shown[:, channel], grays]
        agrees = (pairs < 0.8 * pinned).all(axis=1) | (pairs > 1.2 * pinned).all(axis=1)
        pairs = np.vstack([pairs[agrees], pinned, (0, 0)])
        curves.append(pairs[np.unique(pairs[:, 0], return_index=True)[1]])
    return curves
