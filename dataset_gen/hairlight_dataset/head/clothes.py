"""Tops that lie close to the skin, so that a beard grown on the bare bust clears them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hairlight.core.bust import Color
from hairlight.core.grids import ramp

from ..geometry import group_means
from .fitting.surface import quick_tree
from .heads import Head
from .patterns import smoothing

GAP = 0.003  # from the skin to the outside of the outermost layer
SLACK = 0.005  # how much more it may leave over a hollow
DYES: list[Color] = [
    (0.012, 0.012, 0.014),
    (0.04, 0.042, 0.046),
    (0.2, 0.2, 0.21),
    (0.62, 0.62, 0.6),
    (0.012, 0.022, 0.06),
    (0.05, 0.1, 0.2),
    (0.25, 0.36, 0.52),
    (0.02, 0.06, 0.035),
    (0.09, 0.095, 0.04),
    (0.08, 0.015, 0.02),
    (0.22, 0.045, 0.03),
    (0.3, 0.2, 0.07),
    (0.36, 0.29, 0.2),
    (0.07, 0.04, 0.025),
    (0.035, 0.09, 0.1),
]
# On the standard man: the height and the backward slope of the plane that cuts the neck, then the height of a V's
# point and how steep its sides are.
COLLARS = {
    "crew": (-0.154, 0.64, 0, 0),
    "high": (-0.138, 0.58, 0, 0),
    "scoop": (-0.185, 0.72, 0, 0),
    "v": (-0.162, 0.66, -0.27, 1.25),
    "open": (-0.15, 0.62, -0.5, 5),
}
NECKLINES = ("crew", "crew", "crew", "v", "high")
FABRICS = ("jersey", "jersey", "heather", "heather", "knit", "striped", "checked")


@dataclass(frozen=True)
class Garment:
    neckline: str
    fabric: str  # one of FABRICS, or "smooth"
    color: Color  # linear RGB
    hem: float = -0.5  # the height of the lower edge; this one is under every frame


def draw_clothes(rng: np.random.Generator) -> tuple[Garment, ...]:
    """A top, and for some an open jacket over it."""
    layers = [(NECKLINES, FABRICS), (("open",), ("jersey", "heather", "heather", "checked"))][
        : 1 + (rng.random() < 0.4)
    ]
    return tuple(
        Garment(str(rng.choice(necklines)), str(rng.choice(fabrics)), DYES[dye])
        for (necklines, fabrics), dye in zip(layers, rng.permutation(len(DYES)), strict=False)
    )


def over_neckline(standard: NDArray, neckline: str) -> NDArray:
    """About how far over the neckline points of the standard man are; negative where there is cloth."""
    x, y, z = standard.T
    height, slope, point, steepness = COLLARS[neckline]
    opening = (z - point - steepness * np.abs(x)) / np.hypot(1, steepness)
    rise = x**2 if neckline == "scoop" else 0  # or so low a plane would graze the shoulders
    return np.maximum(z - height - slope * (y - 0.09) - rise, np.minimum(opening, 0.11 - y))


def tailor(head: Head, garment: Garment, gap: float) -> tuple[NDArray, NDArray, NDArray]:
    """The shoulders, let out by a gap and cut at the neckline: vertices, quads, and each vertex's shade."""
    level = over_neckline(head.standard, garment.neckline)
    used, quads = _renumber(head.quads[level[head.quads].min(axis=1) < 0.012])
    skin, normals = head.vertices[used], head.normals[used]
    vertices = _bridge_hollows(skin + gap * normals, normals, quads)
    vertices[skin[:, 2] <= head.bottom + 1e-5, 2] = garment.hem

    # The ribbed collar is darker, and so is the seam where a sleeve is set in.
    x, _, z = head.standard[used].T
    from_collar = -level[used] - 0.016
    from_sleeve = np.abs(x) - 0.165 - 4 * (z + 0.26) ** 2
    shades = (1 - 0.3 * ramp(np.abs(from_sleeve), 0.006, 0)) * (1 - 0.3 * ramp(from_collar, 0.004, -0.002))
    columns, quads = _cut(np.column_stack([vertices, shades]), quads, level[used])
    return columns[:, :3], quads, columns[:, 3]


def tuck(head: Head, garment: Garment, points: NDArray) -> NDArray:
    """The points of a head on a stump of neck, with those below the neckline drawn in toward the neck's middle."""
    levels = over_neckline(head.standard, garment.neckline)
    middle = head.vertices[np.abs(levels) < 0.005].mean(axis=0)
    covered = ramp(levels[quick_tree(head.vertices).query(points)[1]], 0, -0.02)
    return points + np.outer(covered, [0.8, 0.8, 0]) * (middle - points)


def _renumber(quads: NDArray) -> tuple[NDArray, NDArray]:
    used, renumbered = np.unique(quads.ravel(), return_inverse=True)
    return used, renumbered.reshape(-1, 4)


def _bridge_hollows(vertices: NDArray, normals: NDArray, quads: NDArray) -> NDArray:
    """Cloth does not sink in behind the collarbones."""
    neighbours = smoothing(quads)
    lifted, lifts = vertices, np.zeros(len(vertices))
    for _ in range(120):
        lifts = np.clip(np.einsum("ij,ij->i", neighbours @ lifted - vertices, normals), lifts, SLACK)
        lifted = vertices + normals * lifts[:, None]
    return lifted


def _cut(vertices: NDArray, quads: NDArray, level: NDArray) -> tuple[NDArray, NDArray]:
    """The part where the level is negative; corners beyond it are drawn back to where it is zero."""
    quads = quads[level[quads].min(axis=1) < 0]
    outer, inner = np.repeat(quads, 4, axis=1).ravel(), np.tile(quads, 4).ravel()
    crosses = (level[outer] >= 0) & (level[inner] < 0)
    outer, inner = outer[crosses], inner[crosses]
    share = (level[outer] / (level[outer] - level[inner]))[:, None]
    moved, groups = np.unique(outer, return_inverse=True)
    vertices = vertices.copy()
    vertices[moved] = group_means(vertices[outer] + share * (vertices[inner] - vertices[outer]), groups)
    used, quads = _renumber(quads)
    return vertices[used], quads
