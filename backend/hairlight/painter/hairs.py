"""Single hairs: most cling to their lock, and a few go their own way.

Places are in millimeters from the photo's corner. Arrays are (points along a hair, hairs), or one value a hair.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.grids import ramp
from ..core.strands import Floats
from .chance import bell, scrambled, uniform
from .habit import DRAWN_DEPTH, Habit
from .locks import SHORTENING, Locks, cells_at, fractions, wave
from .maps import ALLOWED, DEPTH, Maps

MEAN_SPAN = 0.8  # of a lock, that one of its hairs runs along
LOCK_WIDTH = 1.7  # at the root, in spacings


@dataclass(frozen=True, eq=False)
class Hairs:
    x: Floats
    y: Floats
    # The rest are of the segments between those points.
    shown: NDArray[np.bool_]
    cells: NDArray[np.intp]  # of the maps
    along: Floats  # from 0 at the root to 1 at the tip
    height: Floats  # around 0; higher ones lie over lower ones
    tilt: Floats  # the slope toward the camera
    # And these of whole hairs.
    pigment: Floats  # around 0
    streak: Floats  # the same, but shared with its neighbors
    luck: Floats  # (2, hairs) in 0..1


def grow_hairs(locks: Locks, maps: Maps, habit: Habit) -> Hairs:
    lock, keys, need = _members(locks, habit)
    draws, t, length = uniform(keys), fractions(habit), locks.length[lock]
    across, ahead, skew, phase, pace, wildness, lift, tone, start, end = draws[:10]
    wild = wildness * wildness * wildness * (0.3 if habit.is_scalp else 1)
    cling = habit.bulk * ramp(wildness, 0.85, 0.55) * (0.5 + 0.5 * locks.inwardness[lock])

    gather = 1 - cling * (0.45 + (0.3 + 0.25 * locks.tightness[lock]) * t)
    sine, cosine = wave(phase, t * (length * (0.7 + 1.8 * pace)), habit)
    radius = habit.wavelength / math.tau * (0.07 + 0.8 * habit.curl**1.6) * (0.5 - 0.36 * cling + 1.6 * wild)
    splay = np.minimum(length, 9) * bell(skew) * (0.1 - 0.06 * cling + 0.42 * wild + 0.16 * (1 - habit.bulk))
    width = LOCK_WIDTH * habit.lock_spacing
    aside = locks.aside[:, lock] + (across - 0.5) * width * gather + radius * sine + (t - 0.4) * splay
    forward = locks.ahead[:, lock] + (ahead - 0.5) * width + radius * habit.curl * cosine
    aside, forward = (offset.clip(-habit.stray, habit.stray) for offset in (aside, forward))
    (line_x, line_y), (heading_x, heading_y) = locks.line.take(lock, 2), locks.heading.take(lock, 2)
    x, y = line_x + forward * heading_x - aside * heading_y, line_y + forward * heading_y + aside * heading_x

    # A hair looks back along itself for the mask, so that its tip may hang past the edge.
    overhang = (end + locks.overhang[lock] + 4 * wild) * (0.1 + 0.9 * habit.bulk) * (0.4 + 1.1 * locks.inwardness[lock])
    overhang -= locks.shortfall[lock] * cling
    middle, middle_x, middle_y = ((values[1:] + values[:-1]) / 2 for values in (t, x, y))
    behind = cells_at(maps, habit, middle_x - overhang * heading_x[1:], middle_y - overhang * heading_y[1:])
    depth = np.maximum(maps.read(DEPTH, behind), locks.depth[:-1, lock] * (wild * 0.6))
    cells, along = cells_at(maps, habit, middle_x, middle_y), (middle - 0.15 * start) / (1 - 0.15 * start - 0.25 * end)
    shown = (along > 0) & (along < 1) & (depth > need) & (maps.read(ALLOWED, cells) > 0)

    # Roots lie deep, and so do the sides of a lock.
    height = middle * (1.5 - middle) * 3.84 - 1.6 + locks.rise[1:, lock] + 0.25 * cosine[1:]
    height += cling * (0.6 * locks.lift[lock] + 0.9 - 2 * np.abs(across - 0.5)) + (0.6 - 0.3 * cling) * bell(lift)
    height += 1.2 * wild + habit.bulk * ((0.35 + 0.01 * habit.length) * locks.tuft_lift[lock] - 0.6)
    tilt = locks.tilt[1:, lock] + sine[1:] * (0.2 - 0.12 * cling + 0.4 * wild + 0.3 * habit.curl) + 0.5 * (0.5 - middle)
    streak = np.asarray(0.45 * cling * locks.tone[lock] + 0.6 * locks.tuft_tone[lock], np.float32)
    return Hairs(x, y, shown, cells, along, height, tilt, bell(tone), streak, draws[10:])


def _members(locks: Locks, habit: Habit) -> tuple[NDArray[np.intp], NDArray[np.uint32], Floats]:
    """Each hair's lock, its hash, and the depth that the maps must have for it to be seen."""
    per_depth = habit.lock_spacing**2 / (habit.hair_width * MEAN_SPAN * habit.length)
    ranks = np.arange(math.ceil(DRAWN_DEPTH * per_depth / math.sqrt(1 - SHORTENING * habit.bulk)))
    keys = scrambled(locks.keys[:, None], ranks + 2)
    needs = (ranks.astype(np.float32) + uniform(scrambled(keys, 0), 1)[0]) / np.float32(per_depth)
    needs *= np.sqrt(locks.shortened)[:, None]
    deepest = np.minimum(1.3 * locks.depth.max(0) + 0.1 * habit.depth, DRAWN_DEPTH)
    lock, rank = np.nonzero(needs < deepest[:, None])
    return lock, keys[lock, rank], needs[lock, rank]
