"""Patches of strokes to paste into a sketch: copied from a photo, or from the built-in library."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from .gestures import Bounds
from .grids import unit
from .polylines import Strokes
from .sketch import FACE_MILLIMETERS, Anchor, Color, Sketch
from .sketch_editing import cells_in, cut
from .strands import Floats
from .strokes import Fields, trace_strokes


@dataclass(frozen=True, eq=False)
class Sample:
    sketch: Sketch  # its mask is not empty

    @cached_property
    def bounds(self) -> Bounds:
        return mask_bounds(self.sketch)

    def scale_for(self, sketch: Sketch) -> float:
        """What makes it as large on the sketch's face as it was on its own."""
        return sketch.anchor.width / self.sketch.anchor.width


class Pose(NamedTuple):
    """Where a sample's middle goes."""

    x: float
    y: float
    turn: float = 0.0  # radians, clockwise in the picture
    size: float = 1.0
    is_mirrored: bool = False

    def matrix(self, scale: float) -> Floats:
        """It multiplies rows."""
        cosine, sine, side = math.cos(self.turn), math.sin(self.turn), -1 if self.is_mirrored else 1
        return np.array([(side * cosine, side * sine), (-sine, cosine)]) * scale * self.size


def mask_bounds(sketch: Sketch) -> Bounds:
    """In pixels; all zero if the mask is empty."""
    columns, rows = (np.flatnonzero(sketch.mask.any(axis)) for axis in (0, 1))
    corners = [(columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1)] if len(rows) else np.zeros((2, 2))
    return np.array(corners, float) * sketch.step


def posed(sample: Sample, sketch: Sketch, pose: Pose) -> Strokes:
    strokes, matrix = sample.sketch.strokes, pose.matrix(sample.scale_for(sketch))
    return replace(strokes, points=(strokes.points - sample.bounds.mean(0)) @ matrix + pose[:2])


def paste(sketch: Sketch, sample: Sample, pose: Pose, keeps_colors: bool) -> Sketch:
    """Adds the sample's mask, and replaces the strokes under it. Its shape alone takes the colors that are there."""
    matrix = pose.matrix(sample.scale_for(sketch))

    def cover(points: Floats) -> Floats:
        own = (points - pose[:2]) @ np.linalg.inv(matrix) + sample.bounds.mean(0)
        return sample.sketch.mask_at(own) * ((own >= 0) & (own <= sample.sketch.size)).all(-1)

    reach = np.ptp(sample.bounds, axis=0) / 2 @ np.abs(matrix)
    cells, centers = cells_in(sketch, np.stack([pose[:2] - reach, pose[:2] + reach]))
    mask, strokes = sketch.mask.copy(), posed(sample, sketch, pose)
    mask[cells] = np.maximum(mask[cells], (255 * cover(centers)).round())
    if not keeps_colors:
        middles = strokes.points[np.cumsum(strokes.counts) - strokes.counts // 2 - 1]
        strokes = replace(strokes, colors=Fields(sketch).color(middles))
    kept = cut(sketch, np.ones(len(sketch.strokes), bool), lambda points: cover(points) > 0.4)
    return replace(sketch.with_mask(mask), strokes=kept + strokes)


class Recipe(NamedTuple):
    """Its functions take x and y from the middle, in millimeters."""

    description: str
    distance: Callable[[Any, Any], Any]  # 1 on the outline, and less inside
    direction: Callable[[Any, Any], tuple[Any, Any]]
    colors: tuple[Color, Color]  # each stroke is somewhere between them
    opacity: float = 1.0


def _patch(x: Any, y: Any) -> Any:
    return np.hypot(x / 19, y / 22)


BLACK, DARK, CHESTNUT = (0.06, 0.05, 0.05), (0.17, 0.12, 0.09), (0.36, 0.23, 0.14)
LIBRARY = {
    "straight": Recipe("Chestnut hair that falls straight", _patch, lambda x, y: (x / 120, 1), (DARK, CHESTNUT)),
    "wavy": Recipe(
        "Golden waves", _patch, lambda x, y: (0.8 * np.sin(y / 3.5 + x / 12), 1), ((0.5, 0.36, 0.2), (0.76, 0.62, 0.4))
    ),
    "tangled": Recipe(
        "Black curls that run every way",
        _patch,
        lambda x, y: (np.sin(y / 2.6 + np.sin(x / 4)), 0.3 + np.sin(x / 2.9 - np.cos(y / 5))),
        (BLACK, DARK),
    ),
    "whorl": Recipe("A dark crown or cowlick", _patch, lambda x, y: (0.6 * x - y, 0.6 * y + x), (DARK, CHESTNUT)),
    "swept": Recipe(
        "Ginger hair that sweeps to one side",
        _patch,
        lambda x, y: ((y + 24) / 28, 1),
        ((0.46, 0.21, 0.09), (0.72, 0.41, 0.19)),
    ),
    "salt and pepper": Recipe(
        "Dark hair streaked with white",
        _patch,
        lambda x, y: (0.25 * np.sin(y / 6 + x / 4), 1),
        (DARK, (0.8, 0.8, 0.78)),
    ),
    "sparse": Recipe("Thin dark hair, for cheeks and borders", _patch, lambda x, y: (0.2, 1), (BLACK, DARK), 0.35),
    "moustache": Recipe(
        "A brown moustache, parted in the middle",
        lambda x, y: np.hypot(x / 32, (y + 3 - x * x / 95) / 7.5),
        lambda x, y: (x / 14, 1),
        (DARK, CHESTNUT),
    ),
    "handlebar": Recipe(
        "A black moustache whose ends turn up",
        lambda x, y: np.hypot(x / 48, (y + 4 * np.cos(x / 10)) / (7.5 - np.abs(x) / 14)),
        lambda x, y: (x / 6, np.abs(x) / 15 * np.sin(np.abs(x) / 10) + np.exp(-x * x / 80)),
        (BLACK, DARK),
    ),
    "goatee": Recipe(
        "A gray tuft that comes to a point",
        lambda x, y: np.hypot(x / (15 - y.clip(-24, 24) / 3), y / 24),
        lambda x, y: (-x / 45, 1),
        ((0.36, 0.35, 0.34), (0.72, 0.71, 0.69)),
    ),
}
SIDE = 112  # of a library sample's sketch, at a pixel to the millimeter
SPACING = 3.0


@cache
def library_sample(name: str) -> Sample:
    recipe, middle = LIBRARY[name], SIDE / 2
    y, x = np.indices((SIDE, SIDE)) + 0.5 - middle
    blank = Sketch((SIDE, SIDE), Anchor(middle, middle, FACE_MILLIMETERS))
    sketch = blank.with_mask((1 - recipe.distance(x, y)) * 4)

    def direction(points: Floats) -> Floats:
        x, y = np.moveaxis(points - middle, -1, 0)
        return unit(np.stack(np.broadcast_arrays(*recipe.direction(x, y), x)[:2], -1))

    strokes = trace_strokes(direction, Fields(blank).color, sketch.mask_at, (0, 0, SIDE, SIDE), SPACING)
    first, second = (np.array([*color, recipe.opacity]) for color in recipe.colors)
    colors = first + (second - first) * np.random.default_rng(0).random((len(strokes), 1))
    return Sample(replace(sketch, strokes=replace(strokes, colors=colors)))
