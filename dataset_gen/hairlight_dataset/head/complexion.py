"""Linear RGB colors for the vertices of the skin and the eyes."""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial import KDTree

from ..geometry import lengths, ramp
from ..scalp.hairline import scalp_depth
from .brows import brow_cover
from .heads import Head

SKIN = (0.6, 0.37, 0.265)
BLUSH = (0.6, 0.24, 0.19)
LIPS = (0.44, 0.12, 0.115)
EYELID = (0.33, 0.165, 0.125)
LASH_LINE = (0.025, 0.014, 0.012)
BROW = (0.13, 0.075, 0.05)
SCALP = (0.2, 0.125, 0.09)
# From the middle of the pupil outward, by the distance from the eye's axis as a share of its radius.
EYE_RINGS = [
    (0.0, (0.002, 0.002, 0.002)),
    (0.155, (0.002, 0.002, 0.002)),
    (0.185, (0.13, 0.065, 0.02)),
    (0.27, (0.12, 0.115, 0.05)),
    (0.365, (0.065, 0.095, 0.065)),
    (0.42, (0.012, 0.016, 0.016)),
    (0.46, (0.6, 0.58, 0.57)),
    (0.7, (0.68, 0.62, 0.59)),
    (1.0, (0.58, 0.34, 0.3)),
]


def skin_colors(head: Head) -> NDArray:
    """(V, 3): skin with light makeup, darker under the brows and the hair."""
    points = np.column_stack([np.abs(head.vertices[:, 0]), head.vertices[:, 1:]])

    def around(centre: NDArray, radius: float) -> NDArray:
        return np.exp(-((lengths(points - centre) / radius) ** 2))

    def near_lid(lid: NDArray, start: float, end: float) -> NDArray:
        line = PchipInterpolator(np.linspace(0, 1, len(lid)), lid)(np.linspace(0, 1, 60))
        return ramp(KDTree(line).query(points, distance_upper_bound=end)[0], end, start)

    grain = gaussian_filter(np.random.default_rng(0).standard_normal((48, 48, 48)), 0.8, mode="wrap")
    mottling = ramp(map_coordinates(grain, head.vertices.T / 0.002, order=1, mode="grid-wrap"), -0.5, 0.9)
    layers = [
        (BLUSH, 0.5 * around(head.eye_centre + np.array([0.014, -0.01, -0.031]), 0.021)),
        (BLUSH, 0.4 * around(points[points[:, 1].argmin()], 0.014)),
        (BLUSH, 0.5 * head.ears),
        (BLUSH, 0.3 * mottling),
        (LIPS, 0.9 * head.lips**1.5),
        (EYELID, 0.75 * near_lid(head.upper_lid, 0.002, 0.011)),
        (EYELID, 0.6 * near_lid(head.lower_lid, 0.001, 0.004)),
        (LASH_LINE, 0.95 * near_lid(head.upper_lid, 0.001, 0.0026)),
        (BROW, 0.55 * brow_cover(head, points)),
        (SCALP, ramp(scalp_depth(head, points), -0.002, 0.016) * (1 - head.ears)),
    ]
    colors = np.tile(SKIN, (len(points), 1))
    for color, cover in layers:
        colors += (color - colors) * cover[:, None]
    return colors


def eye_colors(directions: NDArray, seed: int) -> NDArray:
    """(V, 3) for unit vectors from the centre of an eye that looks along +Z."""
    x, y, z = directions.T
    from_axis = np.where(z > 0, np.hypot(x, y), 1)
    stops = [stop for stop, _ in EYE_RINGS]
    channels = np.transpose([color for _, color in EYE_RINGS])
    colors = np.column_stack([np.interp(from_axis, stops, channel) for channel in channels])
    spokes = np.random.default_rng(seed).uniform(-0.45, 0.45, 64)
    fibres = np.interp(np.arctan2(y, x), np.linspace(-np.pi, np.pi, len(spokes)), spokes)
    return colors * (1 + fibres * ramp(from_axis, 0.42, 0.35))[:, None]
