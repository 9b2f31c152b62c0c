"""Tops that lie on the shoulders, so that a beard that clears the skin by a few millimetres clears them too."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from ..geometry import group_means
from .heads import Head

Color = tuple[float, float, float]
GAP = 0.003  # from the skin to the outside of the cloth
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
    (0.11, 0.012, 0.02),
    (0.32, 0.03, 0.025),
    (0.42, 0.24, 0.04),
    (0.36, 0.29, 0.2),
    (0.07, 0.04, 0.025),
    (0.02, 0.13, 0.14),
]
# The plane that cuts the standard man's neck: its height over the middle of the neck, and its slope toward the back.
COLLARS = {"crew": (-0.16, 0.66), "v": (-0.162, 0.66), "scoop": (-0.179, 0.727), "high": (-0.138, 0.58)}
NECKLINES = ("crew", "crew", "crew", "v", "scoop", "high")
FABRICS = ("jersey", "jersey", "heather", "heather", "knit", "striped", "checked")


@dataclass(frozen=True)
class Clothes:
    neckline: str
    fabric: str  # one of FABRICS, or "smooth"
    color: Color  # linear RGB
    hem: float = -0.5  # the height of the lower edge; this one is under every frame


def draw_clothes(rng: np.random.Generator) -> Clothes:
    red, green, blue = (rng.choice(DYES) * rng.uniform(0.8, 1.1)).round(3).tolist()
    return Clothes(str(rng.choice(NECKLINES)), str(rng.choice(FABRICS)), (red, green, blue))


def over_neckline(points: NDArray, neckline: str) -> NDArray:
    """About how far over the neckline points of the standard man are; negative where there is cloth."""
    x, y, z = points.T
    height, slope = COLLARS[neckline]
    over = z - height - slope * (y - 0.09)
    if neckline == "v":
        over = np.maximum(over, np.minimum(z + 0.27 - 1.25 * np.abs(x), 0.08 - y))
    return over


def tailor(head: Head, clothes: Clothes) -> tuple[NDArray, NDArray]:
    """The vertices and quads of a top: the shoulders, let out a little and cut at the neckline."""
    level = over_neckline(head.standard, clothes.neckline)
    used, quads = _renumber(head.quads[level[head.quads].min(axis=1) < 0.012])
    skin, normals = head.vertices[used], head.normals[used]
    vertices = _bridge_hollows(skin + GAP * normals, normals, quads)
    vertices[skin[:, 2] <= head.bottom + 1e-5, 2] = clothes.hem
    return _cut(vertices, quads, level[used])


def _renumber(quads: NDArray) -> tuple[NDArray, NDArray]:
    used, renumbered = np.unique(quads.ravel(), return_inverse=True)
    return used, renumbered.reshape(-1, 4)


def _bridge_hollows(vertices: NDArray, normals: NDArray, quads: NDArray) -> NDArray:
    """Cloth does not sink in behind the collarbones."""
    pairs = np.repeat(quads, 4, axis=1).ravel(), np.tile(quads, 4).ravel()
    neighbours = coo_array((1 / np.bincount(pairs[0])[pairs[0]], pairs)).tocsr()
    for _ in range(120):
        sunk = np.einsum("ij,ij->i", neighbours @ vertices - vertices, normals)
        vertices = vertices + normals * np.maximum(sunk, 0)[:, None]
    return vertices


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
