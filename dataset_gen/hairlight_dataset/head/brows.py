"""Eyebrows and eyelashes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator
from scipy.spatial import KDTree

from hairlight.core.grids import ramp
from hairlight.core.strands import Strands, concatenate

from ..geometry import tapered_strands, unit
from .heads import Head

MIRROR = np.diag([-1.0, 1, 1, 1])
ALONG = np.linspace(0, 1, 5)[:, None]


@dataclass(frozen=True)
class Brows:
    """The defaults are plucked and combed; the other sizes are multiples of theirs."""

    hairs: int = 520  # on each side
    thickness: float = 1.0
    width: float = 1.0
    arch: float = 1.0
    lift: float = 0.0  # metres
    unruliness: float = 1.0

    def outline(self) -> PchipInterpolator:
        """From the nose outward: the middle line as X and Z from the eye's centre, and half of the thickness."""
        x = np.array([-0.0175, -0.011, 0.002, 0.012, 0.022]) * np.array([1, 1, *[self.width] * 3])
        z = (
            0.016
            + self.lift
            + self.arch * np.array([0, 0.0012, 0.0035, 0.0042, 0])
            - [0, 0, 0, 0, 0.004 * (self.width - 1)]
        )
        half = self.thickness * np.array([0.0028, 0.0033, 0.003, 0.0024, 0.0006 * min(self.unruliness, 1.6) ** 2])
        return PchipInterpolator([0, 0.15, 0.45, 0.68, 1], np.column_stack([x, z, half]))


def grow_brows(head: Head, brows: Brows, seed: int) -> Strands:
    """Hairs stand up beside the nose, then lie outward and meet along the brow's middle."""
    rng, count, outline = np.random.default_rng(seed), brows.hairs, brows.outline()
    position = rng.beta(1.1, 1.4, count)
    rise = np.clip(rng.normal(0, 0.55, count), -1.3 * brows.unruliness, 1.3 * brows.unruliness)
    line, slope = outline(position), outline(position, 1)
    roots = head.eye_centre[[0, 2]] + line[:, :2] + np.outer(rise * line[:, 2] - 0.0007, [0, 1])
    # Left alone, a brow has no edge beside the nose, but thins out toward the other.
    roots[:, 0] -= rng.exponential(0.002, count) * min(brows.unruliness - 1, 1) * ramp(position, 0.2, 0)
    roots[:, 0] = np.abs(roots[:, 0])
    angle = np.arctan2(slope[:, 1], slope[:, 0]) + 0.2 + 0.9 * ramp(position, 0.25, 0) - 0.3 * rise
    angle = (angle + rng.normal(0, 0.12 * brows.unruliness, count))[:, None] - 0.4 * ALONG.T / brows.unruliness
    length = rng.uniform(0.003, 0.006 * brows.unruliness**0.5, (count, 1, 1))
    flat = roots[:, None] + length * ALONG * np.stack([np.cos(angle), np.sin(angle)], axis=2)
    curves = _onto_face(head, flat.reshape(-1, 2)).reshape(count, -1, 3)
    curves[..., 1] -= 0.0002 + 0.0007 * brows.unruliness * np.sqrt(ALONG.T)
    return _both_sides(tapered_strands(curves, rng.uniform(3e-5, 6e-5, count) / min(brows.unruliness, 1.5) ** 1.2))


def brow_cover(head: Head, brows: Brows, points: NDArray) -> NDArray:
    """How much of a brow lies over each point of the skin, from 0 to 1."""
    line = brows.outline()(np.linspace(0, 1, 40))
    x = np.abs(points[:, 0]) - head.eye_centre[0]
    middle, half_thickness = (np.interp(x, line[:, 0], line[:, column]) for column in (1, 2))
    ends = ramp(x, line[0, 0] - 0.002, line[0, 0] + 0.008) * ramp(x, line[-1, 0] + 0.003, line[-1, 0] - 0.005)
    return ends * ramp(np.abs(points[:, 2] - middle), half_thickness + 0.0015, 0) * (points[:, 1] < 0.02)


def grow_lashes(head: Head, seed: int, mascara: float = 0) -> Strands:
    rng = np.random.default_rng(seed)
    length, curl, radius = np.array([0.006, 0.45, 6e-5]) + mascara * np.array([0.0025, 0.55, 3e-5])
    upper = _lashes(head, head.upper_lid, count=190, length=length, curl=curl, radius=radius, rng=rng)
    lower = _lashes(head, head.lower_lid, count=50, length=0.0042, curl=-1, radius=4e-5, rng=rng)
    return _both_sides(concatenate([upper, lower]))


def _lashes(
    head: Head, lid: NDArray, count: int, length: float, curl: float, radius: float, rng: np.random.Generator
) -> Strands:
    """Lashes that fan out from a lid, longest toward its outer corner; `curl` is positive for up."""
    position = rng.beta(1.6, 1.1, count)
    roots = PchipInterpolator(np.linspace(0, 1, len(lid)), lid)(position)
    heading = unit(unit(roots - head.eye_centre) * [0.8, 1, 0] + [0.1, -0.4, 0] + rng.normal(0, 0.1, (count, 3)))
    size = length * (0.45 + 0.55 * ramp(position, 0, 0.6)) * rng.uniform(0.65, 1, count)
    shape = heading[:, None] * (ALONG - 0.2 * ALONG**2) + np.array([0, 0, 0.6 * curl]) * ALONG**2
    return tapered_strands(roots[:, None] + size[:, None, None] * shape, np.full(count, radius))


def _onto_face(head: Head, flat: NDArray) -> NDArray:
    """The points of the brow ridge that are at these X and Z, seen from the front."""
    facing = (head.normals[:, 1] < -0.2) & (head.vertices[:, 1] < 0.02) & (head.vertices[:, 2] > 0.005)
    outside_socket = np.linalg.norm(head.vertices - head.eye_centre, axis=1) > 1.2 * head.eye_radius
    vertices, normals = head.vertices[facing & outside_socket], head.normals[facing & outside_socket]
    nearest = KDTree(vertices[:, ::2]).query(flat)[1]
    vertices, normals = vertices[nearest], normals[nearest]
    y = vertices[:, 1] - ((flat - vertices[:, ::2]) * normals[:, ::2]).sum(axis=1) / normals[:, 1]
    return np.column_stack([flat[:, 0], y, flat[:, 1]])


def _both_sides(left: Strands) -> Strands:
    return concatenate([left, left.transformed(MIRROR)])
