"""The brushes. Each takes a sketch and a gesture, and gives the sketch with the gesture's latest move in it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .gestures import Bounds, Gesture, Sweep
from .grids import unit
from .polylines import Strokes
from .sketch import Sketch
from .strands import Floats
from .strokes import Field, stroke_spacing, trace_strokes

Brush = Callable[[Sketch, Gesture], Sketch]
Region = Callable[[Floats], NDArray[np.bool_]]  # of (..., 2) points

FAINT = 0.1  # no strokes are traced or kept where the mask is below this


def paint_mask(sketch: Sketch, gesture: Gesture) -> Sketch:
    cells, centers = cells_in(sketch, gesture.latest.bounds())
    mask, before = sketch.mask.copy(), gesture.before.mask[cells]
    mask[cells] = np.maximum(mask[cells], (before + (255 - before) * gesture.latest.weight(centers)).round())
    return sketch.with_mask(mask)


def erase_mask(sketch: Sketch, gesture: Gesture) -> Sketch:
    """Strokes go with the mask under them."""
    latest = gesture.latest
    cells, centers = cells_in(sketch, latest.bounds())
    mask = sketch.mask.copy()
    mask[cells] = np.minimum(mask[cells], (gesture.before.mask[cells] * (1 - latest.weight(centers))).round())
    erased = sketch.with_mask(mask)

    def is_bare(points: Floats) -> NDArray[np.bool_]:
        return latest.covers(points) & (erased.mask_at(points) < FAINT)

    return replace(erased, strokes=cut(erased, _touched(erased, latest), is_bare))


def draw_stroke(sketch: Sketch, gesture: Gesture) -> Sketch:
    """One stroke, from root to tip. A lighter touch makes it more transparent."""
    touches = np.array(gesture.touches)
    if not np.ptp(touches[:, :2], axis=0).any():
        return sketch
    color = (*gesture.color[:3], gesture.color[3] * touches[:, 3].mean())
    return replace(sketch, strokes=gesture.before.strokes + Strokes.of([touches[:, :2]], color))


def erase_strokes(sketch: Sketch, gesture: Gesture) -> Sketch:
    return replace(sketch, strokes=sketch.strokes.where(~_touched(sketch, gesture.latest)))


def recolor_strokes(sketch: Sketch, gesture: Gesture) -> Sketch:
    touched, colors = _touched(sketch, gesture.latest), sketch.strokes.colors.copy()
    before = gesture.before.strokes.colors[touched]
    blended = before + (gesture.color - before) * gesture.touches[-1][3]
    is_nearer = np.abs(blended - gesture.color).sum(1) < np.abs(colors[touched] - gesture.color).sum(1)
    colors[touched] = np.where(is_nearer[:, None], blended.clip(0, 1), colors[touched])
    return replace(sketch, strokes=replace(sketch.strokes, colors=colors))


def comb(sketch: Sketch, gesture: Gesture) -> Sketch:
    whole = gesture.whole
    if not np.ptp(whole.touches[:, :2], axis=0).any():
        return sketch

    def direction(points: Floats) -> Floats:
        heading = whole.heading(points)
        return unit(heading + (1.001 - np.hypot(heading[..., :1], heading[..., 1:])) * gesture.fields.direction(points))

    return _refilled(sketch, gesture, direction, gesture.fields.color)


def paint_color(sketch: Sketch, gesture: Gesture) -> Sketch:
    whole = gesture.whole

    def color(points: Floats) -> Floats:
        before = gesture.fields.color(points)
        return before + (gesture.color - before) * whole.weight(points)[..., None]

    return _refilled(sketch, gesture, gesture.fields.direction, color)


def _refilled(sketch: Sketch, gesture: Gesture, direction: Field, color: Field) -> Sketch:
    """Traces the strokes under the brush anew.

    A lone stroke decides the hair far around it. So where the mask has none, strokes that keep the hair as it was
    are traced around the brush too.
    """
    whole, latest, spacing = gesture.whole, gesture.latest, stroke_spacing(sketch.anchor)
    reach = gesture.fields.reach
    kept = cut(sketch, _touched(sketch, latest), whole.covers)
    is_guided = _near_strokes(kept, 1.5 * spacing)

    def inside(points: Floats) -> Floats:
        is_open = (sketch.mask_at(points) > FAINT) & latest.covers(points, reach)
        is_open[is_open] = whole.covers(points[is_open]) | ~is_guided(points[is_open])
        return is_open.astype(np.float32)

    (left, top), (right, bottom) = latest.bounds(reach).clip(0, sketch.size)
    traced = trace_strokes(direction, color, inside, (left, top, right, bottom), spacing, kept, len(gesture.touches))
    return replace(sketch, strokes=kept + traced)


def _near_strokes(strokes: Strokes, side: float) -> Region:
    """The squares of this side that a stroke runs through."""

    def squares(points: Floats) -> NDArray[np.int64]:
        return np.floor(points / side).astype(np.int64) @ (1, 2**32)

    taken = np.unique(squares(strokes.samples(side / 2)[0]))
    return lambda points: np.isin(squares(points), taken)


def _touched(sketch: Sketch, sweep: Sweep) -> NDArray[np.bool_]:
    gap = stroke_spacing(sketch.anchor) / 4
    points, _, owners, _ = sketch.strokes.samples(gap)
    return np.bincount(owners[sweep.covers(points, gap / 2)], minlength=len(sketch.strokes)) > 0


def cut(sketch: Sketch, chosen: NDArray[np.bool_], region: Region) -> Strokes:
    """The sketch's strokes, less the parts of the (S,) `chosen` ones that lie in the region."""
    points, _, owners, _ = sketch.strokes.where(chosen).samples(stroke_spacing(sketch.anchor) / 3)
    owners, is_gone = np.flatnonzero(chosen)[owners], region(points)
    is_cut = np.bincount(owners[is_gone], minlength=len(chosen)) > 0
    is_left = is_cut[owners] & ~is_gone
    pieces = np.cumsum(is_gone | (np.diff(owners, prepend=-1) > 0))[is_left]
    _, first, counts = np.unique(pieces, return_index=True, return_counts=True)
    is_long = counts >= 3
    remains = Strokes(
        points[is_left][np.repeat(is_long, counts)],
        counts[is_long],
        sketch.strokes.colors[owners[is_left][first[is_long]]],
    )
    return sketch.strokes.where(~is_cut) + remains


def cells_in(sketch: Sketch, bounds: Bounds) -> tuple[tuple[slice, slice], Floats]:
    """The part of the mask that holds the bounds, and the centers of its cells."""
    (left, top), (right, bottom) = (bounds / sketch.step + [[0], [1]]).clip(0, sketch.mask_shape[::-1]).astype(int)
    columns, rows = np.arange(left, right, dtype=np.float32), np.arange(top, bottom, dtype=np.float32)
    return np.s_[top:bottom, left:right], (np.stack(np.meshgrid(columns, rows), -1) + 0.5) * sketch.step
