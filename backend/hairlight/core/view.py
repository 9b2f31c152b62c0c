"""Cameras as matrices, in OpenGL's conventions. Pixels count from the top left, as images do."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Matrix = NDArray[np.float64]


class Box(NamedTuple):
    """A rectangle of pixels."""

    left: int
    top: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)


@dataclass(frozen=True, eq=False)
class View:
    to_camera: Matrix
    projection: Matrix
    width: int
    height: int

    @property
    def key(self) -> tuple[bytes, bytes, int, int]:
        """Equal for views that show the same picture."""
        return self.to_camera.tobytes(), self.projection.tobytes(), self.width, self.height

    @cached_property
    def to_clip(self) -> Matrix:
        return self.projection @ self.to_camera

    @property
    def is_perspective(self) -> bool:
        return bool(self.projection[3, 2])

    @cached_property
    def axes(self) -> Matrix:
        """Rows: the camera's right, up and backward directions in the world."""
        rotation = self.to_camera[:3, :3]
        return rotation / np.linalg.norm(rotation, axis=1, keepdims=True)

    @cached_property
    def clip_range(self) -> tuple[float, float]:
        """The distances of the near and far planes."""
        (a, b), (c, d) = self.projection[2:, 2:].tolist()
        # Blender's single precision can put the far plane at infinity.
        return (b + d) / (a + c), (b - d) / (a - c or -1e-12)

    @property
    def focal(self) -> float:
        """Pixels that a unit spans: at a distance of one, or at any if the view is orthographic."""
        return float(abs(self.projection[1, 1]) * self.height / 2)

    def pixels(self, points: ArrayLike) -> Matrix:
        """Where world points fall in the picture."""
        return (transform(self.to_clip, points)[..., :2] * [1, -1] + 1) * [self.width / 2, self.height / 2]

    def cropped(self, box: Box, samples: int = 1) -> "View":
        """The view of `box` alone, with `samples` pixels across each of this view's."""
        zoom = np.diag([self.width / box.width, self.height / box.height, 1, 1])
        zoom[0, 3] = (self.width - 2 * box.left - box.width) / box.width
        zoom[1, 3] = (2 * box.top + box.height - self.height) / box.height
        return View(self.to_camera, zoom @ self.projection, box.width * samples, box.height * samples)

    def clipped(self, near: float, far: float) -> "View":
        projection = self.projection.copy()
        row = (far + near, 2 * far * near) if self.is_perspective else (2, far + near)
        projection[2] = 0, 0, row[0] / (near - far), row[1] / (near - far)
        return View(self.to_camera, projection, self.width, self.height)

    def sees(self, boxes: Matrix) -> NDArray[np.bool_]:
        """Which of (N, 8, 3) boxes may be in view: those not wholly beyond one plane."""
        clip = boxes @ self.to_clip[:, :3].T + self.to_clip[:, 3]
        xyz, w = clip[..., :3], clip[..., 3:]
        return np.asarray(~((xyz > w).all(axis=1) | (xyz < -w).all(axis=1)).any(axis=1))


def transform(matrix: Matrix, points: ArrayLike) -> Matrix:
    moved = np.asarray(points, float) @ matrix[:, :3].T + matrix[:, 3]
    return moved[..., :3] / moved[..., 3:]


def corners(bounds: NDArray[np.floating]) -> Matrix:
    """The eight corners of (2, 3) bounds."""
    return np.array(list(product(*bounds.T)), float)


def facing(backward: ArrayLike) -> Matrix:
    """The axes (see `View.axes`) of an upright camera that looks against `backward`."""
    given = np.asarray(backward, float)
    x, y, z = (given / math.hypot(*given)).tolist()
    a, b = (-y / math.hypot(x, y), x / math.hypot(x, y)) if abs(z) < 0.9999 else (1, 0)
    return np.array([(a, b, 0), (-z * b, z * a, x * b - y * a), (x, y, z)])


def camera_at(position: Matrix, axes: Matrix) -> Matrix:
    """The matrix from the world to a camera."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes, -axes @ position
    return matrix


def sphere_view(centre: Matrix, radius: float, axes: Matrix, size: int) -> View:
    """The orthographic view that just holds a sphere."""
    return View(camera_at(centre, axes), np.diag([1 / radius, 1 / radius, -1 / radius, 1]), size, size)
