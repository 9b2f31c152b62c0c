"""Finds the faces of a photo, at any size and tilt."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from ..core.sketch import Anchor
from .networks import DETECTOR_SIDE, Pyramid, Square, detect, mesh

EYE_CORNERS, TEMPLES, MOUTH_MIDDLE = [33, 263], [234, 454], [13, 14]
BROW_EDGES = [[53, 52, 65, 55, 283, 282, 295, 285], [63, 105, 66, 107, 293, 334, 296, 336]]  # lower, upper
MESH_MARGIN = 1.5  # the face mesh was trained on squares this much larger than the face
FINEST_TILE = 1 / 9  # of the side of a square with the photo's area
# A hint costs a closer look; a face must then convince both networks.
HINT_SCORE, FACE_SCORE, MESH_SCORE = 0.35, 0.6, 0.8
LOOKS = ((1, 0), (0.95, 0.06), (1.03, -0.06))  # zoom and tilt


@dataclass(frozen=True, eq=False)
class Face:
    # MediaPipe's 468, in pixels: X and Y from the photo's top left corner, and Z away from the camera.
    landmarks: NDArray

    @property
    def width(self) -> float:
        """From ear to ear in pixels, as if the face looked at the camera."""
        return float(np.linalg.norm(np.diff(self.landmarks[TEMPLES], axis=0)))

    @property
    def anchor(self) -> Anchor:
        x, y, _ = self.landmarks[MOUTH_MIDDLE].mean(axis=0)
        return Anchor(x, y, self.width, _around(self.landmarks).angle)

    @property
    def brows(self) -> NDArray:
        """(8, 2) points along the middle of both brows."""
        return self.landmarks[BROW_EDGES, :2].mean(axis=0)


def find_faces(rgb: NDArray[np.uint8]) -> list[Face]:
    """The faces in an (H, W, 3) photo, largest first. Any that are far smaller than that may be left out."""
    photo, size = Pyramid(rgb), np.array(rgb.shape[1::-1])
    faces: list[Face] = []
    for tiles in _searches(size):
        if faces and tiles[0].side < 2 * max(face.width for face in faces):
            break
        hints = [hint for tile in tiles if not (faces and tile.angle) for hint in detect(photo, tile, HINT_SCORE)]
        for _, box in sorted(hints, key=lambda hint: -hint[0]):
            if not _is_known(box.centre, faces) and (face := _confirm(photo, box)):
                faces += [] if _is_known(face.landmarks[:, :2].mean(axis=0), faces) else [face]
    return sorted(faces, key=lambda face: -face.width)


def _searches(size: NDArray) -> Iterator[list[Square]]:
    """The whole photo, then ever smaller tiles. A photo with no upright face is tried from the other sides."""
    longest = side = float(size.max())
    yield [Square(size / 2, side)]
    while (side := side / 2) >= max(FINEST_TILE * np.sqrt(size.prod(dtype=float)), DETECTOR_SIDE):
        # A third of a tile overlaps the next, so a face too small for the last search is whole in one of them.
        counts = [1 + max(ceil(1.5 * (length / side - 1)), 0) for length in size]
        xs, ys = (np.linspace(min(side, n) / 2, n - min(side, n) / 2, k) for n, k in zip(size, counts, strict=True))
        yield [Square(np.array([x, y]), side) for y in ys for x in xs]
    yield [Square(size / 2, 1.6 * longest, turns * np.pi / 2) for turns in (4, 1, 2, 3)]


def _is_known(point: NDArray, faces: list[Face]) -> bool:
    return any(np.linalg.norm(face.landmarks[:, :2].mean(axis=0) - point) < face.width / 2 for face in faces)


def _confirm(photo: Pyramid, hint: Square) -> Face | None:
    closer = detect(photo, Square(hint.centre, 2.2 * hint.side, hint.angle), FACE_SCORE)
    if not closer:
        return None
    box = closer[0][1]
    square = Square(box.centre, MESH_MARGIN * box.side, box.angle)
    for _ in range(2):
        square = _around(mesh(photo, square)[1])
    # Several looks are steadier than one, and an ear passes for a face in few of them.
    looks = [mesh(photo, Square(square.centre, zoom * square.side, square.angle + tilt)) for zoom, tilt in LOOKS]
    scores, landmarks = zip(*looks, strict=True)
    return Face(np.mean(landmarks, axis=0)) if min(scores) > MESH_SCORE else None


def _around(landmarks: NDArray) -> Square:
    x, y, _ = np.diff(landmarks[EYE_CORNERS], axis=0)[0]
    angle = np.arctan2(y, x)
    axes = Square(np.zeros(2), 1, angle).axes
    upright = landmarks[:, :2] @ axes.T
    low, high = upright.min(axis=0), upright.max(axis=0)
    return Square((low + high) / 2 @ axes, MESH_MARGIN * float((high - low).max()), angle)
