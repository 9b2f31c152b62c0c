"""The barber's work on combed curves: drawing them to a point, waxing a moustache, and cutting."""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from hairlight.core.grids import ramp

from ..geometry import lengths
from ..head.landmarks import CHIN, LEFT_MOUTH_CORNER, NOSE_BASE
from .roots import Roots
from .styles import BeardStyle

LIP_TOP, LIP_SIDE, BETWEEN_LIPS, JAW_ANGLE = 51, 53, 62, 12


def gather(curves: NDArray, style: BeardStyle, roots: Roots, marks: NDArray, drop: float) -> None:
    """Draws the hair below the chin toward one point, or two, that lie `drop` under it."""
    chin = marks[CHIN]
    fallen = curves[:, :1, 2] - curves[..., 2]
    pull = np.clip((chin[2] + 0.012 - curves[..., 2]) / (drop + 0.012), 0, 1) * ramp(fallen, 0, max(0.6 * drop, 0.014))
    pull *= style.gather * ~roots.on_lip[:, None]
    prongs = chin[0] + roots.sides[:, None] * style.fork / 1000
    curves[..., 0] += (prongs - curves[..., 0]) * (np.minimum(1.25 * pull, style.gather) if style.fork else pull)
    curves[..., 1] += (chin[1] - 0.2 * drop - curves[..., 1]) * pull * 0.85


def wax(style: BeardStyle, roots: Roots, marks: NDArray, size: int, rng: np.random.Generator) -> NDArray:
    """Curves for the moustache's roots, which run sideways into one rope that thins to a tip."""
    points, sides = roots.points[roots.on_lip], roots.sides[roots.on_lip]
    mirror = np.stack([sides, np.ones_like(sides), np.ones_like(sides)], axis=1)
    points = points * mirror
    start = 0.65 * marks[LIP_TOP] + 0.35 * marks[NOSE_BASE] + [0, -0.002, 0]
    tip = np.array(style.wax) / 1000
    tip = tip[0] + (tip - tip[0]) * style.length**0.6
    knots = np.vstack([start, marks[LIP_SIDE] + [-0.002, -0.004, 0.002], marks[LEFT_MOUTH_CORNER] + tip])
    distances = np.concatenate([[0], np.cumsum(lengths(np.diff(knots, axis=0)))])
    rope, total = CubicSpline(distances, knots), distances[-1]

    first = np.interp(points[:, 0], knots[:3, 0], distances[:3])[:, None]
    last = first + (total - first) * rng.uniform(0.2, 1, first.shape) ** 1.3
    along = first + (last - first) * np.linspace(0, 1, size)
    thickness = 0.05 + 0.95 * ((total - along) / (total - first)) ** 1.3
    loft = rng.normal((0, -0.0012, -0.001), (0.0005, 0.001, 0.0012), (len(points), 3))[:, None]
    offsets = points[:, None] - rope(first) + loft * ramp(along - first, 0, 0.005)[..., None]
    return (rope(along) + offsets * thickness[..., None]) * mirror[:, None]


def cut(
    curves: NDArray, style: BeardStyle, roots: Roots, marks: NDArray, drop: float, rng: np.random.Generator
) -> NDArray:
    """The share of each curve's points that the scissors leave: above the hem, and clear of the mouth."""
    x, y, z = np.moveaxis(curves, 2, 0)
    x = np.abs(x - marks[CHIN, 0])
    level = np.full_like(z, -1)
    if style.hem:
        width = 1.3 * marks[JAW_ANGLE, 0] * (1 + style.flare)
        rise = (drop + 0.02) * np.minimum(x / width, 1) ** style.hem + 0.25 * np.maximum(y - marks[CHIN, 1], 0)
        level = marks[CHIN, 2] - drop + rise + rng.normal(0, 0.001 + 0.1 * drop * style.strays, (len(z), 1))
    lip = roots.on_lip
    beside = x[lip] / marks[LEFT_MOUTH_CORNER, 0]
    edge = marks[BETWEEN_LIPS, 2] - style.overhang / 1000 - 0.006 * beside**2 - 0.06 * np.maximum(beside - 1, 0)
    level[lip] = -1 if style.wax else edge + rng.normal(0, 0.0004 + 0.001 * style.strays, (len(edge), 1))
    over = z - level
    shares = np.clip(over[:, :-1] / np.maximum(over[:, :-1] - over[:, 1:], 1e-6), 0, 1)
    return np.minimum.accumulate(shares, axis=1).mean(axis=1).clip(0.3, 1)
