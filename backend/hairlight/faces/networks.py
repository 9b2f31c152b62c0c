"""MediaPipe's face detector and face mesh, each of which looks at one square of a photo."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..core.errors import HairlightError

DETECTOR_SIDE, MESH_SIDE = 128, 192
# The detector makes two guesses for each cell of a 16 x 16 grid, then six for each of an 8 x 8 one.
ANCHORS = np.concatenate(
    [np.repeat((np.indices((n, n)).T.reshape(-1, 2) + 0.5) / n, guesses, axis=0) for n, guesses in ((16, 2), (8, 6))]
)


@dataclass(frozen=True, eq=False)
class Square:
    """A part of a photo, in pixels. `angle` is the direction of its rows."""

    centre: NDArray
    side: float
    angle: float = 0.0

    @property
    def axes(self) -> NDArray:
        """Its top and left edges, as rows."""
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return self.side * np.array([[cos, sin], [-sin, cos]])

    def to_photo(self, fractions: NDArray) -> NDArray:
        return self.centre + (fractions - 0.5) @ self.axes


class Pyramid:
    """A photo and its halvings, so that a square of any size is cut without aliasing."""

    def __init__(self, rgb: NDArray[np.uint8]) -> None:
        self.levels: list[NDArray] = [np.ascontiguousarray(rgb)]
        while min(self.levels[-1].shape[:2]) >= DETECTOR_SIDE:
            height, width = (side // 2 for side in self.levels[-1].shape[:2])
            even = self.levels[-1][: 2 * height, : 2 * width]
            self.levels.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))

    def cut(self, square: Square, side: int) -> NDArray[np.float32]:
        """(1, 3, side, side) from 0 to 1, and black beyond the photo."""
        level = int(np.clip(np.log2(square.side / side) + 0.3, 0, len(self.levels) - 1))
        first_pixel = square.to_photo(np.full(2, 0.5 / side)) / 2**level - 0.5
        # OpenCV warps from no image with a side over 32,767, which a panorama may have.
        left, top = np.maximum(square.centre - square.side, 0).astype(int) >> level
        right, bottom = np.maximum(square.centre + square.side, 0).astype(int) >> level
        near = self.levels[level][top : bottom + 1, left : right + 1]
        if not near.size:
            return np.zeros((1, 3, side, side), np.float32)
        matrix = np.column_stack([square.axes.T / (side * 2**level), first_pixel - (left, top)])
        pixels = cv2.warpAffine(near, matrix, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32) / 255


def detect(photo: Pyramid, square: Square, least_score: float) -> list[tuple[float, Square]]:
    """The score and the upright box of each face that fills about a fifth of the square's side or more."""
    image = 2 * photo.cut(square, DETECTOR_SIDE) - 1
    logits, offsets = _run("face_detection_short_range", image, ("classificators", "regressors"))
    scores, offsets = expit(logits), offsets.reshape(len(ANCHORS), -1, 2) / DETECTOR_SIDE
    centres, sides = ANCHORS + offsets[:, 0], offsets[:, 1].max(axis=1)
    found, remaining = [], scores > least_score
    while remaining.any():
        best = (scores * remaining).argmax()
        same = remaining & (np.linalg.norm(centres - centres[best], axis=1) <= abs(sides[best]) / 2)
        remaining &= ~same
        weights = scores[same] / scores[same].sum()
        x, y = weights @ (offsets[same, 3] - offsets[same, 2]) @ square.axes  # from eye to eye
        side = max(float(weights @ sides[same] * square.side), 1)
        found.append((float(scores[best]), Square(square.to_photo(weights @ centres[same]), side, np.arctan2(y, x))))
    return found


def mesh(photo: Pyramid, square: Square) -> tuple[float, NDArray]:
    """How likely a face is in the middle of the square, and its (468, 3) landmarks."""
    logit, points = _run("face_landmark", photo.cut(square, MESH_SIDE), ("conv2d_31", "conv2d_21"))
    points = points.reshape(-1, 3) / MESH_SIDE
    return float(expit(logit[0])), np.column_stack([square.to_photo(points[:, :2]), square.side * points[:, 2]])


def _run(name: str, image: NDArray, outputs: tuple[str, ...]) -> list[NDArray]:
    network = _network(name)
    network.setInput(image)
    return [output.astype(float).ravel() for output in network.forward(outputs)]


@cache
def _network(name: str) -> cv2.dnn.Net:
    path = files("hairlight") / "weights" / "mediapipe" / f"{name}.tflite"
    try:
        # From bytes, since OpenCV on Windows opens only paths in the system's code page.
        return cv2.dnn.readNetFromTFLite(np.frombuffer(path.read_bytes(), np.uint8))
    except (OSError, cv2.error) as error:
        raise HairlightError(f"The weights in {path} are missing or damaged, so reinstall Hairlight.") from error
