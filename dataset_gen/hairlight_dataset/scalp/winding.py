"""Strands that wind about guide curves, which are held as (guides, points, 3)."""

import numpy as np
from numpy.typing import NDArray

from hairlight.core.grids import ramp
from hairlight.core.strands import Strands

from ..geometry import across, lengths, sample_curves, unit

# Fewer would show corners, even in the smooth curve that Blender draws through them.
POINTS_PER_TURN = 5
POINTS_PER_PLAIT = 8
# A ply is back on the same side after this many half widths of the plait.
PLAIT_PERIOD = 6.4


def arc_lengths(curves: NDArray) -> NDArray:
    """How far along its curve each point is."""
    return np.cumsum(lengths(np.diff(curves, axis=1, prepend=curves[:, :1])), axis=1)


def evenly(curves: NDArray, step: float) -> tuple[NDArray, NDArray]:
    """The curves with points a step apart, and their lengths. The shorter ones repeat their tips."""
    arcs = arc_lengths(curves)
    wanted = np.arange(0, arcs.max() + step, step)
    fractions = np.array([np.interp(wanted, arc, np.linspace(0, 1, len(arc))) for arc in arcs])
    return sample_curves(curves, fractions), arcs[:, -1]


def smoothed(curves: NDArray) -> NDArray:
    inner = (curves[:, :-2] + 2 * curves[:, 1:-1] + curves[:, 2:]) / 4
    return np.concatenate([curves[:, :1], inner, curves[:, -1:]], axis=1)


def cross_sections(guides: NDArray, outward: NDArray) -> NDArray:
    """(guides, points, 2, 3): a sideways and an outward axis at each point, which lean to `outward` but never flip."""
    tangents = unit(np.gradient(guides, axis=1))
    up = np.empty_like(guides)
    last = outward[:, 0] + np.array([0.01, 0.02, 0], np.float32)
    for index in range(guides.shape[1]):
        last = up[:, index] = unit(across(last + 0.4 * outward[:, index], tangents[:, index]))
    return np.stack([np.cross(tangents, up), up], axis=2)


def in_section(axes: NDArray, sideways: NDArray, outward: NDArray) -> NDArray:
    """Offsets in space from offsets along the axes of `cross_sections`."""
    return axes[:, :, 0] * sideways[..., None] + axes[:, :, 1] * outward[..., None]


def in_disc(count: int, rng: np.random.Generator) -> NDArray:
    """(2, count, 1): points spread evenly over the unit disc."""
    radius, angle = np.sqrt(rng.random((count, 1), np.float32)), 2 * np.pi * rng.random((count, 1), np.float32)
    return radius * np.stack([np.cos(angle), np.sin(angle)])


def plaited(periods: NDArray, woven: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Where strands lie in the section of a three-strand plait of half width 1, after (strands, points) periods.

    Each ply runs a figure of eight, a third of a period behind the last, and so passes over one and under the other.
    Where `woven` falls to 0 the plies merge into one tuft.
    """
    phase = 2 * np.pi * (periods + rng.integers(3, size=(len(periods), 1)).astype(np.float32) / 3)
    sideways, outward = in_disc(len(periods), rng)
    fullness = 1 + 1.1 * (1 - woven)
    return (
        0.6 * np.sin(phase) * woven + 0.46 * sideways * fullness,
        0.27 * np.sin(2 * phase) * woven + 0.33 * outward * fullness,
    )


def fuzz(shape: tuple[int, ...], size: float, rng: np.random.Generator) -> NDArray:
    """(strands, points, 3): a tremble that is slight on most strands and wild on a few."""
    wildness = size * rng.lognormal(-0.5, 0.8, (shape[0], 1, 1)).astype(np.float32)
    # A table of noise is as good as fresh noise, and far quicker.
    table = smoothed(rng.standard_normal((512, shape[1], 3), np.float32))
    return (
        1.6
        * wildness
        * table[rng.integers(len(table), size=shape[0])]
        * ramp(np.arange(shape[1], dtype=np.float32), 0, 2)[:, None]
    )


def trimmed_strands(curves: NDArray, counts: NDArray, radius: float, rng: np.random.Generator) -> Strands:
    """The first `counts` points of each curve, as strands of about that radius that thin toward their tips."""
    along = np.arange(curves.shape[1], dtype=np.float32) / (counts[:, None] - 1).astype(np.float32)
    radii = radius * rng.uniform(0.85, 1.2, (len(curves), 1)).astype(np.float32) * (1 - 0.7 * along * along * along)
    kept = along <= 1
    return Strands(curves[kept].astype(np.float32), counts.astype(np.int32), radii[kept])
