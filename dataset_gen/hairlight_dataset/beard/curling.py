"""Curl, from a slight wave to tight coils, and the points that it takes to show it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hairlight.core.grids import ramp

from ..geometry import group_means, unit
from .styles import BeardStyle

# From one turn to the next, along the strand's axis.
STRAIGHT_PERIOD, COILY_PERIOD = 0.045, 0.0045
POINTS_PER_TURN = 3.0
# Each strand gets the fewest of these that can show its shape, since every renderer's time grows with them.
POINT_COUNTS = np.array([2, 3, 4, 6, 8, 11, 15, 20])
WAXED_SEGMENT = 0.0055


@dataclass(frozen=True, eq=False)
class Curls:
    """Each is (S,)."""

    periods: NDArray  # negative for those that turn the other way
    phases: NDArray
    radii: NDArray
    point_counts: NDArray

    def wind(self, curves: NDArray, strands: NDArray, normals: NDArray, travelled: NDArray) -> None:
        """Winds the curves of some strands about themselves. `normals` are the skin's at their roots."""
        periods, phases, radii = (x[strands, None].astype(np.float32) for x in (self.periods, self.phases, self.radii))
        sideways = unit(np.cross(curves[:, -1] - curves[:, 0], normals))[:, None]
        outward = np.cross(sideways, unit(np.gradient(curves, axis=1)))
        angles = 2 * np.pi / periods * travelled + phases
        size = radii * ramp(travelled / radii, -1, 3)
        size[:, 0] = 0
        curves += sideways * (size * np.sin(angles))[..., None] + outward * (size * (np.cos(angles) + 0.4))[..., None]


def plan_curls(
    style: BeardStyle, curves: NDArray, grown: NDArray, tufts: NDArray, is_waxed: NDArray, rng: np.random.Generator
) -> Curls:
    """For curves cut to the lengths `grown`. The hairs of a tight tuft curl in step, and so make a ringlet."""
    count = len(curves)
    leaders = np.where(rng.random(count) < 0.15 + 0.85 * style.clumping, tufts, np.arange(count))
    period = STRAIGHT_PERIOD * (COILY_PERIOD / STRAIGHT_PERIOD) ** style.curl
    periods = period * rng.lognormal(0, 0.25, count)[leaders]
    needed = np.maximum(1.25 + POINTS_PER_TURN * grown / periods, 0.55 + 29 * np.sqrt(grown))
    needed = np.where(is_waxed, 2 + grown / WAXED_SEGMENT, needed)
    point_counts = POINT_COUNTS[np.searchsorted(POINT_COUNTS[:-1], needed)]
    # Curls too fine for the most points that a strand may have are let out.
    periods = np.maximum(periods, POINTS_PER_TURN * grown / (point_counts - 1))
    radii = periods * (0.008 + 0.26 * style.curl**1.25) * rng.uniform(0.5, 1.4, count)
    radii = np.minimum(radii, 0.3 * grown * style.curl + 1e-6) * np.where(is_waxed, 0.1, 1)

    periods *= rng.choice([-1, 1], count)[leaders]
    # A hair that starts further down its tuft joins the curl later.
    roots = curves[:, 0]
    late = np.sum((roots - group_means(roots, tufts)[tufts]) * unit(curves[:, -1] - roots), axis=1)
    phases = 2 * np.pi * (rng.random(count)[leaders] + late / periods) + rng.normal(0, 0.4, count)
    return Curls(periods, phases, radii, point_counts)
