"""Hair as flat arrays, in the layout of Blender's Curves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]

MAX_POINTS = 50_000_000
# Ribbons of the default radius, laid side by side, cover the groom's bounding box this many times.
FULL_LAYERS = 2.0
BLOCK = 256


@dataclass(frozen=True, eq=False)
class Strands:
    """Strands from root to tip, one after another. A smooth curve passes through each strand's points."""

    points: Floats  # (P, 3)
    counts: Ints  # (S,) points in each strand
    radii: Floats | None = None  # (P,)
    ids: Ints | None = None  # (S,) what each strand is known by from frame to frame, if not by its index
    dyes: Floats | None = None  # (P, 4) sRGB, premultiplied by how strongly it replaces the look's color

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def starts(self) -> Ints:
        """The index of each strand's root."""
        return (np.cumsum(self.counts) - self.counts).astype(np.int32)

    @property
    def bounds(self) -> Floats:
        """(2, 3): the lowest and the highest corner."""
        return bounds_of(self.points)

    def select(self, indices: NDArray[np.integer]) -> "Strands":
        """The strands at `indices`, in that order."""
        counts = self.counts[indices]
        shift = self.starts[indices] - (np.cumsum(counts) - counts)
        kept = np.repeat(shift, counts) + np.arange(counts.sum())
        radii = None if self.radii is None else self.radii[kept]
        ids = indices.astype(np.int32) if self.ids is None else self.ids[indices]
        dyes = None if self.dyes is None else self.dyes.take(kept, axis=0)
        return Strands(self.points.take(kept, axis=0), counts, radii, ids, dyes)

    def sample(self, most: int) -> "Strands":
        """At most that many strands, taken evenly."""
        return self.select(np.arange(0, len(self), -(-len(self) // most)))

    def drawable(self) -> "Strands":
        """Without the strands that have under two points, or a point that is not finite."""
        good = self.counts >= 2
        if not np.isfinite(self.points).all():
            broken = np.flatnonzero(~np.isfinite(self.points).all(axis=1))
            good[np.searchsorted(np.cumsum(self.counts), broken, side="right")] = False
        return self if good.all() else self.select(np.flatnonzero(good))

    def transformed(self, matrix: NDArray[np.floating]) -> "Strands":
        """Moved by a 4 x 4 matrix; the radii follow its mean scale."""
        linear = np.asarray(matrix[:3, :3], np.float32)
        points = self.points @ linear.T + np.asarray(matrix[:3, 3], np.float32)
        radii = None if self.radii is None else self.radii * float(mean_scale(matrix))
        return replace(self, points=points, radii=radii)

    def with_radii(self) -> "Strands":
        """Strands that have no radii get tapered ones, just thick enough for the groom to look full."""
        if self.radii is not None or not len(self):
            return self
        sample = self.sample(2000)
        steps = np.linalg.norm(np.diff(sample.points, axis=0), axis=1)
        length = (steps.sum(dtype=float) - steps[sample.starts[1:] - 1].sum(dtype=float)) * len(self) / len(sample)
        x, y, z = np.ptp(self.bounds.astype(float), axis=0)
        radius = FULL_LAYERS * (x * y + y * z + z * x) / max(length, 1e-30)
        # A handful of guide curves is not meant to look like ropes.
        radius = min(radius, max(x, y, z) / 1000)
        along = (np.arange(len(self.points), dtype=np.int32) - np.repeat(self.starts, self.counts)).astype(np.float32)
        along /= np.repeat(np.maximum(self.counts - 1, 1).astype(np.float32), self.counts)
        return replace(self, radii=np.float32(radius) * (1 - 0.8 * np.square(np.square(along))))


def bounds_of(points: Floats) -> Floats:
    """Numpy reduces long rows fifty times as fast as rows of three, so points are taken in blocks first."""
    whole = len(points) // BLOCK * BLOCK
    blocks, rest = points[:whole].reshape(-1, 3 * BLOCK), points[whole:]
    if whole:
        rest = np.concatenate([rest, blocks.min(axis=0).reshape(-1, 3), blocks.max(axis=0).reshape(-1, 3)])
    return np.array([rest.min(axis=0), rest.max(axis=0)], np.float32)


def mean_scale(matrix: NDArray[np.floating]) -> Any:
    """How much a 4 x 4 matrix, or each of a stack, enlarges a thickness."""
    return np.linalg.norm(matrix[..., :3, :3], axis=-2).mean(axis=-1)


def concatenate(parts: Sequence[Strands]) -> Strands:
    """One set of strands; it has radii if all of the parts do."""
    if len(parts) == 1:
        return parts[0]
    radii = [part.radii for part in parts if part.radii is not None]
    dyes = (np.zeros((len(part.points), 4), np.float32) if part.dyes is None else part.dyes for part in parts)
    return Strands(
        np.concatenate([part.points for part in parts]),
        np.concatenate([part.counts for part in parts]),
        np.concatenate(radii) if len(radii) == len(parts) else None,
        dyes=np.concatenate(list(dyes)) if any(part.dyes is not None for part in parts) else None,
    )
