"""The shapes of the hairs: locks are traced along the direction field, and hairs gather and curl around them.

Places are in millimeters from the photo's corner. Arrays are (points along a hair, hairs).
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.strands import Floats
from ..core.view import Box
from .chance import bell, clouds, lattice_keys, scrambled, uniform
from .habit import DRAWN_DEPTH, Habit
from .maps import ALLOWED, DEPTH, DIRECTION, INWARDNESS, Maps
from .windows import between, centers, ramp, sides

TURN = np.float32(2 * math.pi)
SHORTENING = 0.55  # of the hair at the mask's edge
MEAN_SPAN = 0.8  # of a lock, that one of its hairs runs along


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
    luck: Floats  # (2, hairs) in 0..1


def grow(maps: Maps, habit: Habit, window: Box) -> Hairs | None:
    """All the hairs that may cross a window of the photo's pixels."""
    keys, middles = _lock_middles(maps, habit, window)
    if not len(keys):
        return None
    tuft_lift, tuft_tone, tuft_tilt = (
        clouds(middles.T / (size * habit.tuft), habit.seed, use) for use, size in ((6, 0.7), (7, 1.3), (8, 1))
    )
    size, turn, phase, pace, lift, tone, tightness = uniform(scrambled(keys, 1), 7)
    inward = maps.read(INWARDNESS, _cells(maps, habit, *middles))
    shortened = 1 - SHORTENING * habit.bulk * (1 - inward)
    lengths = habit.length * (0.75 + 0.45 * size) * shortened
    line, heading, deepest = _trace(maps, habit, middles, lengths)
    t = np.linspace(0, 1, habit.segments + 1, dtype=np.float32)[:, None]
    angle = TURN * (phase + t * lengths * (0.7 + 0.6 * pace) / habit.wavelength)
    radius = habit.wavelength / (2 * math.pi) * (0.03 + 1.3 * habit.curl**2) * (0.5 + tightness)
    lock_tilt = np.sin(angle) * (0.12 + 0.7 * habit.curl) + 0.2 * tuft_tilt
    lock_aside = radius * np.sin(angle) + (t - 0.5) * np.minimum(lengths, 14) * 0.07 * bell(turn)
    lock_ahead = radius * np.cos(angle) * habit.curl

    per_depth = habit.lock_spacing**2 / (habit.hair_width * MEAN_SPAN * habit.length)
    ranks = np.arange(math.ceil(DRAWN_DEPTH * per_depth / math.sqrt(1 - SHORTENING * habit.bulk)))
    all_keys = scrambled(keys[:, None], ranks + 2)
    needs = (ranks.astype(np.float32) + uniform(scrambled(all_keys, 0), 1)[0]) / np.float32(per_depth)
    needs *= np.sqrt(shortened)[:, None]
    lock, rank = np.nonzero(needs < np.minimum(deepest, DRAWN_DEPTH)[:, None])
    need, draws = needs[lock, rank], uniform(all_keys[lock, rank])
    across, ahead, skew, own_phase, own_pace, wildness, own_lift, own_tone, start, end = draws[:10]

    wild = wildness * wildness * wildness * (0.3 if habit.is_scalp else 1)
    length = lengths[lock]
    cling = habit.bulk * ramp(wildness, 0.85, 0.55) * (0.5 + 0.5 * inward[lock])
    gather = 1 - cling * (0.45 + (0.3 + 0.25 * tightness[lock]) * t)
    own_angle = TURN * (own_phase + t * (length * (0.7 + 1.8 * own_pace) / habit.wavelength))
    own_radius = habit.wavelength / (2 * math.pi) * (0.07 + 0.8 * habit.curl**1.6) * (0.5 - 0.36 * cling + 1.6 * wild)
    own_sine, own_cosine = np.sin(own_angle), np.cos(own_angle)
    splay = np.minimum(length, 9) * bell(skew) * (0.1 - 0.06 * cling + 0.42 * wild + 0.16 * (1 - habit.bulk))
    aside = (across - 0.5) * (1.7 * habit.lock_spacing) * gather + own_radius * own_sine + (t - 0.4) * splay
    aside = (aside + lock_aside[:, lock]).clip(-habit.stray, habit.stray)
    forward = (ahead - 0.5) * (1.7 * habit.lock_spacing) + own_radius * habit.curl * own_cosine + lock_ahead[:, lock]
    forward = forward.clip(-habit.stray, habit.stray)
    (line_x, line_y), (heading_x, heading_y) = line.take(lock, 2), heading.take(lock, 2)
    x, y = line_x + forward * heading_x - aside * heading_y, line_y + forward * heading_y + aside * heading_x

    middle = (t[1:] + t[:-1]) / 2
    along = (middle - 0.15 * start) / (1 - 0.15 * start - 0.25 * end)
    # A hair looks back along itself for the mask, so that its tip may hang past the edge.
    overhang = (end + 3 * size[lock] ** 2 + 4 * wild) * (0.1 + 0.9 * habit.bulk) * (0.4 + 1.1 * inward[lock])
    overhang -= (habit.ragged * ramp(size, 0.6, 0) * shortened)[lock] * cling
    segment_x, segment_y = (x[1:] + x[:-1]) / 2, (y[1:] + y[:-1]) / 2
    behind = _cells(maps, habit, segment_x - overhang * heading_x[1:], segment_y - overhang * heading_y[1:])
    cells, on_line = _cells(maps, habit, segment_x, segment_y), _cells(maps, habit, *line[:, :-1])
    depth = np.maximum(maps.read(DEPTH, behind), maps.read(DEPTH, on_line)[:, lock] * (wild * 0.6))
    shown = (along > 0) & (along < 1) & (depth > need) & (maps.read(ALLOWED, cells) > 0)
    arch = middle * (1.5 - middle) * 3.2 - 1.33
    height = 0.6 * bell(lift)[lock] * cling + (0.6 - 0.3 * cling) * bell(own_lift) + 1.2 * wild + 1.2 * arch
    height += 0.6 * habit.curl * np.cos(angle)[1:, lock] + 0.25 * own_cosine[1:]
    height += cling * (0.9 - 2 * np.abs(across - 0.5)) + habit.bulk * (0.55 * tuft_lift[lock] - 0.55)
    tilt = (
        lock_tilt[1:, lock] + own_sine[1:] * (0.2 - 0.12 * cling + 0.4 * wild + 0.3 * habit.curl) + 0.5 * (0.5 - middle)
    )
    pigment = 0.4 * cling * bell(tone)[lock] + 0.5 * tuft_tone[lock] + 0.85 * bell(own_tone)
    return Hairs(x, y, shown, cells, along, height, tilt, pigment, draws[10:])


