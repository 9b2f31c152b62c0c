"""A sketch and its photo as maps of about a millimeter a cell. Each hair depends on the cells near it alone."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.grids import spread, unit
from ..core.sketch import Sketch
from ..core.strands import Floats
from ..core.strokes import Fields
from ..core.view import Box
from .chance import clouds
from .habit import Habit
from .setting import Setting
from .thinning import depth_of, fullness, hollows
from .windows import NOWHERE, bounds, centers, coarser, cut, grown, hull, ramp, scaled, shrunk

# The channels. Depth is the number of hairs over a point; inwardness rises from 0 at the mask's edge to 1.
DIRECTION, COLOR, FACING = slice(0, 2), slice(2, 5), slice(5, 7)
LIGHT, DEPTH, INWARDNESS, ALLOWED, SHADOW, CHANNELS = range(7, 13)


@dataclass(frozen=True, eq=False)
class Maps:
    box: Box  # in cells
    values: Floats  # (H, W, CHANNELS); all zero beyond the fringe

    @classmethod
    def of(cls, sketch: Sketch, habit: Habit, setting: Setting) -> "Maps":
        masked, ratio = bounds(sketch.mask), habit.cell // sketch.step
        if not masked.width:
            return cls.empty()
        millimeter = habit.millimeter / habit.cell
        box = grown(coarser(masked, ratio), math.ceil(habit.fringe * millimeter) + 2)
        whole = Box(0, 0, *sketch.mask_shape[::-1])
        levels = shrunk(cut(sketch.mask, whole, scaled(box, ratio)), ratio)
        distance = cv2.distanceTransform((levels == 0).view(np.uint8), cv2.DIST_L2, 5) / np.float32(millimeter)
        allowed = ramp(distance, habit.fringe, 0.6 * habit.fringe)
        near, values = allowed > 0, np.zeros((box.height, box.width, CHANNELS), np.float32)
        points = centers(box)[near]
        direction, color = Fields(sketch).at(points * habit.cell)
        mask, (shade, broad, body, old_hair) = levels / np.float32(255), setting.at(points * habit.cell).T
        form = spread(ramp(mask, 0, 0.6), max(round(18 * millimeter), 1))
        patches, sway = (clouds(points / (size * millimeter), habit.seed, use) for use, size in ((4, 4), (5, habit.tuft)))
        full = fullness(mask, box, points, direction, habit, sketch.anchor) * color[:, 3]
        full = (full + 0.4 * patches * full * (1 - full)).clip(0, 1)
        # Hair that the photo has already would show through, unless the new is meant to be sparse.
        deepest = habit.depth + max(4 - habit.depth, 0) * old_hair * float(ramp(habit.depth, 0.6, 1.6))
        values[near, DEPTH] = depth_of(full, deepest * np.exp(0.15 * patches))
        sway = sway * (0.08 + 0.25 * habit.curl)
        values[near, DIRECTION] = unit(direction + direction[:, ::-1] * np.stack([-sway, sway], 1))
        # The longer the hair, the less it takes the form of the skin beneath.
        light = np.exp(shade + (broad - shade) * (0.85 * habit.bulk**2) - hollows(points * habit.cell, habit, sketch.anchor))
        values[near, COLOR], values[near, LIGHT] = color[:, :3] * setting.cast, light
        values[near, INWARDNESS], values[..., ALLOWED] = ramp(form * mask, 0.2, 0.95)[near], allowed
        values[near, FACING] = _facing(form, millimeter)[near]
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
        return np.ascontiguousarray(self.values.reshape(-1, CHANNELS)[:, channels].T).take(cells, -1)


def _facing(form: Floats, millimeter: float) -> Floats:
    """The way that a mass of the mask's shape faces, in the picture's plane."""
    down, across = np.gradient(form)
    return np.dstack([across, down]) * np.float32(-17 * millimeter)


def _cast_shadow(depth: Floats, habit: Habit, setting: Setting) -> Floats:
    drop = 0.45 * habit.fringe * habit.bulk * habit.millimeter / habit.cell
    right, down = (round(-drop * toward) for toward in setting.toward_light)
    whole = Box(0, 0, *depth.shape[::-1])
    cover = cut(1 - np.exp(-depth), whole, whole._replace(left=-right, top=-down))
    return spread(cover, max(round(1.5 * drop), 1)) * np.float32(0.55 * habit.bulk)
