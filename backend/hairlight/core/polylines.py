"""Guide strokes: polylines from root to tip, in a photo's pixels, each of one color."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import HairlightError
from .grids import unit
from .strands import Floats

MAX_POINTS = 1_000_000
MAX_SAMPLES = 10_000_000


@dataclass(frozen=True, eq=False)
class Strokes:
    points: NDArray[np.float32]  # (P, 2), stroke after stroke
    counts: NDArray[np.int32]  # (S,) points in each, at least 2
    colors: NDArray[np.float32]  # (S, 4) sRGB in 0..1; the lower the alpha, the sparser the hair

    def __post_init__(self) -> None:
        for name, dtype in (("points", np.float32), ("counts", np.int32), ("colors", np.float32)):
            array = np.array(getattr(self, name), dtype)
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        shapes = self.points.shape, self.colors.shape, self.counts.ndim
        if shapes != ((self.counts.sum(dtype=np.int64), 2), (self.counts.size, 4), 1) or (self.counts < 2).any():
            raise HairlightError("The strokes must each have a color and at least two points.")
        if len(self.points) > MAX_POINTS:
            raise HairlightError(f"The strokes have more than the limit of {MAX_POINTS:,} points.")
        if not ((np.abs(self.points) < 1e6).all() and ((self.colors >= 0) & (self.colors <= 1)).all()):
            raise HairlightError("The strokes must lie near the photo, and have colors from 0 to 1.")

    @classmethod
    def empty(cls) -> "Strokes":
        return cls.of([], (0, 0, 0, 1))

    @classmethod
    def of(cls, lines: Sequence[ArrayLike], colors: ArrayLike) -> "Strokes":
        """From (N, 2) lines, and one RGBA color for each or for all."""
        arrays = [np.asarray(line, np.float32) for line in lines]
        points = np.concatenate([np.empty((0, 2), np.float32), *arrays])
        counts = np.array([len(array) for array in arrays], np.int32)
        return cls(points, counts, np.broadcast_to(np.asarray(colors, np.float32), (len(arrays), 4)))

    def __len__(self) -> int:
        return len(self.counts)

    def __add__(self, other: "Strokes") -> "Strokes":
        pairs: tuple[Any, ...] = (self.points, other.points), (self.counts, other.counts), (self.colors, other.colors)
        return Strokes(*(np.concatenate(pair) for pair in pairs))

    @property
    def owners(self) -> NDArray[np.intp]:
        """The stroke of each point."""
        return np.repeat(np.arange(len(self)), self.counts)

    def lines(self) -> list[Floats]:
        return np.split(self.points, np.cumsum(self.counts))[:-1]

    def where(self, kept: NDArray[np.bool_]) -> "Strokes":
        """The strokes that (S,) `kept` marks."""
        return Strokes(self.points[kept[self.owners]], self.counts[kept], self.colors[kept])

    def samples(self, gap: float) -> tuple[Floats, Floats, NDArray[Any], Floats]:
        """Points at most `gap` apart along the strokes, with their directions, strokes, and the lengths they span."""
        owners = self.owners
        first = np.flatnonzero(owners[1:] == owners[:-1])
        steps = self.points[first + 1] - self.points[first]
        lengths = np.hypot(*steps.T)
        parts = np.ceil(lengths / gap).astype(np.intp)
        if parts.sum() > MAX_SAMPLES:
            raise HairlightError("The strokes are too long in all to paint, so erase some.")
        segment = np.repeat(np.arange(len(first)), parts)
        along = (np.arange(len(segment)) - (np.cumsum(parts) - parts)[segment] + 0.5) / parts[segment]
        points = self.points[first[segment]] + steps[segment] * along[:, None].astype(np.float32)
        spans = (lengths[segment] / parts[segment]).astype(np.float32)
        return points, unit(steps)[segment], owners[first[segment]], spans
