"""What is too fine for the vertices: pores, freckles, moles and wrinkles, as two pictures on the standard man.

Each has a tint in RGB, where a half changes nothing, and a height in alpha, where a half is level.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline

from hairlight.core.grids import ramp

from .complexion import BLOOD, MELANIN
from .identity import Identity
from .patterns import blur, clouds, dots

RELIEF = 0.002  # metres, from an alpha of 0 to one of 1
TILE, TILE_PIXELS = 0.16, 384  # the grain repeats after this many metres
CHART, CHART_PIXELS = 0.28, 640  # the face's picture is this many metres across
CELL = 1000 * CHART / CHART_PIXELS  # millimetres
AXIS, MIDDLE = 0.07, -0.05  # the Y that the chart is wrapped around, and the Z of its middle
# Millimetres around and up from between the eyes, the age at which it starts to show, its depth and its half-width.
FOLDS = [
    ([(5, 7), (5.5, 15), (7.5, 26)], 32, 0.5, 0.9),  # frown
    ([(0, 3), (4, 3), (9, 1)], 45, 0.3, 0.7),
    ([(44, -1), (52, 2), (62, 8)], 32, 0.25, 0.55),  # crow's feet
    ([(44, -3), (54, -3), (66, -2)], 27, 0.3, 0.6),
    ([(43, -6), (53, -9), (63, -15)], 30, 0.3, 0.6),
    ([(41, -10), (49, -16), (55, -26)], 42, 0.25, 0.6),
    ([(19, -7), (30, -9.5), (44, -7)], 0, 0.25, 0.55),  # under the eye
    ([(17, -7), (28, -13), (45, -12)], 22, 0.25, 0.6),
    ([(15, -8), (25, -17), (35, -20), (47, -17)], 33, 0.55, 1.3),
    ([(16, -2), (22, 3.2), (32, 5), (45, 0)], -40, 0.35, 0.6),  # the upper lid's crease
    ([(15, -38), (22, -49), (29, -62), (32, -78)], 18, 0.7, 2.0),  # from the nose to the mouth
    ([(23, -73), (26, -80), (28, -96)], 42, 0.55, 1.3),
    ([(39, -55), (41, -72), (37, -95)], 50, 0.45, 1.4),
    ([(0, -89), (8, -89.5), (17, -94)], 20, 0.3, 1.1),
    ([(0, -142), (50, -134), (130, -108)], 20, 0.35, 0.9),  # the neck
    ([(0, -158), (50, -150), (130, -122)], 30, 0.35, 0.9),
]


def chart_positions(standard: NDArray) -> NDArray:
    """(V, 2): where points of the standard man are in the face's picture, which spans 0 to 1."""
    x, y, z = standard.T
    return 0.5 + np.column_stack([0.085 * np.arctan2(x, AXIS - y), z - MIDDLE]) / CHART


def grain(person: Identity) -> NDArray:
    """A tile for all of the skin."""
    rng, old, shape = np.random.default_rng([person.seed, 1]), person.shape.age, (TILE_PIXELS, TILE_PIXELS)
    everywhere = np.ones(shape)
    pores = dots(rng, 0.07 * everywhere, 0.65)
    moles = ramp(dots(rng, rng.uniform(1e-5, 6e-5) * everywhere, 1.8), 0.25, 0.6)
    melanin = 0.24 * (pores - pores.mean()) + 0.75 * moles + 0.25 * dots(rng, (8e-4 + 0.002 * old) * everywhere, 1.3)
    melanin += (0.03 + 0.015 * old) * (clouds(rng, shape, 1.2) + 0.8 * clouds(rng, shape, 3))
    blood = 0.038 * (clouds(rng, shape, 1.3) + clouds(rng, shape, 3)) + 0.3 * dots(rng, 1e-4 * everywhere, 2)
    height = (1 + 0.6 * old) * (-0.08 * pores + 0.028 * clouds(rng, shape, 1.5) + 0.04 * clouds(rng, shape, 4))
    return _picture(person, melanin, blood, height + 0.15 * moles)


