"""A sketch and its photo as maps of about a millimeter a cell. Each hair depends on the cells near it alone."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.errors import HairlightError
from ..core.grids import doubled, ramp, sample, spread, unit
from ..core.sketch import Sketch
from ..core.strands import Floats
from ..core.strokes import Fields
from ..core.view import Box
from .anatomy import fullest, hollows, onset, skull
from .chance import clouds
from .habit import Habit
from .setting import Setting
from .windows import NOWHERE, bounds, centers, coarser, cut, extended, grown, hull, scaled, shrunk

# The channels. Light is a logarithm; depth is the number of hairs over a point; inwardness rises from 0 at the mask's
# edge to 1.
DIRECTION, COLOR, FACING = slice(0, 2), slice(2, 5), slice(5, 7)
LIGHT, DEPTH, INWARDNESS, ALLOWED, SHADOW, CHANNELS = range(7, 13)
MAX_AREA = 60  # squares of the face's width
BEYOND_MILLIMETERS = 15


@dataclass(frozen=True, eq=False)
class Maps:
    box: Box  # in cells
    values: Floats  # (H, W, CHANNELS); all zero beyond the fringe

    @classmethod
    def of(cls, sketch: Sketch, habit: Habit, setting: Setting) -> "Maps":
        box, mask = _mask_cells(sketch, habit)
        if not box.width:
            return cls.empty()
        millimeter = habit.millimeter / habit.cell
        distance = cv2.distanceTransform((mask == 0).view(np.uint8), cv2.DIST_L2, 5) / np.float32(millimeter)
        near, values = distance < habit.fringe, np.zeros((box.height, box.width, CHANNELS), np.float32)
        points = centers(box)[near]
        direction, color, guided = Fields(sketch).at(points * habit.cell)
        x, y = sketch.anchor.upright(points * habit.cell)
        onsets = onset(x, y, (direction * sketch.anchor.down).sum(1), habit)
        shade, broad, body, old_hair = setting.at(points * habit.cell).T
        presence = ramp(mask, 0, 0.5)
        edge, border, form = (_spread(presence, reach * millimeter) for reach in (3, 5 if habit.is_scalp else 9, 18))
        patches, sway = (
            clouds(points / (size * millimeter), habit.seed, use) for use, size in ((4, 4), (5, habit.tuft))
        )

        # Each of these is a limit, not a factor, so that a mask that is soft already stays as it is.
        rooted = _mean_along(ramp(edge, 0.1, 0.7), box, points, direction * (-onsets * millimeter)[:, None])
        limits = mask[near], ramp(edge[near], 0.05, 0.85), 0.1 + 0.9 * rooted, fullest(x, y, border[near], habit)
        full = np.minimum.reduce(limits) * color[:, 3]
        full = (full + 0.4 * patches * full * (1 - full)).clip(0, 1)
        # Hair that the photo has already would show through, unless the new is meant to be sparse.
        deepest = habit.depth + max(4 - habit.depth, 0) * old_hair * float(ramp(habit.depth, 0.6, 1.6))
        values[near, DEPTH] = -np.log(1 - full * (1 - np.exp(-deepest * np.exp(0.15 * patches))))

        sway *= 0.25 * habit.curl**2 + 0.16 * (1 - guided)
        values[near, DIRECTION] = unit(direction + direction[:, ::-1] * np.stack([-sway, sway], 1))
        values[near, COLOR] = color[:, :3] * setting.cast
        # The longer the hair, the less it takes the form of the skin beneath.
        shade = shade + (broad - shade) * (1 if habit.is_scalp else 0.85 * habit.bulk**2) - hollows(x, y, habit)
        shade += habit.bulk**2 * setting.toward_light[0] * 0.9 * x.clip(-0.4, 0.4) * ramp(y, 0, 0.35)
        roots = _partings(values[..., DIRECTION], near, millimeter)
        if habit.is_scalp:
            roots = 2 * roots + 0.6 * (1 - np.minimum(rooted, form[near]))
        values[near, LIGHT] = shade + habit.bulk * (_streaks(points / millimeter, direction, habit) - roots)
        values[near, FACING] = _facing(form, millimeter)[near] + skull(x, y, habit)
        values[near, INWARDNESS] = ramp(form * mask, 0.2, 0.95)[near]
        values[near, ALLOWED] = ramp(distance[near], habit.fringe, 0.6 * habit.fringe)
        values[near, SHADOW] = _cast_shadow(values[..., DEPTH], habit, setting)[near] * body
        # Changes too small to see should not count as changes.
        return cls(box, np.round(values * 512) / 512)

    @classmethod
    def empty(cls) -> "Maps":
        return cls(NOWHERE, np.zeros((0, 0, CHANNELS), np.float32))

    def changed_from(self, other: "Maps") -> Box:
        box = hull(self.box, other.box)
        if not box.width:
            return NOWHERE
        return bounds((cut(self.values, self.box, box) != cut(other.values, other.box, box)).any(2), box)

    def cells(self, x: Floats, y: Floats) -> NDArray[np.intp]:
        """The flat indices of places given in cells. All beyond the box fall on its empty rim."""
        column = (np.floor(x).astype(np.intp) - self.box.left).clip(0, self.box.width - 1)
        return (np.floor(y).astype(np.intp) - self.box.top).clip(0, self.box.height - 1) * self.box.width + column

    def read(self, channels: int | slice, cells: NDArray[Any]) -> Floats:
        """With the channels first, if there are several."""
        return self._planes[channels].take(cells, -1)

    @cached_property
    def _planes(self) -> Floats:
        return np.ascontiguousarray(self.values.reshape(-1, CHANNELS).T)


def _mask_cells(sketch: Sketch, habit: Habit) -> tuple[Box, Floats]:
    """The mask with room around it. Where it meets the photo's edge it goes on, so that hair does not end there."""
    masked, ratio, millimeter = bounds(sketch.mask), habit.cell // sketch.step, habit.millimeter / habit.cell
    if np.count_nonzero(sketch.mask[masked.slices]) * (sketch.step / sketch.anchor.width) ** 2 > MAX_AREA:
        raise HairlightError(
            f"The mask is over {MAX_AREA} times as large as the face, which sets the size of the hairs."
        )
    around = grown(coarser(masked, ratio), math.ceil(BEYOND_MILLIMETERS * millimeter))
    levels = shrunk(extended(sketch.mask, scaled(around, ratio)), ratio)
    if not levels.any():
        return NOWHERE, np.zeros((0, 0), np.float32)
    box = grown(bounds(levels, around), math.ceil(habit.fringe * millimeter) + 2)
    return box, cut(levels, around, box) / np.float32(255)


