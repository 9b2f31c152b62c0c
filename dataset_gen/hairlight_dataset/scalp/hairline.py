"""Where on a head hair grows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator

from ..geometry import lengths, quad_areas, ramp
from ..head.heads import Head

# Degrees around the skull from the face, and the hairline's height there as a share of the skull's over the eyes.
FOREHEAD = [(0, 0.59), (14, 0.6), (30, 0.57), (43, 0.46), (53, 0.27), (63, 0.1)]
EAR = [(72, -0.12), (80, -0.14), (86, 0.1), (104, 0.12), (116, -0.14)]
NAPE = [(130, -0.46), (150, -0.62), (180, -0.66)]
HAIRLINE = PchipInterpolator(*np.transpose(FOREHEAD + EAR + NAPE))
# Hair reaches its full density this far inside the hairline.
FADE = 0.009


@dataclass(frozen=True, eq=False)
class Roots:
    points: NDArray  # (S, 3)
    depths: NDArray  # (S,) how far inside the hairline


def azimuth(head: Head, points: NDArray) -> NDArray:
    """Radians around the skull: 0 at the face, positive on the head's left."""
    return np.arctan2(points[..., 0], head.skull_centre[1] - points[..., 1])


def scalp_depth(head: Head, points: NDArray) -> NDArray:
    """About how far inside the hairline points on the skin are; negative outside."""
    degrees = np.abs(np.degrees(azimuth(head, points)))
    over = points[..., 2] - HAIRLINE(degrees) * head.skull_height
    # Around a head, a degree is about a seventieth of the skull's height.
    return over / np.hypot(1, 70 * HAIRLINE(degrees, 1) * ramp(np.abs(over), 0.04, 0.01))


def scatter_roots(head: Head, count: int, rng: np.random.Generator) -> Roots:
    """Roots that thin out toward the hairline, and are densest on top, where they show."""
    centres = head.vertices[head.quads].mean(axis=1)
    density = ramp(scalp_depth(head, centres), -FADE / 3, FADE) * (1 + 1.5 * ramp(centres[:, 2], 0.02, 0.08))
    areas = quad_areas(head.vertices, head.quads)
    # The lining of the mouth reaches back as far as the ears, but it faces inward.
    is_scalp = (np.sum(areas * (centres - head.skull_centre), axis=1) > 0) & (head.ears[head.quads].max(axis=1) < 0.1)
    is_scalp &= lengths(centres - head.skull_centre) > 0.55 * head.skull_height
    weights = density * lengths(areas) * is_scalp
    a, b, c, d = head.vertices[head.quads[rng.choice(len(weights), count, p=weights / weights.sum())].T]
    u, v = rng.random((2, count, 1), np.float32)
    points = (a + (b - a) * u) * (1 - v) + (d + (c - d) * u) * v
    return Roots(points, scalp_depth(head, points).astype(np.float32))
