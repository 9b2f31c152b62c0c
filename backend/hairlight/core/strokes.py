"""From guide strokes to the direction and color of hair everywhere, and from such fields back to strokes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .grids import aligned, doubled, halved, sample, spread, unit
from .polylines import Strokes
from .sketch import Anchor, Sketch
from .strands import Floats

Field = Callable[[Floats], Floats]  # of (..., 2) points

CELL_MILLIMETERS = 1.5
MAX_CELLS = 1024
# In cells. Near a stroke it alone counts; farther off, the mean of more and more strokes.
REACHES = (14, 5, 2)
COVERED = 0.03  # what a stroke still counts for where a later one lies over it
SPACING_MILLIMETERS = 5.0
TRACED_STEPS = 5  # each way from a stroke's middle


def natural_direction(anchor: Anchor, kind: str, points: Floats) -> Floats:
    """A beard parts under the nose and gathers toward the chin; scalp hair falls from a side parting."""
    cosine, sine = math.cos(anchor.roll), math.sin(anchor.roll)
    x, y = anchor.upright(points)
    if kind == "scalp":
        x = x + 0.12
        sideways = 3.5 * x / np.sqrt(x * x + 0.002) / (1 + (np.maximum(y + 1.15, 0) / 0.3) ** 2) ** 2 + 0.08 * x
    else:
        moustache = 1 / (1 + ((x / 0.23) ** 2) ** 2 + (((y + 0.04) / 0.11) ** 2) ** 2) ** 2
        gathering = np.clip(0.55 + 2.5 * y, 0.1, 1) / (1 + np.maximum(y - 0.3, 0) * 3)
        sideways = moustache * x / np.sqrt(x * x + 0.008) * 1.1 - (1 - moustache) * gathering * x / (1 + np.abs(x))
    return unit(np.stack([cosine * sideways - sine, sine * sideways + cosine], -1))


class Fields:
    """What a sketch's strokes imply. A stroke changes nothing farther from it than `reach` pixels on either axis."""

    def __init__(self, sketch: Sketch) -> None:
        self.sketch = sketch
        self.cell = max(CELL_MILLIMETERS * sketch.anchor.millimeter, max(sketch.size) / MAX_CELLS)
        self.reach = (REACHES[0] + 5) * self.cell
        points, directions, owners, spans = sketch.strokes.samples(self.cell / 2)
        near = ((points > -self.reach) & (points < np.add(sketch.size, self.reach))).all(1)
        values = [doubled(directions), directions, sketch.strokes.colors[owners], np.ones((len(points), 1))]
        weighted = np.hstack(values) * spans[:, None] / self.cell
        self.origin, self.grid = _gathered(points[near].astype(float) / self.cell, weighted[near], owners[near])

    def at(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Unit vectors from root to tip, sRGB with alpha, and the share that strokes have in those."""
        values = sample(self.grid, np.asarray(points, float) / self.cell, self.origin)
        natural = natural_direction(self.sketch.anchor, self.sketch.kind, np.asarray(points))
        drawn, share = halved(values[..., :2], values[..., 2:4] + 1e-3 * natural), values[..., 8:].clip(0, 1)
        direction = unit(share * drawn + (1 - share) * np.where(share > 0, aligned(natural, drawn), natural))
        color = values[..., 4:8] + (1 - share) * np.array([*self.sketch.color, 1], np.float32)
        return direction, color.clip(0, 1), share[..., 0]

    def direction(self, points: Floats) -> Floats:
        return self.at(points)[0]

    def color(self, points: Floats) -> Floats:
        return self.at(points)[1]


def _gathered(points: NDArray[Any], values: NDArray[Any], owners: NDArray[Any]) -> tuple[tuple[int, int], Floats]:
    """A grid of the values, premultiplied by the last of them, which tells how much the strokes decide there."""
    if not len(points):
        return (0, 0), np.zeros((1, 1, values.shape[1]), np.float32)
    corners, margin = np.floor(points - 0.5).astype(np.intp), REACHES[0] + 2
    origin, fractions = corners.min(0) - margin, points - 0.5 - corners
    width, height = corners.max(0) + margin + 1 - origin
    offsets = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
    cells = ((corners - origin)[:, None] + offsets) @ (1, width)
    weights = np.where(offsets, fractions[:, None], 1 - fractions[:, None]).prod(2)
    latest = np.zeros(width * height, np.intp)
    around = [y * width + x for y in (-1, 0, 1, 2) for x in (-1, 0, 1, 2)]
    np.maximum.at(latest, (cells[:, :1] + around).ravel(), owners.repeat(len(around)))
    weights *= np.where(latest[cells] > owners[:, None], COVERED, 1)
    sums = [np.bincount(cells.ravel(), (weights * value[:, None]).ravel(), width * height) for value in values.T]
    splats = np.stack(sums, 1).astype(np.float32).reshape(height, width, -1)
    grid = np.zeros_like(splats)
    for reach in REACHES:
        level = spread(splats, reach)
        # One stroke through the middle weighs 1 / (reach + 1).
        share = np.minimum(level[..., -1:] * (reach + 1) * 1.5, 1)
        grid = grid * (1 - share) + level / np.maximum(level[..., -1:], 1e-12) * share
    return (int(origin[0]), int(origin[1])), grid


def stroke_spacing(anchor: Anchor) -> float:
    """The usual distance between traced strokes, in pixels."""
    return max(SPACING_MILLIMETERS * anchor.millimeter, 2.0)


def trace_strokes(
    direction: Field,
    color: Field,
    inside: Field,
    box: tuple[float, float, float, float],
    spacing: float,
    avoid: Strokes | None = None,
    seed: int = 0,
) -> Strokes:
    """Strokes along `direction`, about `spacing` apart and from those of `avoid`, where `inside` is over a half.

    They start in `box` (left, top, right, bottom), and take the mean of the RGBA `color` along them. `direction` may
    flip from place to place, as an orientation does: a stroke runs the way that it points at the stroke's middle.
    """
    random = np.random.default_rng(seed)
    lattice = np.meshgrid(*(np.arange(box[axis], box[axis + 2], spacing / 2) for axis in (0, 1)))
    middles = np.stack(lattice, -1).reshape(-1, 2)
    middles = random.permutation(middles + random.uniform(0, spacing / 2, middles.shape)).astype(np.float32)
    middles = middles[inside(middles) > 0.5]
    if not len(middles):
        return Strokes.empty()
    paths = _paths(direction, middles, spacing / 2)
    cells = np.floor(paths / (spacing / 3)).astype(np.intp)
    origin = cells.min((0, 1)) - 2
    cells -= origin
    width, height = cells.max((0, 1)) + 3
    taken, allowed = np.zeros(width * height, bool), inside(paths) > 0.5
    around = np.array([y * width + x for y in range(-2, 3) for x in range(-2, 3) if x * x + y * y < 5])
    if avoid:
        others = np.floor(avoid.samples(spacing / 3)[0] / (spacing / 3)).astype(np.intp) - origin
        others = others[((others >= 2) & (others < (width - 2, height - 2))).all(1)]
        taken[(others @ (1, width))[:, None] + around] = True
    lines = []
    for path, visited, free in zip(paths, cells @ (1, width), allowed, strict=True):
        if taken[visited[TRACED_STEPS]]:
            continue
        free = free & ~taken[visited]
        first = TRACED_STEPS + 1 - free[TRACED_STEPS::-1].cumprod().sum()
        last = TRACED_STEPS + free[TRACED_STEPS:].cumprod().sum()
        if last - first >= 3:
            lines.append(path[first:last])
            taken[visited[first:last, None] + around] = True
    traced = Strokes.of(lines, (0, 0, 0, 1))
    if not lines:
        return traced
    sums = np.add.reduceat(color(traced.points), np.cumsum(traced.counts) - traced.counts)
    return Strokes(traced.points, traced.counts, (sums / traced.counts[:, None]).clip(0, 1))


def _paths(direction: Field, middles: Floats, stride: float) -> Floats:
    start = direction(middles)
    points, heading = np.stack([middles, middles]), np.stack([-start, start])
    steps = []
    for _ in range(TRACED_STEPS):
        heading = aligned(direction(points + heading * (stride / 2)), heading)
        steps.append(points := points + heading * stride)
    return np.stack([*(step[0] for step in steps[::-1]), middles, *(step[1] for step in steps)], 1)


def fill_strokes(sketch: Sketch, direction: Field | None = None, color: Field | None = None) -> Strokes:
    """Strokes all over a sketch's mask, along its own fields unless others are given."""
    fields = Fields(sketch)
    rows, columns = (np.flatnonzero(sketch.mask.any(axis)) for axis in (1, 0))
    if not len(rows):
        return Strokes.empty()
    left, top, right, bottom = np.array([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1]) * sketch.step
    spacing = max(stroke_spacing(sketch.anchor), math.sqrt((right - left) * (bottom - top)) / 200)
    level = 0.4 * sketch.mask.max() / 255

    def inside(points: Floats) -> Floats:
        return sketch.mask_at(points) / level

    box = left, top, right, bottom
    return trace_strokes(direction or fields.direction, color or fields.color, inside, box, spacing, seed=sketch.seed)


def draw_strokes(strokes: Strokes, size: tuple[int, ...], thickness: float = 2.0) -> NDArray[np.uint8]:
    """(H, W, 4) sRGB with straight alpha, later strokes on top."""
    points, _, owners, _ = strokes.samples(0.5)
    reach = math.ceil(thickness / 2)
    top = np.zeros(size[::-1], np.int32)
    for x in range(-reach, reach + 1):
        for y in range(-reach, reach + 1):
            pixels = np.floor(points).astype(np.intp) + np.array([x, y])
            hit = (np.hypot(*(pixels + 0.5 - points).T) <= max(thickness / 2, 0.6)) & (pixels >= 0).all(1)
            hit &= (pixels < size).all(1)
            np.maximum.at(top, (pixels[hit, 1], pixels[hit, 0]), owners[hit].astype(np.int32) + 1)
    return np.vstack([np.zeros(4), strokes.colors * 255]).round().astype(np.uint8)[top]
