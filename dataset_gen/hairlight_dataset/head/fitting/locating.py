"""Finds where a head may be in a mesh of any size and turn: first balls like a skull, then the turns that fit them."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt
from scipy.spatial.transform import Rotation

from ...geometry import lengths, unit
from .surface import Surface, dots, quick_tree
from .template import SKULL_CENTRE, SKULL_RADIUS, template

LEAST_SKULL = 0.012  # of the mesh's area; a naked body's is about 0.05
BALLS, TURNS, KEPT_TURNS = 6, 3000, 40
GRID_CELL, GRID_CELLS = 0.006, 72  # around the skull, in metres of our head
TOLERANCE = 0.007


def locate(surface: Surface) -> list[tuple[float, NDArray]]:
    """Rough similarities from our frame to the mesh's, and how well each fits, from 0 to 1. The best is first."""
    poses = [pose for centre, radius in _balls(surface) for pose in _poses(surface, centre, radius)]
    return sorted(poses, key=lambda pose: -pose[0])


def _balls(surface: Surface) -> list[tuple[NDArray, float]]:
    """The points of a ball, moved inward by its radius, gather at its centre."""
    candidates = []
    for share in np.geomspace(LEAST_SKULL, 1, 12):
        radius = np.sqrt(share * surface.area / (4 * np.pi))
        few = surface.thinned(radius / 5)
        centres = (few.points[:, None] + radius * few.normals[:, None] * [[1], [-1]]).reshape(-1, 3)
        votes = quick_tree(centres).query_ball_point(centres[:4000], 0.3 * radius, return_length=True)
        for _ in range(3):
            centre = centres[votes.argmax()]
            candidates.append(_settled(few, centre, radius))
            votes[lengths(centres[:4000] - centre) < radius] = 0
    balls: list[tuple[NDArray, float]] = []
    for _, centre, radius in sorted(candidates, key=lambda ball: -ball[0]):
        if all(lengths(centre - other) + abs(radius - size) > 0.35 * size for other, size in balls):
            balls.append((centre, radius))
    return balls[:BALLS]


def _settled(surface: Surface, centre: NDArray, radius: float) -> tuple[float, NDArray, float]:
    """The nearby ball that fits best, after a score that prefers whole balls and large ones."""
    near = lengths(surface.points - centre) < 2 * radius
    points, normals = surface.points[near], surface.normals[near]
    for _ in range(5):
        rays, gaps = unit(points - centre), lengths(points - centre) - radius
        weights = np.exp(-0.5 * (gaps / (0.13 * radius)) ** 2 + 8 * (np.abs(dots(rays, normals)) - 1))
        rows = np.column_stack([rays, np.ones(len(rays))])
        step = np.linalg.solve(rows.T * weights @ rows + np.eye(4), rows.T * weights @ gaps)
        centre, radius = centre + step[:3], radius + step[3]
    return weights.sum() * surface.spacing**2 / radius**1.5, centre, radius


def _poses(surface: Surface, centre: NDArray, radius: float) -> list[tuple[float, NDArray]]:
    scale = radius / SKULL_RADIUS
    points, normals = (surface.points - centre) / scale, surface.normals
    inside = np.abs(points).max(axis=1) < GRID_CELL * (GRID_CELLS - 1) / 2
    if not inside.any():
        return []
    points, normals = points[inside].astype(np.float32), normals[inside].astype(np.float32)
    owners = np.full((GRID_CELLS,) * 3, -1)
    owners.ravel()[_cells(points)] = np.arange(len(points))
    owners = owners[tuple(distance_transform_edt(owners < 0, return_distances=False, return_indices=True))].ravel()

    head, probes = template().head, template().probes
    ours, our_normals = (head.vertices[probes] - SKULL_CENTRE).astype(np.float32), head.normals[probes]

    def match(turns: NDArray, moved: NDArray, tolerance: float) -> tuple[NDArray, NDArray, NDArray]:
        """For (poses, probes): the mesh's normal, the way along it to the mesh, and the match's quality."""
        nearest = owners[_cells(moved)]
        theirs, gaps = normals[nearest], points[nearest] - moved
        agreement = np.abs(dots(theirs, our_normals[: moved.shape[1]] @ turns))
        return theirs, dots(gaps, theirs), agreement**4 / (1 + dots(gaps, gaps) / tolerance**2)

    turns = Rotation.random(TURNS, np.random.default_rng(0)).as_matrix().astype(np.float32)
    turns = turns[np.argsort(-match(turns, ours[:120] @ turns, 0.02)[2].sum(axis=1))[:KEPT_TURNS]]
    sizes, shifts = np.ones((KEPT_TURNS, 1, 1)), np.zeros((KEPT_TURNS, 1, 3))
    for tolerance in np.geomspace(0.03, TOLERANCE, 14):
        rays = sizes * (ours[:300] @ turns)
        theirs, ways, quality = match(turns, rays + shifts, tolerance)
        rows = np.concatenate([np.cross(rays, theirs), dots(rays, theirs)[..., None], theirs], axis=-1)
        weighted = (rows * quality[..., None]).transpose(0, 2, 1)
        steps = np.linalg.solve(weighted @ rows + np.diag([0.003] * 4 + [0.3] * 3), weighted @ ways[..., None])[..., 0]
        turns = turns @ Rotation.from_rotvec(-steps[:, :3]).as_matrix()
        sizes, shifts = (sizes * (1 + steps[:, 3, None, None])).clip(0.75, 1.3), shifts + steps[:, None, 4:]

    scores = match(turns, sizes * (ours[:800] @ turns) + shifts, TOLERANCE)[2].mean(axis=1)
    poses: list[tuple[float, NDArray]] = []
    for best in np.argsort(-scores):
        pose = np.eye(4)
        pose[:3, :3] = scale * sizes[best] * turns[best].T
        pose[:3, 3] = centre + scale * shifts[best, 0] - pose[:3, :3] @ SKULL_CENTRE
        poses.append((float(scores[best]), pose))
    return poses


def _cells(points: NDArray) -> NDArray:
    cells = (points / GRID_CELL + GRID_CELLS / 2).clip(0, GRID_CELLS - 1).astype(np.int32)
    return (cells[..., 0] * GRID_CELLS + cells[..., 1]) * GRID_CELLS + cells[..., 2]
