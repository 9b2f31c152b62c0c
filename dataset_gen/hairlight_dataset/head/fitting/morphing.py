"""Reshapes the template as people differ, which brings its features onto the mesh's."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from ...geometry import lengths, unit
from .poses import transformed
from .surface import Surface, dots, quick_tree
from .template import SKULL_CENTRE, template

# For each round: the gap in metres that still counts as a match, and the spacing of the mesh's points.
ROUGH = ((0.012, 0.005), (0.007, 0.005))
FINE = ((0.005, 0.003), (0.003, 0.002), (0.002, 0.0015))
STEPS = 5
NORMAL_WEIGHT = 2.0  # a right angle between normals counts as this many times 1.4 tolerances
STIFFNESS = 0.3


@dataclass(frozen=True, eq=False)
class Morph:
    to_mesh: NDArray  # (4, 4)
    weights: NDArray  # of the template's modes
    matches: NDArray  # for each probe, how well it lies on the mesh, from 0 to 1


def in_our_frame(surface: Surface, to_mesh: NDArray) -> Surface:
    scale = np.linalg.norm(to_mesh[:3, 0])
    points = transformed(surface.points, np.linalg.inv(to_mesh))
    return Surface(points, surface.normals @ to_mesh[:3, :3] / scale, float(surface.area / scale**2))


def morph(
    surface: Surface, to_mesh: NDArray, weights: NDArray | None, rounds: tuple[tuple[float, float], ...]
) -> Morph:
    """Iterative closest points, over the pose and the modes at once."""
    rest, modes = _probe_patches()
    weights = np.zeros(modes.shape[-1]) if weights is None else weights
    for tolerance, spacing in rounds:
        near = in_our_frame(surface, to_mesh).thinned(spacing)
        kept = lengths(near.points - [0, 0.06, -0.03]) < 0.2
        points, normals = near.points[kept], _outward(near.points[kept], near.normals[kept])
        tree = quick_tree(np.column_stack([points, NORMAL_WEIGHT * tolerance * normals]))
        count, pose = len(rest) if spacing < 0.004 else len(rest) // 3, np.eye(4)
        for _ in range(STEPS):
            patches = transformed(rest[:count] + modes[:count] @ weights.astype(np.float32), pose)
            ours, our_normals = (
                patches[:, 0],
                unit(np.cross(patches[:, 1] - patches[:, 0], patches[:, 2] - patches[:, 0])),
            )
            query = np.column_stack([ours, NORMAL_WEIGHT * tolerance * our_normals])
            distances, nearest = tree.query(query, eps=0.3, distance_upper_bound=5 * tolerance)
            found = np.isfinite(distances)
            nearest[~found] = 0
            matches = 1 / (1 + (distances / (1.5 * tolerance)) ** 2) ** 2
            between = unit(normals[nearest] + our_normals)
            of_modes = np.einsum("ij,ijk->ik", (between @ pose[:3, :3]).astype(np.float32), modes[:count, 0])
            rows = np.column_stack([np.cross(ours, between), dots(ours, between), between, of_modes])
            weighted = (rows * (matches * len(rest) / count / tolerance**2)[:, None]).T
            prior = STIFFNESS * np.r_[np.full(4, 100), np.full(3, 1e4), np.ones(len(weights))]
            pull = weighted @ dots(points[nearest] - ours, between) - prior * np.r_[np.zeros(7), weights]
            step = np.linalg.solve(weighted @ rows + np.diag(prior), pull)
            move = np.eye(4)
            move[:3] = np.column_stack([np.exp(step[3]) * Rotation.from_rotvec(step[:3]).as_matrix(), step[4:7]])
            pose, weights = move @ pose, weights + step[7:]
        to_mesh = to_mesh @ pose
    return Morph(to_mesh, weights, matches)


def _outward(points: NDArray, normals: NDArray) -> NDArray:
    """Each half by itself, since a mirrored half is often inside out."""
    halves = (points[:, 0] > 0).astype(int)
    votes = np.bincount(halves, np.sign(dots(points - SKULL_CENTRE, normals)) * (points[:, 2] > -0.1))
    return normals * np.where(votes < 0, -1, 1)[halves, None]


@cache
def _probe_patches() -> tuple[NDArray, NDArray]:
    """(P, 3, 3): each probe and two points beside it, which give its normal as it moves; and their modes."""
    ours = template()
    points, normals = ours.head.vertices[ours.probes], ours.head.normals[ours.probes]
    side = unit(np.cross(normals, [0.8, 0.36, 0.48]))
    patches = np.stack([points, points + 0.002 * side, points + 0.002 * np.cross(normals, side)], axis=1)
    modes = ours.carry(ours.modes, patches.reshape(-1, 3)).astype(np.float32)
    return patches, modes.reshape(len(points), 3, 3, -1)
