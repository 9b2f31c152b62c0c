"""Bézier and NURBS curves as points that lie on them. A row is x, y and z, then any other values of a point."""

from functools import lru_cache

import numpy as np

from ..core.strands import Floats

# Enough for the smooth curve through the samples to follow the spline.
SAMPLES_PER_SPAN = 4


def sample_bezier(points: Floats, left: Floats, right: Floats) -> Floats:
    """`points` is (S, N, row); the handles are (S, N, 3)."""
    t = np.linspace(0, 1, SAMPLES_PER_SPAN, endpoint=False, dtype=np.float32)[:, None]
    a, d = points[:, :-1, None], points[:, 1:, None]
    spans = (1 - t) * a + t * d
    handles = 3 * t * (1 - t) * ((1 - t) * right[:, :-1, None] + t * left[:, 1:, None])
    spans[..., :3] = (1 - t) ** 3 * a[..., :3] + handles + t**3 * d[..., :3]
    return np.concatenate([spans.reshape(len(points), -1, points.shape[2]), points[:, -1:]], axis=1)


def sample_nurbs(points: Floats, weights: Floats, order: int, reaches_ends: bool) -> Floats:
    """`points` is (S, N, row) and `weights` (S, N, 1)."""
    basis = _basis(points.shape[1], max(2, min(order, points.shape[1])), reaches_ends)
    return (basis @ (points * weights)) / np.maximum(basis @ weights, 1e-12)


@lru_cache(256)
def _basis(count: int, order: int, reaches_ends: bool) -> Floats:
    """Cox and de Boor's recursion over evenly spaced knots."""
    knots = np.arange(count + order, dtype=float)
    if reaches_ends:
        knots = knots.clip(order - 1, count)
    t = np.linspace(order - 1, count - 1e-9, (count - order + 1) * SAMPLES_PER_SPAN + 1)[:, None]
    basis = ((knots[:-1] <= t) & (t < knots[1:])).astype(float)
    for degree in range(1, order):
        rise = (t - knots[:-degree]) / np.maximum(knots[degree:] - knots[:-degree], 1)
        basis = (rise * basis)[:, :-1] + ((1 - rise) * basis)[:, 1:]
    return basis.astype(np.float32)
