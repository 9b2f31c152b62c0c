"""What a beard must stay out of: the skin, and the clothes on the chest."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hairlight.core.grids import ramp

from ..head.clothes import COLLARS, over_neckline
from ..head.heads import Head

COARSE_CELL, FINE_CELL = 0.006, 0.0015
CLOTHES = 0.009
COLLAR_MARGIN = 0.016


def over_collar(standard: NDArray) -> NDArray:
    """How far points of the standard man are over the highest of the necklines."""
    return np.min([over_neckline(standard, neckline) for neckline in COLLARS], axis=0)


class _Planes:
    """For each cell of a grid, the tangent plane of the nearest vertex, found when it is first asked for."""

    def __init__(self, tree: KDTree, planes: NDArray, low: NDArray, high: NDArray, cell: float) -> None:
        self._tree, self._cell, self._low = tree, cell, low.astype(np.float32)
        self._shape = tuple(np.ceil((high - low) / cell).astype(int))
        self._planes = planes
        # 0 is for not yet known, so the pages that no hair touches take no memory.
        self._owners = np.zeros(np.prod(self._shape), np.int32)
        self._touches_skin = np.zeros(len(self._owners), bool)

    def measure(self, points: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """Heights, normals, and whether the skin may pass through each point's cell."""
        x, y, z = (
            ((points[:, axis] - self._low[axis]) / self._cell).astype(np.int32).clip(0, size - 1)
            for axis, size in enumerate(self._shape)
        )
        cells = (x * self._shape[1] + y) * self._shape[2] + z
        owners = self._owners.take(cells)
        if not owners.all():
            new = np.unique(cells[owners == 0])
            centres = (np.column_stack(np.unravel_index(new, self._shape)) + 0.5) * self._cell + self._low
            distances, nearest = self._tree.query(centres)
            self._owners[new], self._touches_skin[new] = nearest + 1, distances < self._cell
            owners = self._owners.take(cells)
        planes = self._planes.take(owners - 1, axis=0)
        heights = np.einsum("ij,ij->i", points, planes[:, :3]) + planes[:, 3]
        return heights, planes[:, :3], self._touches_skin.take(cells)


class Obstacles:
    def __init__(self, head: Head) -> None:
        # Closed lips may sink into each other, so only their fronts are trusted.
        is_hidden = head.in_mouth | ((head.lips > 0.3) & (head.normals[:, 1] > -0.5))
        outer = np.flatnonzero(~is_hidden & (head.standard[:, 1] < 0.13) & (head.standard[:, 2] < 0.04))
        vertices, normals, standard = head.vertices[outer], head.normals[outer], head.standard[outer]
        clothes = CLOTHES * ramp(over_collar(standard), COLLAR_MARGIN, 0.002)
        planes = np.column_stack([normals, -np.einsum("ij,ij->i", vertices, normals) - clothes]).astype(np.float32)
        low, high = vertices.min(axis=0) - [0, 0.06, 0], vertices.max(axis=0)

        def grid(cell: float, kept: NDArray | slice) -> _Planes:
            tree = KDTree(vertices[kept], leafsize=24, balanced_tree=False, compact_nodes=False)
            return _Planes(tree, planes[kept], low, high, cell)

        # One vertex to a few millimetres is enough for the coarse grid, and far quicker to search from afar.
        sparse = np.unique(np.floor(vertices / 0.004) @ [1, 1e3, 1e6], return_index=True)[1]
        self._coarse, self._fine = grid(COARSE_CELL, sparse), grid(FINE_CELL, slice(None))

    def roughly(self, points: NDArray) -> tuple[NDArray, NDArray]:
        """The height of (N, 3) points over the nearest obstacle, negative inside it, and its normal."""
        return self._coarse.measure(points)[:2]

    def exactly(self, points: NDArray) -> tuple[NDArray, NDArray]:
        """The same, to a tenth of a millimetre where it is close."""
        heights, normals, touches_skin = self._coarse.measure(points)
        near = np.flatnonzero(touches_skin | (heights < 0.0035))
        heights[near], normals[near], _ = self._fine.measure(points.take(near, axis=0))
        return heights, normals


@lru_cache(maxsize=2)
def obstacles_of(head: Head) -> Obstacles:
    return Obstacles(head)
