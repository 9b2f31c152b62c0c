"""Where strands are rooted in the UV map of any mesh."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..core.growing_messages import Surface
from ..core.strands import Floats

CANDIDATES = 12
# Blender finds no triangle for a place on the very edge of a UV island.
INSET = 1e-3


def root_uvs(surface: Surface, roots: NDArray) -> Floats | None:
    """(S, 2) for (S, 3) points on the surface; None if it has no UVs."""
    if surface.uvs is None:
        return None
    centres = surface.vertices[surface.triangles.T].mean(axis=0)
    ranks = range(1, min(CANDIDATES, len(centres)) + 1)
    best, uvs = np.full(len(roots), np.inf), np.zeros((len(roots), 2), np.float32)
    for triangles in KDTree(centres, balanced_tree=False).query(roots, ranks)[1].T:
        corners = surface.vertices[surface.triangles[triangles]].astype(float)
        weights = _weights(corners, roots)
        distances = np.linalg.norm((weights @ corners)[:, 0] - roots, axis=1)
        is_nearer = distances < best
        best[is_nearer], uvs[is_nearer] = distances[is_nearer], (weights @ surface.uvs[triangles])[is_nearer, 0]
    return uvs


def _weights(corners: NDArray, points: NDArray) -> NDArray:
    """(S, 1, 3): of each triangle's corners, for the place inside it that is about nearest to a point."""
    a, b, c = corners.transpose(1, 0, 2) - points
    normals = np.cross(b - a, c - a)
    areas = np.stack([np.einsum("ij,ij->i", np.cross(*pair), normals) for pair in ((b, c), (c, a), (a, b))], axis=1)
    weights = np.maximum(areas / np.maximum(areas.sum(axis=1, keepdims=True), 1e-300), INSET)
    return (weights / weights.sum(axis=1, keepdims=True))[:, None]
