"""What a camera sees of a beard: how thick it is at each place, and which way it runs."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import label, maximum_filter, minimum_filter

from hairlight_dataset.geometry import lengths
from hairlight_dataset.head.heads import Head

from ..core.grids import ramp, sample
from ..core.strands import Strands
from .warping import Warp

# In metres of our head.
CELL = 0.0005
DOT_GAP = 0.0015  # along a strand
COVER_BLUR, DIRECTION_BLUR = 0.001, 0.0015
FRONT_LAYER = 0.006  # hair this far behind other hair counts for less by a factor of e
DEPTH_CELL = 0.0015
NECK = -0.16  # a sitter's shoulders do not turn with the head, so they hide nothing
THROAT = (-0.14, -0.118)  # roots fade out down it, since no landmark tells where a sitter's neck and collar are
MOST_DOTS = 250_000
# The mask is full where this many hairs lie over a point, which takes fewer of short ones.
OPAQUE, DEPTH_PER_METRE = 1.5, 65
FAINTEST = 0.12  # less cover is a stray or two, which the painter adds itself
# A sketch has one length. It is that of the longer hairs, and shorter ones get a fainter mask.
LENGTH_PERCENTILE = 85


@dataclass(frozen=True, eq=False)
class FlatBeard:
    corner: NDArray  # of the grids, in the photo's pixels
    cell: float  # in the photo's pixels
    cover: NDArray  # (H, W) from 0 to 1
    directions: NDArray  # (H, W, 2) shorter where hairs disagree or point at the camera
    length: float  # of a typical hair

    def direction_at(self, points: NDArray) -> NDArray:
        return sample(self.directions, (points - self.corner) / self.cell)


def flatten(beard: Strands, head: Head, warp: Warp) -> FlatBeard:
    points, steps, widths, length = _dots(beard)
    turn = warp.turn
    seen = _unhidden(points @ turn, head.vertices[head.vertices[:, 2] > NECK] @ turn)
    points, steps, widths = points[seen], steps[seen] @ turn, widths[seen]

    cell, pixels = CELL * warp.scale, warp(points)
    corner = pixels.min(axis=0) - 16 * cell
    columns, rows = ((pixels - corner) / cell).astype(int).T
    shape = rows.max() + 16, columns.max() + 16

    def gathered(values: NDArray, blur: float) -> NDArray:
        sums = np.bincount(rows * shape[1] + columns, values, shape[0] * shape[1])
        return cv2.GaussianBlur(sums.reshape(shape), (0, 0), blur / CELL)

    areas = lengths(steps) * widths / CELL**2
    depth = gathered(areas, COVER_BLUR) / min(DEPTH_PER_METRE * length, OPAQUE)
    nearness = np.exp(-(points @ turn[:, 2]) / FRONT_LAYER)
    total = gathered(nearness * lengths(steps), DIRECTION_BLUR) + 1e-30
    directions = np.dstack([gathered(nearness * steps[:, axis], DIRECTION_BLUR) / total for axis in (0, 1)])
    cover = ((np.minimum(depth, 1) ** (2 / 3) - FAINTEST) / (1 - FAINTEST)).clip(0)
    islands = label(cover)[0]
    cover *= np.isin(islands, islands[cover > 0.4 * cover.max()])
    return FlatBeard(corner, cell, cover.astype(np.float32), directions.astype(np.float32), length)


def _dots(beard: Strands) -> tuple[NDArray, NDArray, NDArray, float]:
    """Points spread along the strands, the way and the width of hair that each stands for, and a typical length."""
    assert beard.radii is not None
    widths = 2 * beard.radii * np.repeat(ramp(beard.points[beard.starts, 2], *THROAT), beard.counts)
    first = np.delete(np.arange(len(beard.points)), beard.starts + beard.counts - 1)
    steps = beard.points[first + 1] - beard.points[first]
    spans = lengths(steps).astype(float)
    totals = np.cumsum(spans)
    count = int(np.clip(totals[-1] / DOT_GAP, MOST_DOTS // 4, MOST_DOTS))
    along = (np.arange(count) + np.random.default_rng(0).random(count)) * totals[-1] / count
    chosen = np.searchsorted(totals, along)
    ways = steps[chosen] / spans[chosen, None]
    points = beard.points[first[chosen] + 1] - ways * (totals[chosen] - along)[:, None]
    whole = np.repeat(np.add.reduceat(spans, beard.starts - np.arange(len(beard))), beard.counts - 1)
    return (
        points,
        ways * totals[-1] / count,
        widths[first[chosen]],
        float(np.percentile(whole[chosen], LENGTH_PERCENTILE)),
    )


def _unhidden(points: NDArray, skin: NDArray) -> NDArray:
    """Both are turned to look along Z."""
    corner = np.minimum(points.min(axis=0), skin.min(axis=0))[:2]
    cells, skin_cells = (((each[:, :2] - corner) / DEPTH_CELL).astype(int) for each in (points, skin))
    front = np.full(np.maximum(cells.max(axis=0), skin_cells.max(axis=0)) + 1, np.inf)
    np.minimum.at(front, tuple(skin_cells.T), skin[:, 2])
    # The first filter closes the gaps between vertices, and the second keeps slanting skin from hiding its own hair.
    return points[:, 2] < maximum_filter(minimum_filter(front, 3), 5)[tuple(cells.T)] + 0.002
