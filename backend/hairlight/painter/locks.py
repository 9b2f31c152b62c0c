"""Locks: lines traced along the direction field, and the waves and relief that their hairs share.

Places are in millimeters from the photo's corner. Arrays are (points along a lock, locks), or one value a lock.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.grids import ramp
from ..core.strands import Floats
from ..core.view import Box
from .chance import bell, clouds, lattice_keys, scrambled, uniform
from .habit import Habit
from .maps import ALLOWED, DEPTH, DIRECTION, INWARDNESS, Maps
from .windows import between, centers, sides

SHORTENING = 0.55  # of the hair at the mask's edge


@dataclass(frozen=True, eq=False)
class Locks:
    keys: NDArray[np.uint32]
    line: Floats  # x and y come first, as in `heading`
    heading: Floats
    aside: Floats  # the wave, across the line
    ahead: Floats  # and along it, which makes a coil
    rise: Floats  # and toward the camera
    tilt: Floats
    depth: Floats  # of the maps, under the line
    length: Floats
    shortened: Floats  # by lying near the mask's edge
    inwardness: Floats
    tightness: Floats  # in 0..1
    overhang: Floats  # how far its tips hang past the mask's edge
    shortfall: Floats  # and how far short of it they end
    lift: Floats  # this and the rest are around 0
    tone: Floats
    tuft_lift: Floats
    tuft_tone: Floats


def grow_locks(maps: Maps, habit: Habit, window: Box) -> Locks | None:
    """All those that may cross a window of the photo's pixels."""
    keys, middles = _lock_middles(maps, habit, window)
    if not len(keys):
        return None
    tuft_lift, tuft_tone, tuft_tilt = (
        clouds(middles.T / (size * habit.tuft), habit.seed, use) for use, size in ((6, 0.7), (7, 1.3), (8, 1))
    )
    size, turn, phase, pace, lift, tone, tightness = uniform(scrambled(keys, 1), 7)
    inwardness = maps.read(INWARDNESS, cells_at(maps, habit, *middles))
    shortened = np.asarray(1 - SHORTENING * habit.bulk * (1 - inwardness), np.float32)
    length = habit.length * (0.75 + 0.45 * size) * shortened
    line, heading = _trace(maps, habit, middles, length)
    t = fractions(habit)
    sine, cosine = wave(phase, t * length * (0.7 + 0.6 * pace), habit)
    radius = habit.wavelength / math.tau * (0.03 + 1.3 * habit.curl**2) * (0.5 + tightness)
    return Locks(
        keys=keys,
        line=line,
        heading=heading,
        aside=radius * sine + (t - 0.5) * np.minimum(length, 14) * 0.07 * bell(turn),
        ahead=radius * cosine * habit.curl,
        rise=0.6 * habit.curl * cosine,
        tilt=sine * (0.12 + 0.7 * habit.curl) + 0.2 * tuft_tilt,
        depth=maps.read(DEPTH, cells_at(maps, habit, *line)),
        length=length,
        shortened=shortened,
        inwardness=inwardness,
        tightness=tightness,
        overhang=3 * size * size,
        shortfall=habit.ragged * ramp(size, 0.6, 0) * shortened,
        lift=bell(lift),
        tone=bell(tone),
        tuft_lift=tuft_lift,
        tuft_tone=tuft_tone,
    )


def fractions(habit: Habit) -> Floats:
    """(points, 1), from 0 at the root to 1 at the tip."""
    return np.linspace(0, 1, habit.segments + 1, dtype=np.float32)[:, None]


def wave(phase: Floats, distance: Floats, habit: Habit) -> tuple[Floats, Floats]:
    angle = math.tau * (phase + distance / habit.wavelength)
    return np.sin(angle), np.cos(angle)


def cells_at(maps: Maps, habit: Habit, x: Floats, y: Floats) -> NDArray[np.intp]:
    scale = np.float32(habit.millimeter / habit.cell)
    return maps.cells(x * scale, y * scale)


def _lock_middles(maps: Maps, habit: Habit, window: Box) -> tuple[NDArray[Any], Floats]:
    """One in each cell of a lattice: wholly random ones look blotchy."""
    edges = np.array(sides(window)) / habit.millimeter + np.array([-1, -1, 1, 1]) * habit.reach
    lattice = between(*(np.floor(edges / habit.lock_spacing).astype(int) + np.array([0, 0, 1, 1])))
    keys = lattice_keys(lattice, habit.seed, 0).ravel()
    middles = (centers(lattice).reshape(-1, 2).T + uniform(keys, 2) - 0.5) * np.float32(habit.lock_spacing)
    kept = maps.read(ALLOWED, cells_at(maps, habit, *middles)) > 0
    return keys[kept], middles[:, kept]


def _trace(maps: Maps, habit: Habit, middles: Floats, lengths: Floats) -> tuple[Floats, Floats]:
    """The locks' lines and headings, both ways from their middles."""
    count, first = habit.segments, habit.segments // 2
    line, heading = np.empty((2, 2, count + 1, len(lengths)), np.float32)
    line[:, first], heading[:, first] = middles, maps.read(DIRECTION, cells_at(maps, habit, *middles))
    for way, indices in ((1, range(first + 1, count + 1)), (-1, range(first - 1, -1, -1))):
        stride = lengths * (way / count)
        for index in indices:
            point, last = line[:, index - way], heading[:, index - way]
            found = maps.read(DIRECTION, cells_at(maps, habit, *(point + last * (stride / 2))))
            agreement = found[0] * last[0] + found[1] * last[1]
            heading[:, index] = np.where(agreement == 0, last, found * np.sign(agreement))
            line[:, index] = point + heading[:, index] * stride
    return line, heading
