"""Values on a grid of cells. A cell's result never depends on where the grid is cut, to the last bit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .strands import Floats


def sample(grid: NDArray[Any], points: NDArray[Any], origin: tuple[int, int] = (0, 0)) -> Floats:
    """Bilinear values at (..., 2) points, in cells, of a grid whose first cell is `origin`. Its rim goes on."""
    height, width = grid.shape[:2]
    flat = grid.reshape(height * width, *grid.shape[2:])
    x, y = points[..., 0] - 0.5, points[..., 1] - 0.5
    left, top = np.floor(x), np.floor(y)
    across, down = (part.astype(np.float32).reshape(x.shape + (1,) * (grid.ndim - 2)) for part in (x - left, y - top))
    column, row = left.astype(np.intp) - origin[0], top.astype(np.intp) - origin[1]
    columns = [np.clip(column + offset, 0, width - 1) for offset in (0, 1)]
    upper, lower = (
        flat.take(start + columns[0], 0) * (1 - across) + flat.take(start + columns[1], 0) * across
        for start in (np.clip(row + offset, 0, height - 1) * width for offset in (0, 1))
    )
    return upper * (1 - down) + lower * down


def spread(grid: Floats, reach: int) -> Floats:
    """A weighted mean over the cells within `reach` on each axis, with zeros beyond the rim."""
    weights = np.cos(np.arange(-reach, reach + 1) * np.pi / (2 * reach + 2)) ** 2 / (reach + 1)
    for _ in range(2):
        padded = np.zeros((len(grid) + 2 * reach, *grid.shape[1:]), np.float32)
        padded[reach:-reach] = grid
        total = np.zeros(grid.shape, np.float32)
        for offset, weight in enumerate(weights.astype(np.float32)):
            total += weight * padded[offset : offset + len(grid)]
        grid = total.swapaxes(0, 1)
    return np.ascontiguousarray(grid)


def unit(vectors: NDArray[Any]) -> Floats:
    return (vectors / np.maximum(np.hypot(vectors[..., :1], vectors[..., 1:]), 1e-12)).astype(np.float32)


def doubled(directions: Floats) -> Floats:
    """Unit vectors at twice their angle, where a direction and its opposite agree and so can be averaged."""
    x, y = directions[..., 0], directions[..., 1]
    return np.stack([x * x - y * y, 2 * x * y], -1)


def halved(axes: Floats, toward: Floats) -> Floats:
    """Undoes `doubled`: of the two unit vectors, the one nearer to `toward`."""
    cosine = unit(axes)[..., 0].clip(-1, 1)
    directions = np.stack([np.sqrt((1 + cosine) / 2), np.copysign(np.sqrt((1 - cosine) / 2), axes[..., 1])], -1)
    return aligned(directions, toward)


def aligned(directions: Floats, toward: Floats) -> Floats:
    agreement = directions[..., :1] * toward[..., :1] + directions[..., 1:] * toward[..., 1:]
    return np.where(agreement < 0, -directions, directions)


def ramp(values: Any, start: Any, end: Any) -> NDArray[Any]:
    """Smoothly from 0 at `start` to 1 at `end`, which may be the lower of the two."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)
