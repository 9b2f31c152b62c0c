"""Hair and meshes that upload themselves to the GPU when first drawn, and only then."""

import math
from dataclasses import dataclass
from functools import cached_property

import gpu
import numpy as np

from ..core.strands import Floats, Ints, Strands, bounds_of
from ..core.view import corners
from . import shaders
from .topology import Topology, same

MOST_STEPS, MOST_STRIDE = 16, 8
BATCH = 16384
KEPT_COARSE = 4  # coarse copies of a mesh
FEW_TRIANGLES = 4000  # a mesh with no more is not worth coarsening


@dataclass(frozen=True)
class Detail:
    most_points: float  # of a groom; beyond them, a share of its strands stands in for all
    least_width: float  # in samples
    tolerance: float  # how far a ribbon may stray from its curve, in samples
    samples: int = 3  # across a pixel
    is_rough: bool = False  # within the tolerance, points are skipped and meshes coarsened; few samples are lit


class Hair:
    """Drawable strands. `previous`, the same hair before an edit, spares rebuilding what is unchanged."""

    def __init__(self, strands: Strands, previous: "Hair | None" = None) -> None:
        self.strands = strands
        self.topology: Topology = (
            previous.topology if previous and previous.topology.fits(strands) else Topology(strands)
        )
        self.sample = strands.select(self.topology.order[:400])
        self.corners = corners(strands.bounds)
        bends = np.linalg.norm(np.diff(self.sample.points, 2, axis=0), axis=1)
        strand_of = np.repeat(np.arange(len(self.sample)), self.sample.counts)
        bends = bends[strand_of[2:] == strand_of[:-2]]
        # How far the curve strays from a straight segment.
        self.bulge = float(np.quantile(bends, 0.9)) / 8 if len(bends) else 0.0

    def equals(self, strands: Strands) -> bool:
        pairs = ((getattr(self.strands, name), getattr(strands, name)) for name in ("points", "radii", "dyes"))
        return self.topology.fits(strands) and all(same(*pair) for pair in pairs)

    @cached_property
    def points(self) -> gpu.types.GPUTexture:
        strands = self.strands.with_radii()
        assert strands.radii is not None
        rows = shaders.rows(len(strands.points))
        # A point is copied as one item, in batches that stay in the cache.
        places = rows.view([("point", "V12"), ("radius", np.float32)])[: len(strands.points), 0]
        points = np.ascontiguousarray(strands.points, np.float32).view("V12")[:, 0]
        for first in range(0, len(points), BATCH):
            batch = slice(first, first + BATCH)
            places["point"][batch], places["radius"][batch] = points[batch], np.fmax(strands.radii[batch], 1e-20)
        rows[self.topology.starts + strands.counts - 1, 3] *= -1
        return shaders.list_texture(rows)

    @cached_property
    def dyes(self) -> gpu.types.GPUTexture:
        dyes = np.zeros((1, 4), np.float32) if self.strands.dyes is None else self.strands.dyes
        rows = shaders.rows(len(dyes))
        rows[: len(dyes)] = dyes
        return shaders.list_texture(rows, "RGBA16F")

    def cut(self, samples_per_unit: float, detail: Detail) -> tuple[int, int]:
        """Into how many pieces to cut a segment, and how many segments to join, to stay near enough the curve."""
        pieces = max(math.sqrt(self.bulge * samples_per_unit / detail.tolerance), 1 / MOST_STRIDE)
        return min(math.ceil(pieces), MOST_STEPS), max(int(1 / pieces), 1) if detail.is_rough else 1


class Solid:
    """A mesh that hides and shadows hair."""

    def __init__(self, vertices: Floats, triangles: Ints) -> None:
        self.vertices, self.triangles = vertices, triangles
        self.corners = corners(bounds_of(vertices))
        self._size = float(np.ptp(self.corners, axis=0).max())
        self._coarse: dict[int, Solid | None] = {}

    def equals(self, vertices: Floats, triangles: Ints) -> bool:
        return same(self.vertices, vertices) and same(self.triangles, triangles)

    @cached_property
    def batch(self) -> gpu.types.GPUBatch:
        triangles = gpu.types.GPUIndexBuf(type="TRIS", seq=self.triangles)
        return gpu.types.GPUBatch(type="TRIS", buf=shaders.vertex_buffer("position", self.vertices), elem=triangles)

    def coarse(self, cell: float) -> "Solid | None":
        """With one vertex for all in each cell of a grid, whose spacing is about `cell`; None if no face is left."""
        if len(self.triangles) <= FEW_TRIANGLES or not self._size / 2**19 < cell < math.inf:
            return self
        level = round(math.log2(cell))
        self._coarse[level] = self._coarse.pop(level) if level in self._coarse else self._clustered(2.0**level)
        if len(self._coarse) > KEPT_COARSE:
            del self._coarse[next(iter(self._coarse))]
        return self._coarse[level]

    def _clustered(self, cell: float) -> "Solid | None":
        cells = ((self.vertices - self.corners[0]) / cell).astype(np.int64) @ (1, 2**20, 2**40)
        _, cluster, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        means = np.column_stack([np.bincount(cluster, axis) / sizes for axis in self.vertices.T])
        triangles = cluster.astype(np.int32)[self.triangles]
        a, b, c = triangles.T
        kept = triangles[(a != b) & (b != c) & (c != a)]
        return Solid(means.astype(np.float32), kept) if len(kept) else None
