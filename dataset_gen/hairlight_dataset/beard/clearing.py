"""Lift finished curves out of the skin and the clothes."""

import numpy as np
from numpy.typing import NDArray

from ..geometry import lengths
from .obstacles import Obstacles

CLEARANCE = 0.0004
LEAST_SLOPE = 0.2  # at which a hair leaves the skin
ROUNDS = 4
LONG_SEGMENT = 0.003  # such a one is checked at three places, a shorter one at its middle


def keep_outside(obstacles: Obstacles, curves: NDArray, root_normals: NDArray) -> NDArray:
    """Moves (S, N, 3) curves, but for their roots. Gives how many points of each are then clear."""
    unsettled = np.arange(len(curves))
    for _ in range(ROUNDS):
        moved = curves[unsettled]
        is_moved = _lift(obstacles, moved, root_normals[unsettled]).any(axis=1)
        curves[unsettled] = moved
        unsettled = unsettled[is_moved]
    # In a fold, the way out of one wall can lead into another: those hairs end before it.
    stuck = _lift(obstacles, curves[unsettled], root_normals[unsettled])
    clear = np.full(len(curves), curves.shape[1])
    clear[unsettled] = np.where(stuck.any(axis=1), stuck.argmax(axis=1), curves.shape[1])
    return clear


def _lift(obstacles: Obstacles, curves: NDArray, root_normals: NDArray) -> NDArray:
    """Lifts the points that are too low, then the ends of the segments that are. Says which points moved much."""
    count, size, _ = curves.shape
    first = curves[:, 1] - curves[:, 0]
    rise = np.maximum(LEAST_SLOPE * lengths(first) - _dot(first, root_normals), 0)
    curves[:, 1] += root_normals * rise[:, None]

    points = curves.reshape(-1, 3)
    is_free = np.tile(np.arange(size) > 0, count)
    heights, normals = obstacles.exactly(points)
    wanted = np.minimum(LEAST_SLOPE * lengths(curves - curves[:, :1]).ravel(), CLEARANCE)
    lifts = np.maximum(wanted - heights, 0) * is_free
    low = np.flatnonzero(lifts)
    points[low] += normals[low] * lifts[low, None]
    is_moved = lifts > wanted / 2

    spans = lengths(points[1:] - points[:-1])
    risky = np.flatnonzero((heights[:-1] + heights[1:] < spans + 2 * CLEARANCE) & is_free[1:])
    long = risky[spans[risky] > LONG_SEGMENT]
    for t, starts in ((0.5, risky), (0.22, long), (0.78, long)):
        ends = starts + 1
        neighbors = (starts - is_free[starts], starts, ends, ends + is_free.take(ends + 1, mode="wrap"))
        before, start, end, after = (points.take(index, axis=0) for index in neighbors)
        # Renderers draw either the straight segment or a Catmull-Rom spline, which bulges from it by this much.
        bulge = t * (1 - t) / 2 * ((1 - t) * (2 * start - before - end) + t * (2 * end - start - after))
        heights, normals = obstacles.exactly(start + t * (end - start))
        margins = (1 - t) * wanted[starts] + t * wanted[ends]
        lifts = margins - heights - np.minimum(_dot(bulge, normals), 0)
        low = np.flatnonzero(lifts > 0)
        starts, shifts = starts[low], normals[low] * lifts[low, None]
        points[starts] += shifts * is_free[starts, None]
        points[starts + 1] += shifts / np.where(is_free[starts, None], 1, t)
        is_moved[starts + 1] |= lifts[low] > margins[low] / 2
    return is_moved.reshape(count, size)


def _dot(first: NDArray, second: NDArray) -> NDArray:
    return np.einsum("ij,ij->i", first, second)
