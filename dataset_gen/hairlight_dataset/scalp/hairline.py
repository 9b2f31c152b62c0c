"""Where on a head hair grows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator

from hairlight.core.grids import ramp

from ..geometry import lengths, quad_areas, unit
from ..head.heads import Head

# Degrees around the skull from the face, and the hairline's height there as a share of the skull's over the eyes.
FOREHEAD = [(0, 0.59), (14, 0.6), (30, 0.57), (43, 0.46), (53, 0.27), (63, 0.1)]
EAR = [(72, -0.12), (80, -0.14), (86, 0.1), (104, 0.12), (116, -0.14)]
NAPE = [(130, -0.46), (150, -0.62), (180, -0.66)]
HAIRLINE = PchipInterpolator(*np.transpose(FOREHEAD + EAR + NAPE))
# Hair reaches its full density this far inside the hairline.
FADE = 0.009
CROWN_DIRECTION = (0.1, 0.6, 0.8)  # from the skull's centre


@dataclass(frozen=True, eq=False)
class Roots:
    points: NDArray  # (S, 3)
    depths: NDArray  # (S,) how far inside the hairline


def azimuth(head: Head, points: NDArray) -> NDArray:
    """Radians around the skull: 0 at the face, positive on the head's left."""
    return np.arctan2(points[..., 0], head.skull_centre[1] - points[..., 1])


def crown(head: Head) -> NDArray:
    """The point on the skin that short hair spirals out from."""
    toward = unit(head.vertices - head.skull_centre) @ unit(np.array(CROWN_DIRECTION))
    return head.vertices[toward.argmax()]


def scalp_depth(head: Head, points: NDArray, recession: float = 0) -> NDArray:
    """About how far inside the hairline points on the skin are; negative outside."""
    degrees = np.abs(np.degrees(azimuth(head, points)))
    over = points[..., 2] - HAIRLINE(degrees) * head.skull_height
    # Around a head, a degree is about a seventieth of the skull's height.
    depth = over / np.hypot(1, 70 * HAIRLINE(degrees, 1) * ramp(np.abs(over), 0.04, 0.01))
    return np.minimum(depth, _depth_behind_baldness(head, points, recession)) if recession else depth


def _depth_behind_baldness(head: Head, points: NDArray, recession: float) -> NDArray:
    """Hair retreats from the temples first, then thins at the crown; a rim around the sides and the back stays."""
    x, y, z = np.moveaxis(points - head.skull_centre, -1, 0) / head.skull_height
    brow = head.vertices[head.vertices[:, 2] > 0.01, 1].min()
    y *= head.skull_height / (head.skull_centre[1] - brow)  # from -1 at the brow to 1 at the back
    temples = ramp(np.abs(x), 0.03, 0.4)
    front = -1.02 + recession * (0.45 + 0.8 * temples) + 2 * ramp(np.array(recession), 0.55, 1)
    on_top = np.minimum(0.6 * (y - front), 0.2 * lengths(points - crown(head)) / head.skull_height + 0.5 - recession)
    rim = 0.5 - 0.04 * recession - 0.9 * recession * ramp(y, -0.25, -0.85)
    return np.maximum(on_top, 0.6 * (rim - z)) * head.skull_height


def scatter_roots(head: Head, count: int, rng: np.random.Generator, recession: float, top: float = 2.5) -> Roots:
    """Roots that thin out toward the hairline. They are `top` times as dense on top, where long hair shows them."""
    centres = head.vertices[head.quads].mean(axis=1)
    density = ramp(scalp_depth(head, centres, recession), -FADE / 3, FADE)
    density *= 1 + (top - 1) * ramp(centres[:, 2], 0.02, 0.08)
    areas = quad_areas(head.vertices, head.quads)
    # The lining of the mouth reaches back as far as the ears, but it faces inward.
    is_scalp = (np.sum(areas * (centres - head.skull_centre), axis=1) > 0) & (head.ears[head.quads].max(axis=1) < 0.1)
    is_scalp &= lengths(centres - head.skull_centre) > 0.55 * head.skull_height
    weights = density * lengths(areas) * is_scalp
    a, b, c, d = head.vertices[head.quads[rng.choice(len(weights), count, p=weights / weights.sum())].T]
    u, v = rng.random((2, count, 1), np.float32)
    points = (a + (b - a) * u) * (1 - v) + (d + (c - d) * u) * v
    return Roots(points, scalp_depth(head, points, recession).astype(np.float32))
