"""A sketch and its photo as maps of about a millimeter a cell. Each hair depends on the cells near it alone."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.grids import spread
from ..core.sketch import Sketch
from ..core.strands import Floats
from ..core.strokes import Fields
from ..core.view import Box
from .chance import clouds
from .habit import Habit
from .setting import Setting
from .windows import NOWHERE, bounds, centers, coarser, cut, grown, hull, ramp, scaled, shrunk

# The channels. Depth is the number of hairs over a point; inwardness rises from 0 at the mask's edge to 1.
DIRECTION, COLOR, LIGHT, FACING = slice(0, 2), slice(2, 5), slice(5, 8), slice(8, 10)
DEPTH, INWARDNESS, ALLOWED, SHADOW = 10, 11, 12, 13
CHANNELS = 14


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
        points, fields = centers(box)[near] * habit.cell, Fields(sketch)
        values[near, DIRECTION], color = fields.at(points)
        mask, (light, body, old_hair) = levels / np.float32(255), np.split(setting.at(points), [3, 4], 1)
        presence = ramp(mask, 0, 0.6)
        edge, form = (spread(presence, max(round(reach * millimeter), 1)) for reach in (4, 14))
        patches = clouds(box, 4 * millimeter, habit.seed, 1)
        thinned = (mask * ramp(edge + 0.1 * patches * (1 - edge), 0.1, 1.0) ** 0.8)[near] * color[:, 3]
        # Hair that the photo has already would show through, unless the new is meant to be sparse.
        depth = habit.depth + max(4 - habit.depth, 0) * old_hair[:, 0] * float(ramp(habit.depth, 0.6, 1.6))
        values[near, DEPTH] = depth * thinned**1.5 * (1 + 0.2 * patches[near] * (1.3 - thinned))
        values[near, COLOR], values[near, LIGHT] = color[:, :3], light
        values[near, INWARDNESS], values[..., ALLOWED] = ramp(form * mask, 0.2, 0.95)[near], allowed
        values[near, FACING] = _facing(form, millimeter)[near]
        values[near, SHADOW] = _cast_shadow(values[..., DEPTH], habit, setting)[near] * body[:, 0]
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
    return np.dstack([across, down]) * np.float32(-13 * millimeter)


def _cast_shadow(depth: Floats, habit: Habit, setting: Setting) -> Floats:
    drop = 0.45 * habit.fringe * habit.bulk * habit.millimeter / habit.cell
    right, down = (round(-drop * toward) for toward in setting.toward_light)
    whole = Box(0, 0, *depth.shape[::-1])
    cover = cut(1 - np.exp(-depth), whole, whole._replace(left=-right, top=-down))
    return spread(cover, max(round(1.5 * drop), 1)) * np.float32(0.42 * habit.bulk)