def face_marks(person: Identity) -> NDArray:
    """Lines where the face folds, and spots where the sun falls."""
    rng, old, shape = np.random.default_rng([person.seed, 2]), person.shape.age, (CHART_PIXELS, CHART_PIXELS)
    steps = (np.arange(CHART_PIXELS, dtype=np.float32) + 0.5 - CHART_PIXELS / 2) * CELL
    u, z = steps[None], steps[:, None] + 1000 * MIDDLE

    def patch(across: float, up: float, width: float, height: float) -> NDArray:
        return np.exp(-(((np.abs(u) - across) / width) ** 2)) * np.exp(-(((z - up) / height) ** 2))

    sunlit = patch(0, -22, 50, 20) + 0.5 * patch(0, 42, 55, 25) + 0.3 * patch(55, -25, 35, 55)
    melanin = 0.3 * np.tanh(1.5 * dots(rng, 0.035 * person.freckles * sunlit, 1.25)) * (0.4 + person.freckles)
    spots = dots(rng, 8e-4 * old**2 * (patch(62, 0, 25, 50) + patch(0, 65, 60, 25)), 3.5)
    melanin += 0.3 * ramp(spots * (1 + 0.25 * clouds(rng, shape, 2)), 0.15, 0.7)
    wide_pores = dots(rng, 0.05 * (patch(26, -32, 18, 16) + patch(0, -34, 12, 14) + 0.5 * patch(0, 22, 20, 18)), 0.8)

    creases, swell = _creases(person, rng)
    creases *= 1 + 0.3 * clouds(rng, shape, 5)
    # Fine lines cross the lips, and with age the skin around the eyes.
    fine = 0.05 * clouds(rng, shape, (5, 0.9)) * ramp(patch(0, -74, 24, 10), 0.3, 0.6)
    fine += old * clouds(rng, shape, (0.9, 6)) * (0.05 * patch(38, -10, 22, 12) + 0.02 * patch(0, 40, 55, 22))
    melanin += 0.42 * creases + 0.16 * wide_pores - 0.9 * fine
    blood = 0.2 * creases + 0.07 * clouds(rng, shape, 1.3) * patch(25, -34, 32, 18)
    return _picture(person, melanin, blood, fine + swell - creases - 0.07 * wide_pores)


def _creases(person: Identity, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """The depth of the wrinkles in millimetres, and the height of the skin that swells beside them."""
    across, arch = np.linspace(0, 1, 5), rng.uniform(0, 3)
    bend = np.array([0, 0.2, 1, 0.7, -1.2]) * arch
    forehead = [
        (list(zip(across * rng.uniform(36, 56), up + bend, strict=True)), rng.uniform(20, 45), 0.4, 0.85)
        for up in 28 + np.cumsum(rng.uniform(4.5, 9, rng.integers(3, 6)))
    ]
    by_width: dict[float, NDArray] = {}
    along = np.linspace(0, 1, 300)
    for points, onset, depth, width in FOLDS + forehead:
        depth *= np.clip((person.age - onset) / 40, 0, 1.1) * rng.uniform(0.5, 1.2)
        knots = np.array(points, float)
        fade = np.sin(np.pi * (along if knots[0, 0] else 0.5 + along / 2)).clip(0) ** 0.7
        canvas = by_width.setdefault(width, np.zeros((CHART_PIXELS, CHART_PIXELS), np.float32))
        for side in (1, -1):
            wander = rng.normal(0, 0.5, knots.shape) * (knots[:, :1] > 0)
            line = make_interp_spline(np.linspace(0, 1, len(knots)), knots + wander, k=2)(along)
            cells = (line * (side, 1) - (0, 1000 * MIDDLE)) / CELL + CHART_PIXELS / 2
            ink = np.hypot(*np.gradient(cells, axis=0).T) * fade * depth * (2 * np.pi) ** 0.5 * width / CELL
            np.add.at(canvas, tuple(cells.astype(int).clip(0, CHART_PIXELS - 1).T[::-1]), ink)
    creases = np.sum([blur(canvas, width / CELL) for width, canvas in by_width.items()], axis=0)
    return creases, 0.8 * blur(creases, 3 / CELL)


def _picture(person: Identity, melanin: NDArray, blood: NDArray, millimetres: NDArray) -> NDArray:
    blood = blood * np.interp(person.skin_tone, (1, 10), (1, 0.35))
    tint = np.exp(-melanin[..., None] * MELANIN - blood[..., None] * BLOOD)
    return np.dstack([tint / 2, 0.5 + millimetres / (1000 * RELIEF)]).clip(0, 1).astype(np.float32)
