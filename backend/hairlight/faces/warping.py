"""Bends the standard man's head, and what grows on it, onto a face in a photo."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator
from scipy.ndimage import map_coordinates

from hairlight_dataset.head.fitting.poses import similarity, transformed

from .finding import Face

PLACES_FILE = Path(__file__).with_name("places.txt")
# Where the lips meet. On the standard man these touch; in a smile they are far apart, and no smooth bend does both.
INNER_LIPS = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95]
SMOOTHING = 0.006
CELL = 0.006  # metres between the points at which the bend is worked out


@cache
def places() -> NDArray:
    """(468, 3) the landmarks on the standard man."""
    return np.loadtxt(PLACES_FILE) / 1000


class Warp:
    def __init__(self, face: Face) -> None:
        sources, targets = np.delete(places(), INNER_LIPS, axis=0), np.delete(face.landmarks, INNER_LIPS, axis=0)
        # To the photo's pixels, with Z away from the camera.
        self.pose = similarity(sources, targets)
        self.scale = float(np.linalg.norm(self.pose[:3, 0]))
        self.turn = self.pose[:3, :3].T / self.scale  # of row vectors
        rest = (targets - transformed(sources, self.pose))[:, :2]
        # This kernel levels off with distance, so a long beard moves with the chin and is not stretched further.
        spline = RBFInterpolator(sources, rest, kernel="linear", smoothing=SMOOTHING)
        self._corner = sources.min(axis=0) - 0.02
        grid = np.indices(((np.ptp(sources, axis=0) + 0.05) / CELL).astype(int).tolist())
        self._shifts = spline(self._corner + CELL * grid.reshape(3, -1).T).T.reshape(2, *grid.shape[1:])

    def __call__(self, points: NDArray) -> NDArray:
        """(N, 2) pixels of the photo."""
        cells = (points - self._corner).T / CELL
        shifts = [map_coordinates(axis, cells, order=1, mode="nearest") for axis in self._shifts]
        return transformed(points, self.pose)[:, :2] + np.transpose(shifts)
