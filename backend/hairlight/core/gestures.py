"""The path of a brush over a photo, from the press to where it is now."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .grids import unit
from .sketch import BROWN, Sketch
from .strands import Floats
from .strokes import Fields

HARDNESS = 0.55
Rgba = tuple[float, float, float, float]
Bounds = NDArray[np.float64]  # ((left, top), (right, bottom))


@dataclass(frozen=True, eq=False)
class Sweep:
    """The ground that a round brush covers."""

    touches: NDArray[np.float64]  # (N, 4) x, y, radius and strength, with N at least 2
    hardness: float  # the share of the radius that has the full strength

    def bounds(self, margin: float = 0) -> Bounds:
        places, reach = self.touches[:, :2], self.touches[:, 2:3] + margin
        return np.stack([(places - reach).min(0), (places + reach).max(0)])

    def covers(self, points: Floats, margin: float = 0) -> NDArray[np.bool_]:
        _, distances, radii, _ = self._offsets(points, margin)
        return (distances < radii + margin).any(0)

    def weight(self, points: Floats) -> Floats:
        """In 0..1. Going over a place again adds nothing, so the mouse's speed does not matter."""
        return self._weights(points)[1].max(0, initial=0)

    def heading(self, points: Floats) -> Floats:
        """The way that the brush went over each point, as long as the `weight` there."""
        steps, weights = self._weights(points)
        # The later of two passes counts more, or going back over a place would cancel out.
        recency = np.exp(np.maximum(np.arange(-len(steps), 0, dtype=np.float32) / 4, -20))
        total = np.tensordot(weights**2, unit(steps) * recency[:, None], (0, 0))
        return unit(total) * weights.max(0, initial=0)[..., None]

    def _weights(self, points: Floats) -> tuple[Floats, Floats]:
        steps, distances, radii, strengths = self._offsets(points, 0)
        ramp = ((1 - distances / radii) / max(1 - self.hardness, 0.01)).clip(0, 1)
        return steps, strengths * ramp * ramp * (3 - 2 * ramp)

    def _offsets(self, points: Floats, margin: float) -> tuple[Floats, Floats, Floats, Floats]:
        """Of each segment that is near: its step, and at each point its distance, radius and strength."""
        starts, ends = self.touches[:-1].astype(np.float32), self.touches[1:].astype(np.float32)
        x, y = points[..., 0], points[..., 1]
        low, high = ([pick(axis, initial=far) for axis in (x, y)] for pick, far in ((np.min, 1e9), (np.max, -1e9)))
        reach = np.maximum(starts, ends)[:, 2:3] + margin
        near = (np.minimum(starts, ends)[:, :2] - reach < high) & (np.maximum(starts, ends)[:, :2] + reach > low)
        starts, steps = starts[near.all(1)], (ends - starts)[near.all(1)]
        start, step = (array.T.reshape(4, -1, *(1,) * x.ndim) for array in (starts, steps))
        x, y = x - start[0], y - start[1]
        along = ((x * step[0] + y * step[1]) / (step[0] ** 2 + step[1] ** 2 + 1e-12)).clip(0, 1)
        distances = np.sqrt((x - along * step[0]) ** 2 + (y - along * step[1]) ** 2)
        return steps[:, :2], distances, start[2] + along * step[2], start[3] + along * step[3]


class Gesture:
    """It grows as the brush moves. Brushes blend from `before`, so that a gesture does not build on itself."""

    def __init__(self, before: Sketch, color: Rgba = (*BROWN, 1), hardness: float = HARDNESS) -> None:
        self.before, self.color, self.hardness = before, color, hardness
        self.touches: list[tuple[float, float, float, float]] = []

    def touch(self, x: float, y: float, radius: float, strength: float = 1.0) -> None:
        self.touches.append((x, y, max(radius, float(self.before.step)), strength))

    @cached_property
    def fields(self) -> Fields:
        return Fields(self.before)

    @property
    def whole(self) -> Sweep:
        return Sweep(np.array(self.touches[:1] + self.touches, float), self.hardness)

    @property
    def latest(self) -> Sweep:
        return Sweep(self.whole.touches[-2:], self.hardness)