def _spread(values: Floats, reach: float) -> Floats:
    return spread(values, max(round(reach), 1))


def _mean_along(values: Floats, box: Box, points: Floats, ways: Floats) -> Floats:
    return sample(values, points + ways * np.array([1, 3, 5, 7], np.float32)[:, None, None] / 8, box[:2]).mean(0)


def _streaks(places: Floats, direction: Floats, habit: Habit) -> Floats:
    """The log of the shade that locks throw on each other, at places in millimeters: noise drawn out along them."""
    along = np.arange(-2, 3, dtype=np.float32)[:, None, None] * 1.2 * direction
    noise = clouds((places / habit.lock_spacing + along).reshape(-1, 2), habit.seed, 9)
    return 0.07 * noise.reshape(len(along), -1).sum(0)


def _partings(direction: Floats, near: NDArray[np.bool_], millimeter: float) -> Floats:
    """The log of the shade where hair parts or crosses, and its roots show."""
    x, y, weight = _spread(np.dstack([doubled(direction), near]), 3 * millimeter)[near].T
    return 0.35 * ramp(np.hypot(x, y) / weight, 0.9, 0.3)


def _facing(form: Floats, millimeter: float) -> Floats:
    """The way that a mass of the mask's shape faces, in the picture's plane."""
    down, across = np.gradient(form)
    return np.dstack([across, down]) * np.float32(-17 * millimeter)


def _cast_shadow(depth: Floats, habit: Habit, setting: Setting) -> Floats:
    drop = 0.45 * habit.fringe * habit.bulk * habit.millimeter / habit.cell
    right, down = (round(-drop * toward) for toward in setting.toward_light)
    whole = Box(0, 0, *depth.shape[::-1])
    cover = cut(1 - np.exp(-depth), whole, whole._replace(left=-right, top=-down))
    return _spread(cover, 1.5 * drop) * np.float32(0.55 * habit.bulk)
