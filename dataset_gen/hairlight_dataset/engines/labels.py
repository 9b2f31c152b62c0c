"""A sample's labels, as the PNG files that docs/datasets.md describes."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hairlight.core.color import to_bytes
from hairlight.core.grids import halved, sample
from hairlight.core.polylines import Strokes
from hairlight.core.strands import Floats
from hairlight.core.strokes import SPACING_MILLIMETERS, draw_strokes, trace_strokes
from hairlight.png import encode_png

from .classes import CLASSES
from .plate import Plate

DEPTH_STEPS = 10_000  # to a metre
STROKE_COVER = 0.06  # strokes run where the beard covers at least this share, so stubble has them too


@dataclass(frozen=True, eq=False)
class BeardLayer:
    alpha: Floats  # (H, W)
    depth: Floats  # (H, W)
    orientation: Floats  # (H, W, 2): the mean cosine and sine of twice the angle, with y up

    @classmethod
    def empty(cls, size: int) -> "BeardLayer":
        alpha, depth = np.zeros((2, size, size), np.float32)
        return cls(alpha, depth, np.zeros((size, size, 2), np.float32))


class Labels:
    """Those of one beard on one plate. Its colors share all but the color of the strokes."""

    def __init__(self, plate: Plate, layer: BeardLayer) -> None:
        mask = to_bytes(layer.alpha)
        is_beard = mask >= 128
        orientation = np.dstack([to_bytes(layer.orientation / 2 + 0.5) * (mask > 0)[..., None], mask])
        depth = (np.where(is_beard, layer.depth, plate.depth) * DEPTH_STEPS).round().clip(0, 2**16 - 1)
        self._shared = {
            "masks": encode_png(mask),
            "classes": encode_png(np.where(is_beard, np.uint8(CLASSES["beard"]), plate.classes)),
            "orientation": encode_png(orientation),
            "depth": encode_png(depth.astype(np.uint16)),
        }
        self._alpha, self._strokes = layer.alpha, _guide_strokes(plate, layer) if mask.any() else Strokes.empty()

    def files(self, picture: NDArray[np.uint8]) -> dict[str, bytes]:
        strokes = self._strokes
        if len(strokes):
            # The more of a pixel is hair, the more its color counts.
            points, _, owners, _ = strokes.samples(0.5)
            x, y = points.astype(int).clip(0, len(picture) - 1).T
            weights = self._alpha[y, x] ** 3 + 1e-6
            sums = np.transpose(
                [np.bincount(owners, weights * value, len(strokes)) for value in (*picture[y, x].T, 255)]
            )
            strokes = replace(strokes, colors=np.c_[(sums[:, :3] / sums[:, 3:]).clip(0, 1), strokes.colors[:, 3]])
        drawn = draw_strokes(strokes, picture.shape[1::-1], max(len(picture) / 256, 1))
        return self._shared | {"strokes": encode_png(drawn)}


def _guide_strokes(plate: Plate, layer: BeardLayer) -> Strokes:
    """Along the true orientation, and as opaque as the beard is dense."""
    millimeter = plate.view.focal / float(np.median(layer.depth[layer.alpha > 0])) / 1000
    spacing = max(SPACING_MILLIMETERS * millimeter, 2)
    weighted = (
        np.dstack([layer.orientation * np.array([1, -1], np.float32), np.ones_like(layer.alpha)])
        * layer.alpha[..., None]
    )
    smooth = np.asarray(cv2.GaussianBlur(weighted, (0, 0), spacing / 4))

    def direction(points: Floats) -> Floats:
        return halved(sample(smooth, points)[..., :2], np.broadcast_to(np.array([0, 1], np.float32), points.shape))

    def cover(points: Floats) -> Floats:
        return sample(smooth, points)[..., 2:].repeat(4, axis=-1)

    def inside(points: Floats) -> Floats:
        return cover(points)[..., 0] * (0.5 / STROKE_COVER)

    return trace_strokes(direction, cover, inside, (0, 0, plate.view.width, plate.view.height), spacing)
