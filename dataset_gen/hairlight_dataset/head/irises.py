"""An eyeball that looks along +Z, and its colors in linear RGB."""

import numpy as np
from numpy.typing import NDArray

from hairlight.core.grids import ramp

from ..geometry import lengths, unit
from .heads import Head

RINGS, SEGMENTS = 56, 64
# Around the pupil, halfway out, and near the rim.
IRISES = {
    "blue": [(0.11, 0.115, 0.1), (0.105, 0.155, 0.205), (0.06, 0.1, 0.15)],
    "gray": [(0.13, 0.1, 0.06), (0.125, 0.15, 0.165), (0.075, 0.1, 0.12)],
    "green": [(0.13, 0.065, 0.02), (0.12, 0.115, 0.05), (0.065, 0.095, 0.065)],
    "hazel": [(0.09, 0.035, 0.01), (0.12, 0.07, 0.02), (0.07, 0.06, 0.025)],
    "brown": [(0.04, 0.015, 0.006), (0.075, 0.03, 0.01), (0.05, 0.022, 0.009)],
    "dark-brown": [(0.016, 0.007, 0.004), (0.028, 0.012, 0.006), (0.02, 0.009, 0.005)],
}
PUPIL, RIM = (0.002, 0.002, 0.002), (0.012, 0.016, 0.016)
WHITES = np.array([(0.6, 0.58, 0.57), (0.68, 0.62, 0.59), (0.58, 0.34, 0.3)])
# From the eye's axis, as shares of its radius.
STOPS = (0.155, 0.185, 0.27, 0.365, 0.42, 0.46, 0.7, 1.0)


def eyeball() -> tuple[NDArray, NDArray]:
    """The vertices and quads of a unit sphere whose rings crowd around the iris, where the color changes."""
    polar, turn = np.meshgrid(
        np.pi * np.linspace(0.02, 1, RINGS) ** 2, np.linspace(0, 2 * np.pi, SEGMENTS, endpoint=False), indexing="ij"
    )
    directions = np.stack([np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)], 2).reshape(-1, 3)
    grid = np.arange(RINGS * SEGMENTS).reshape(RINGS, SEGMENTS)
    turned = np.roll(grid, -1, axis=1)
    return directions, np.stack([grid[:-1], grid[1:], turned[1:], turned[:-1]], axis=2).reshape(-1, 4)


def eye_colors(directions: NDArray, iris: str, dullness: float, seed: int) -> NDArray:
    """(V, 3) for unit vectors from the eye's centre. A dullness of 1 turns the white to ivory."""
    x, y, z = directions.T
    from_axis = np.where(z > 0, np.hypot(x, y), 1)
    rings = np.array([PUPIL, *IRISES[iris], RIM, *WHITES * np.power([0.68, 0.6, 0.5], dullness)])
    colors = np.column_stack([np.interp(from_axis, STOPS, channel) for channel in rings.T])
    spokes = np.random.default_rng(seed).uniform(-0.45, 0.45, SEGMENTS)
    fibres = np.interp(np.arctan2(y, x), np.linspace(-np.pi, np.pi, len(spokes)), spokes)
    return colors * (1 + fibres * ramp(from_axis, 0.42, 0.35))[:, None]


def cornea_normals(directions: NDArray, bulge: float) -> NDArray:
    """The cornea is rounder than the eyeball, which makes its reflections small. A real bulge would pierce the lids."""
    over_iris = ramp(directions[:, 2], 0.84, 0.91)
    return unit(directions * (1 + np.outer(bulge * over_iris, [0.9, 0.9, 0])))


def lid_shadows(head: Head, directions: NDArray) -> NDArray:
    """(V, 3) tints for directions from the left eye's centre: the lashes' shadow, and the pink of the corners."""
    x, _, z = directions.T
    under_lid = _lid_heights(unit(head.upper_lid - head.eye_centre), x) - z
    corners = np.maximum(ramp(x, -0.45, -0.8), 0.5 * ramp(x, 0.55, 0.9))
    return (1 - 0.6 * ramp(under_lid, 0.26, 0.04))[:, None] * (1 - np.outer(corners, [0.12, 0.45, 0.45]))


def between_lids(head: Head, points: NDArray) -> NDArray:
    """Whether each point is where an open eye shows."""
    x, z = np.abs(points[:, 0]), points[:, 2]
    between = (z < _lid_heights(head.upper_lid, x) - 0.001) & (z > _lid_heights(head.lower_lid, x) + 0.001)
    return between & (lengths(points - _eye_centres(head, points)) < 1.25 * head.eye_radius)


def sink_eyes(head: Head, points: NDArray) -> NDArray:
    """The points of a sculpt, with those that show between the lids drawn back to where our eyeballs hide them."""
    centres = _eye_centres(head, points)
    sunk = centres + 0.8 * head.eye_radius * unit(points - centres)
    return np.where(between_lids(head, points)[:, None], sunk, points)


def _eye_centres(head: Head, points: NDArray) -> NDArray:
    return head.eye_centre * np.where(points[:, :1] > 0, 1, [-1, 1, 1])


def _lid_heights(lid: NDArray, x: NDArray) -> NDArray:
    return np.interp(x, *lid[lid[:, 0].argsort()][:, ::2].T)
