"""The way beard hair grows out of the skin, lies over it and falls."""

import numpy as np
from numpy.typing import NDArray

from hairlight.core.grids import ramp

from ..geometry import across, unit
from .obstacles import Obstacles
from .regions import spot
from .roots import Roots
from .styles import BeardStyle

# Places on the chart, their reach, and how many degrees the hair there turns from straight down toward the ear.
SLANTS = [
    ((0, 11), (3.5, 6), 0),
    ((8, 11), (4, 6), 22),
    ((16, 15), (5, 6), 34),
    ((23, 30), (6, 8), 2),
    ((0, 38), (9, 12), 0),
    ((16, 44), (8, 9), -6),
    ((45, 22), (14, 14), 20),
    ((68, 25), (14, 14), 16),
    ((85, -10), (12, 18), 4),
    ((0, 64), (20, 10), 0),
    ((55, 56), (22, 10), 40),
]
WHORL, WHORL_REACH = (56, 64), (20, 9)


def growth_directions(roots: Roots, rng: np.random.Generator) -> NDArray:
    """(S, 3), along the skin."""
    weights = np.stack([spot(roots.places, place, reach) for place, reach, _ in SLANTS]) + np.float32(1e-12)
    slant = np.radians(np.array([degrees for *_, degrees in SLANTS], np.float32) @ weights / weights.sum(axis=0))
    # No two sides of a neck are alike.
    eye = WHORL + rng.normal(0, (6, 2), (2, 2))
    x, y = ((roots.places - eye[(roots.sides > 0).astype(int)]) / WHORL_REACH).astype(np.float32).T
    swirl = 3 * np.exp(-(x * x + y * y))
    backward, downward = np.sin(slant) - swirl * y, np.cos(slant) + swirl * x

    around, down = np.radians(roots.places).T
    meridian = np.stack([-roots.sides * np.sin(around) * np.sin(down), np.cos(around) * np.sin(down), -np.cos(down)], 1)
    meridian = unit(across(meridian, roots.normals))
    parallel = np.cross(roots.normals, meridian) * roots.sides[:, None]
    return unit(meridian * downward[:, None] + parallel * backward[:, None])


def comb(
    obstacles: Obstacles, style: BeardStyle, roots: Roots, travelled: NDArray, rng: np.random.Generator
) -> NDArray:
    """Smooth curves with points at the (S, N) distances from their roots."""
    count = len(travelled)
    grain = growth_directions(roots, rng)
    full_length = travelled[:, -1]
    layer = rng.random(count, np.float32)
    # Short hair is stiff enough to stand, and each hair points its own way.
    standing = ramp(full_length, 0.008, 0.001)
    rise = 0.22 + (0.25 + 0.7 * style.volume) * layer + 0.5 * standing + 0.6 * style.curl**2
    # The lip itself slopes forward.
    rise -= roots.on_lip * (1 - standing) * 0.45 * rise
    scatter = (0.1 + 0.12 * standing + 0.25 * style.curl**2)[:, None] * rng.standard_normal((count, 3), np.float32)
    heading = unit(grain + across(scatter, roots.normals) + roots.normals * rise[:, None])

    fall = _fall(style, roots, grain, full_length) + 0.5 * scatter
    # How high over the skin each hair comes to lie, on top of those that grow further down.
    rest = (0.15 + 0.85 * layer) * (0.35 + style.volume + style.curl**2) * 0.0075 * np.tanh(full_length / 0.026)
    rest *= 1 - 0.45 * roots.on_lip.astype(np.float32)
    stiffness = 0.007 + 0.007 * style.volume + 0.03 * style.curl**3
    point = roots.points
    path = [point]
    for distance, step in zip(travelled.T[1:], np.diff(travelled).T, strict=True):
        heading = unit(
            heading + fall * (np.minimum(distance, step) / stiffness)[:, None] * (0.4 if len(path) < 2 else 1)
        )
        ahead = point + heading * step[:, None]
        height, normal = obstacles.roughly(ahead)
        shortfall = rest * (1 - np.exp(-distance / (1.6 * rest + 0.002))) - height
        push = np.clip(shortfall, 0, step) * ramp(distance, 0.001, 0.004)
        heading = unit(ahead + normal * push[:, None] - point)
        point = point + heading * step[:, None]
        path.append(point)
    return np.stack(path, axis=1)


def _fall(style: BeardStyle, roots: Roots, grain: NDArray, full_length: NDArray) -> NDArray:
    """Where each hair tends: short hair keeps to its grain; long hair hangs, and is brushed toward the chin."""
    around, down = roots.places.T
    on_side = ramp(around, 15, 55)
    outward = roots.sides * on_side * (0.9 * style.flare - 0.22 * ramp(down, 50, 25) + 0.1 * style.volume)
    forward = 0.16 + 0.26 * np.maximum(ramp(around, 30, 80) * ramp(down, -10, 20), ramp(down, 48, 70))
    hanging = np.stack([outward, -forward, -np.ones_like(down)], axis=1)
    weight = ramp(full_length, 0.003, 0.024) * np.where(roots.on_lip, np.float32(0.3), np.float32(1))
    return unit(grain + (hanging - grain) * weight[:, None])
