"""Hair colors, as the melanin that makes them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .errors import HairlightError
from .strands import Strands

MAX_COLORS = 64
DULLNESS = 0.011  # the mean absorption of the gray that the darker shades have besides
EUMELANIN, PHEOMELANIN = np.array([0.506, 0.841, 1.653]), np.array([0.343, 0.733, 1.924])  # absorption, in Cycles


@dataclass(frozen=True)
class HairColor:
    """Each amount is from 0 to 1; the first two are those of Blender's Principled Hair."""

    name: str
    melanin: float
    redness: float
    gray: float = 0.0  # the share of white strands

    def __post_init__(self) -> None:
        for amount in ("melanin", "redness", "gray"):
            if not 0 <= getattr(self, amount) <= 1:
                raise HairlightError(f"A hair color's {amount} must be from 0 to 1, not {getattr(self, amount):g}.")

    @property
    def albedo(self) -> NDArray:
        """(3,): about the linear RGB of a mass of the pigmented strands, fitted to Cycles under even white light.

        The colorless sheen of the strands, which depends on where the lamps are, adds about 0.06 to it there.
        """
        absorption = -np.log(max(1 - self.melanin, 1e-4)) * (EUMELANIN + (PHEOMELANIN - EUMELANIN) * self.redness)
        return 0.013 + 0.97 * np.exp(-3.63 * (absorption + DULLNESS) ** 0.6)

    @property
    def mixed_albedo(self) -> NDArray:
        """(3,): the same with the white strands mixed in."""
        return self.albedo + (WHITE.albedo - self.albedo) * self.gray**1.3


WHITE = HairColor("unpigmented", 0.01, 0.3)
COLORS = (
    HairColor("dark-brown", 0.85, 0.4),
    HairColor("blond", 0.29, 0.15),
    HairColor("salt-and-pepper", 0.93, 0.15, 0.42),
    HairColor("ginger", 0.56, 1.0),
    HairColor("black", 0.98, 0.15),
    HairColor("white", 0.7, 0.1, 0.93),
    HairColor("light-brown", 0.6, 0.2),
    HairColor("auburn", 0.75, 1.0),
)


def hair_colors(count: int) -> tuple[HairColor, ...]:
    """The named colors, then shades spread evenly over the natural ones. A longer list starts with the shorter."""
    if not 1 <= count <= MAX_COLORS:
        raise HairlightError(f"The number of hair colors must be from 1 to {MAX_COLORS}, not {count}.")
    return (*COLORS, *map(_shade, range(len(COLORS), count)))[:count]


def _shade(index: int) -> HairColor:
    # Roberts' sequence: however many are taken, they fill the cube evenly.
    dark, red, old = ((0.5 + index / 1.2207440846**power) % 1 for power in (1, 2, 3))
    melanin, redness, gray = 0.22 + 0.77 * dark**0.7, 0.1 + 0.9 * red**2, max(2.2 * (old - 0.6), 0.0)
    nearest = min(
        (color for color in COLORS if not color.gray),
        key=lambda color: abs(color.melanin - melanin) + 0.3 * abs(color.redness - redness),
    )
    name = f"{'graying-' if gray > 0.1 else ''}{nearest.name}-{index + 1}"
    return HairColor(name, round(melanin, 3), round(redness, 3), round(gray, 3))


def graying(strands: Strands) -> NDArray:
    """(S,), spread evenly between 0 and 1: a strand is white where this is under its color's `gray`.

    It depends on the roots alone. White comes in patches, and first on the chin.
    """
    if not len(strands):
        return np.zeros(0, np.float32)
    roots = strands.points[strands.starts].astype(float)
    x, y, z = (roots - np.median(roots, axis=0)).T
    chin = np.exp(-(((np.abs(x) - 0.016) / 0.022) ** 2)) / (1 + np.exp(np.clip((z + 0.3 * y) / 0.006, -30, 30)))
    rng = np.random.default_rng(0)
    order = np.argsort(rng.standard_normal(len(roots)) + 0.45 * blotches(roots, 0.012, rng) - 1.1 * chin)
    return ((np.argsort(order) + 0.5) / len(roots)).astype(np.float32)


def shades(strands: Strands) -> NDArray:
    """(S,): how many times its color's pigment each strand holds. Neighbors share a part, so locks differ too."""
    rng = np.random.default_rng(1)
    by_lock = blotches(strands.points[strands.starts], 0.005, rng)
    return np.exp(0.08 + 0.42 * rng.standard_normal(len(strands)) + 0.24 * by_lock).astype(np.float32)


def blotches(points: NDArray, size: float, rng: np.random.Generator) -> NDArray:
    """(N,): smooth noise with a spread of 1, whose spots are about that wide."""
    waves = (points @ rng.normal(0, 2.3 / size, (3, 18)) + rng.uniform(0, 2 * np.pi, 18)).astype(np.float32)
    return np.sin(waves).sum(axis=1) / 3
