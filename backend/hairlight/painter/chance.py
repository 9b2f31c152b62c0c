"""Random numbers that belong to places, so that an edit leaves the hair elsewhere as it was."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.grids import sample
from ..core.strands import Floats
from ..core.view import Box
from .windows import between

SIDE = 128
DRAWS = 12


def scrambled(*keys: Any) -> NDArray[np.uint32]:
    """A hash of whole numbers, or of arrays of them."""
    state = np.zeros(1, np.uint32)
    for key in keys:
        state = (state + np.asarray(key).astype(np.uint32) + np.uint32(0x9E3779B9)) * np.uint32(0x7FEB352D)
        state = (state ^ (state >> 15)) * np.uint32(0x846CA68B)
        state = state ^ (state >> np.uint32(16))
    return state


@cache
def _table() -> Floats:
    bits = scrambled(np.arange(DRAWS)[:, None], np.arange(SIDE * SIDE))
    return (bits >> 8).astype(np.float32) / np.float32(2**24)


def uniform(keys: NDArray[np.uint32], count: int = DRAWS) -> Floats:
    """`count` numbers in 0..1 for each hash, along a new first axis."""
    return _table()[:count].take(keys % (SIDE * SIDE), 1)


def bell(values: Floats) -> Floats:
    """Uniform numbers made nearly normal, with a deviation of 1 and none beyond 2.6."""
    centered = 2 * values - 1
    square = centered * centered
    return centered * (1.3 + 1.25 * square * square * square)


def lattice_keys(box: Box, seed: int, purpose: int) -> NDArray[np.uint32]:
    rows, columns = np.arange(box.top, box.top + box.height), np.arange(box.left, box.left + box.width)
    return scrambled(seed, purpose, rows[:, None], columns)


def clouds(points: Floats, seed: int, purpose: int) -> Floats:
    """Smooth noise at (N, 2) points, whose blobs are one unit across and deviate by about 0.7."""
    left, top = (int(axis.min()) - 2 for axis in points.T)
    right, bottom = (int(axis.max()) + 2 for axis in points.T)
    knots = between(left, top, right, bottom)
    return sample(bell(uniform(lattice_keys(knots, seed, purpose), 1)[0]), points, (left, top))
