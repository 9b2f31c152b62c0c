"""Comb hair away from its parting and let it fall over the head and shoulders."""

import numpy as np
from numpy.typing import NDArray

from hairlight.core.grids import ramp

from ..geometry import across, sample_curves, unit
from ..head.heads import Head
from .envelope import Envelope
from .hairline import Roots
from .styles import HairStyle

STEP = 0.008
# The longest way from a root down to eye level.
OVER_THE_SKULL = 0.22
# The crown, where the parting ends, and the ridge of the shoulders lie this far behind the skull's centre.
CROWN = 0.045
SHOULDER_RIDGE = 0.05


def parting_offset(head: Head, style: HairStyle, points: NDArray) -> NDArray:
    """How far to the head's left of the parting points are. The parting runs toward the middle of the crown."""
    return points[:, 0] - style.parting * (1 - 0.6 * ramp(points[:, 1], 0, head.skull_centre[1] + CROWN))


def comb(head: Head, envelope: Envelope, style: HairStyle, roots: Roots, sides: NDArray, samples: NDArray) -> NDArray:
    """Smooth uncut curves that all end at the style's length, with points at the fractions `samples` of each.

    `sides` is 1 for the roots that are combed to the head's left, and -1 for the others.
    """
    point = roots.points
    heading = _comb_direction(head, style, point, sides)
    on_top = ramp(point[:, 2], -0.02, 0.08)
    # A side parting throws the front of its fuller side up in a sweep.
    sweep = ramp(point[:, 1], 0.05, -0.005) * (sides * style.parting < 0) * ramp(point[:, 2], 0.04, 0.075)
    lift = style.volume * (0.3 + 0.7 * on_top + 0.5 * sweep) * (0.45 + 0.55 * ramp(roots.depths, 0, 0.02))
    # Hair from higher up comes to lie on all the hair that grows beneath it.
    stack = 0.003 + 0.016 * on_top
    # The under layers follow the neck, and so fill the space behind the jaw.
    cling = 0.004 + 0.06 * (1 - on_top) ** 2
    path = [point]
    for step in range(1, round((OVER_THE_SKULL + 1.15 * style.length) / STEP)):
        travelled = step * STEP
        normal = envelope.measure(point)[1]
        lying = ramp(point[:, 2], -0.02, 0.04)
        wish = _comb_direction(head, style, point, sides)
        wish += (unit(across(wish, normal)) - wish) * lying[:, None]
        heading = unit(heading + 0.7 * wish)
        ahead = point + STEP * heading
        distance, normal = envelope.measure(ahead)
        rest = lift * (1 - 0.5 ** (travelled / 0.008)) + stack * min(travelled / 0.12, 1)
        shortfall = rest * (1 - 0.45 * ramp(point[:, 2], -0.08, -0.16)) - distance
        push = np.where(shortfall > 0, np.minimum(0.7 * shortfall, STEP), shortfall * (cling + 0.6 * lying))
        heading = unit(ahead + normal * push[:, None] - point)
        point = point + STEP * heading
        path.append(point)
    curves = np.stack(path, axis=1)
    curves[:, 1:-1] = (curves[:, :-2] + 2 * curves[:, 1:-1] + curves[:, 2:]) / 4
    # In a short cut, the nape grows below the level of the tips.
    steps_above = np.clip((curves[:, 1:, 2] + style.length) / STEP + 1, 0, 1).sum(axis=1).clip(2)
    return sample_curves(curves, steps_above[:, None] / (len(path) - 1) * samples)


def _comb_direction(head: Head, style: HairStyle, points: NDArray, sides: NDArray) -> NDArray:
    x, y, z = (points - head.skull_centre).T
    offset = parting_offset(head, style, points)
    behind_crown = 1.5 * np.maximum(y - CROWN + 0.02, 0)
    outward = unit(np.stack([offset + sides * 0.012 * ramp(y, CROWN + 0.01, CROWN - 0.02), behind_crown], axis=1))
    high = ramp(z, 0.0, 0.095)
    # Hair over the face is swept aside and back, more so on the thinner side of the parting.
    over_face = ramp(y, -0.02, -0.075) * ramp(z, -0.05, 0.02)
    back = over_face * np.where(sides * style.parting < 0, 0.12, 0.3).astype(np.float32) + 0.1 * high
    aside = high + 0.45 * over_face * ramp(np.abs(x), 0.085, 0.04)
    down = 1 - 0.8 * high + 0.45 * over_face
    # Hair that would land on a shoulder slips in front of it or behind it.
    slip = np.tanh((y - SHOULDER_RIDGE) / 0.006) * ramp(np.abs(y - SHOULDER_RIDGE), 0.075, 0.02)
    slip *= 0.45 * ramp(z, -0.06, -0.14)
    inward = x * ramp(z, -0.06, -0.15) * (3.2 * ramp(y, 0.02, 0.06) - 0.4)
    return unit(np.stack([outward[:, 0] * aside - inward, outward[:, 1] * high + back + slip, -down], axis=1))
