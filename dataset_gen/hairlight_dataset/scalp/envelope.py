"""The smooth shape that hair drapes over."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt, gaussian_filter

from ..geometry import lengths, unit
from ..head.heads import Head

CELL = 0.006
MARGIN = 0.06


class Envelope:
    """A blurred signed distance to the bust, on a grid. A broad swelling hides the ears, so hair flows over them."""

    def __init__(self, head: Head) -> None:
        self._corner = head.vertices.min(axis=0) - MARGIN
        self._shape = np.ceil((np.ptp(head.vertices, axis=0) + 2 * MARGIN) / CELL).astype(int)
        owners = np.full(self._shape, -1)
        without_ears = np.flatnonzero(head.ears < 0.01)
        owners[tuple(self._cells(head.vertices[without_ears]).T)] = without_ears
        nearest = owners[tuple(distance_transform_edt(owners < 0, return_distances=False, return_indices=True))]
        centres = np.moveaxis(np.indices(self._shape, np.float32), 0, -1) * CELL + self._corner
        offsets = centres - head.vertices[nearest]
        height, reach = np.einsum("...i,...i->...", offsets, head.normals[nearest]), lengths(offsets)
        # Close by, the tangent plane says more than the distance to one vertex.
        distance = np.where(reach < 2 * CELL, height, np.copysign(reach, height))
        distance = np.minimum(distance, _distance_to_swelling(head, centres))
        distance = gaussian_filter(distance, 1.0, mode="nearest")
        normals = unit(np.stack(np.gradient(gaussian_filter(distance, 1.0, mode="nearest")), axis=-1))
        plane_offsets = distance - np.einsum("...i,...i->...", normals, centres)
        self._planes = np.concatenate([normals, plane_offsets[..., None]], axis=-1, dtype=np.float32).reshape(-1, 4)

    def measure(self, points: NDArray) -> tuple[NDArray, NDArray]:
        """The distance of points from the envelope, negative inside, and the direction away from it."""
        cells = np.moveaxis(self._cells(points), -1, 0)
        planes = self._planes.take(np.ravel_multi_index(tuple(cells), tuple(self._shape), mode="clip"), axis=0)
        normals = planes[..., :3]
        return np.einsum("...i,...i->...", points, normals) + planes[..., 3], normals

    def _cells(self, points: NDArray) -> NDArray:
        return ((points - self._corner) / CELL + 0.5).astype(np.int32)


def _distance_to_swelling(head: Head, points: NDArray) -> NDArray:
    """Roughly, to an ellipsoid that reaches from ear to ear."""
    ears = head.vertices[head.ears > 0.5]
    radii = ears[:, 0].max() * np.array([1.02, 0.72, 1.1])
    offsets = points - ears.mean(axis=0)
    return lengths(offsets) * (1 - 1 / np.maximum(lengths(offsets / radii), 1e-6))
