"""The named regions of the face. They are drawn on the standard man, so they follow any head's shape."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CHART_CENTRE = np.array([0, 0.06, -0.04], np.float32)


@dataclass(frozen=True, eq=False)
class Region:
    outline: list[list[float]]  # on the chart
    fade: float  # the width of its border, in degrees
    is_moustache: bool = False

    def depth(self, places: NDArray) -> NDArray:
        """How many degrees inside the outline (N, 2) places on the chart are; negative outside."""
        start = np.array(self.outline, np.float32).T[..., None]
        (x, y), (dx, dy) = places.T[:, None] - start, np.roll(start, -1, axis=1) - start
        along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1)
        distance = np.sqrt(((x - along * dx) ** 2 + (y - along * dy) ** 2).min(axis=0))
        crossings = ((y < 0) != (y < dy)) & ((x * dy < y * dx) == (dy > 0))
        return np.where(crossings.sum(axis=0) % 2, distance, -distance)


REGIONS = {
    name: Region(**table)
    for name, table in tomllib.loads(Path(__file__).with_name("regions.toml").read_text(encoding="utf-8")).items()
}


def chart(standard: NDArray) -> NDArray:
    """(N, 2) for points on the standard man: degrees around from the middle of the face, and down."""
    x, y, z = (standard - CHART_CENTRE).T
    return np.degrees(np.stack([np.arctan2(np.abs(x), -y), np.arctan2(-z, np.hypot(x, y))], axis=1))


def spot(places: NDArray, centre: tuple[float, float], radii: tuple[float, float]) -> NDArray:
    """1 at a place on the chart, and falling off around it."""
    return np.exp(-(((places[:, 0] - centre[0]) / radii[0]) ** 2) - ((places[:, 1] - centre[1]) / radii[1]) ** 2)