def _cells(maps: Maps, habit: Habit, x: Floats, y: Floats) -> NDArray[np.intp]:
    scale = np.float32(habit.millimeter / habit.cell)
    return maps.cells(x * scale, y * scale)


def _lock_middles(maps: Maps, habit: Habit, window: Box) -> tuple[NDArray[Any], Floats]:
    """One in each cell of a lattice: wholly random ones look blotchy."""
    edges = np.array(sides(window)) / habit.millimeter + np.array([-1, -1, 1, 1]) * habit.reach
    lattice = between(*(np.floor(edges / habit.lock_spacing).astype(int) + np.array([0, 0, 1, 1])))
    keys = lattice_keys(lattice, habit.seed, 0).ravel()
    middles = (centers(lattice).reshape(-1, 2).T + uniform(keys, 2) - 0.5) * np.float32(habit.lock_spacing)
    kept = maps.read(ALLOWED, _cells(maps, habit, *middles)) > 0
    return keys[kept], middles[:, kept]


def _trace(maps: Maps, habit: Habit, middles: Floats, lengths: Floats) -> tuple[Floats, Floats, Floats]:
    """The locks' lines and headings, as (2, points, locks), and the depth of the thickest hair that they pass."""
    count, first = habit.segments, habit.segments // 2
    line, heading = np.empty((2, 2, count + 1, len(lengths)), np.float32)
    line[:, first], heading[:, first] = middles, maps.read(DIRECTION, _cells(maps, habit, *middles))
    for way, indices in ((1, range(first + 1, count + 1)), (-1, range(first - 1, -1, -1))):
        stride = lengths * (way / count)
        for index in indices:
            point, last = line[:, index - way], heading[:, index - way]
            found = maps.read(DIRECTION, _cells(maps, habit, *(point + last * (stride / 2))))
            agreement = found[0] * last[0] + found[1] * last[1]
            heading[:, index] = np.where(agreement == 0, last, found * np.sign(agreement))
            line[:, index] = point + heading[:, index] * stride
    passed = maps.read(DEPTH, _cells(maps, habit, *line)).max(0)
    return line, heading, passed * 1.3 + 0.1 * habit.depth
