"""A user's mesh as evenly spread points, so that nothing depends on how it was cut into triangles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ...geometry import lengths, unit


@dataclass(frozen=True, eq=False)
class Surface:
    """In random order, so the first points are a coarser spread. Normals may point in or out, as files have both."""

    points: NDArray  # (N, 3)
    normals: NDArray  # (N, 3)
    area: float

    @property
    def spacing(self) -> float:
        return float(np.sqrt(self.area / len(self.points)))

    def thinned(self, spacing: float) -> "Surface":
        count = int(self.area / spacing**2) + 1
        return Surface(self.points[:count], self.normals[:count], self.area)

    @cached_property
    def tree(self) -> KDTree:
        return quick_tree(self.points)


def quick_tree(points: NDArray) -> KDTree:
    return KDTree(points, balanced_tree=False, compact_nodes=False)


def sample_surface(vertices: NDArray, triangles: NDArray, count: int) -> Surface:
    rng = np.random.default_rng(0)
    a, b, c = vertices[triangles.T]
    normals = np.cross(b - a, c - a)
    totals = np.cumsum(lengths(normals)) / 2
    chosen = rng.permutation(np.searchsorted(totals, (np.arange(count) + 0.5) / count * totals[-1]))
    points = np.einsum("ij,ijk->ik", rng.dirichlet(np.ones(3), count), vertices[triangles[chosen]])
    return Surface(points, unit(normals[chosen]), float(totals[-1]))


def dots(first: NDArray, second: NDArray) -> NDArray:
    return np.einsum("...i,...i->...", first, second)
