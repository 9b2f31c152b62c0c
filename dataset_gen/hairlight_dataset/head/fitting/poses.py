"""Similarities, as 4 x 4 matrices."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation


def transformed(points: NDArray, matrix: NDArray) -> NDArray:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def similarity(sources: NDArray, targets: NDArray) -> NDArray:
    """The turn, scale and shift that best carry (N, 3) points onto others."""
    source_centre, target_centre = sources.mean(axis=0), targets.mean(axis=0)
    sources, targets = sources - source_centre, targets - target_centre
    scale = np.linalg.norm(targets) / np.linalg.norm(sources)
    matrix = np.eye(4)
    matrix[:3, :3] = scale * Rotation.align_vectors(targets / scale, sources)[0].as_matrix()
    matrix[:3, 3] = target_centre - matrix[:3, :3] @ source_centre
    return matrix
