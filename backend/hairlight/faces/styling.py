"""A beard style as a first sketch on a face: the beard is grown on our head, bent onto the face and flattened."""

from dataclasses import replace
from difflib import get_close_matches
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from hairlight_dataset.beard.growing import grow_beard
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.head.heads import STANDARD_MAN, Head, make_head

from ..core.errors import HairlightError
from ..core.grids import ramp, unit
from ..core.sketch import RANGES, Sketch
from ..core.strokes import fill_strokes, natural_direction
from .finding import Face
from .flattening import CELL, FlatBeard, flatten
from .mouth import mouth_mask, nose_mask
from .warping import Warp

EAR_LOBES = [132, 361]  # the landmarks beside them


def fit_style(face: Face, style_name: str, size: tuple[int, int], seed: int = 0, length: float = 1.0) -> Sketch:
    """`size` is the photo's width and height. `length` multiplies the style's own."""
    if style_name not in BEARDS:
        near = get_close_matches(style_name[:100].lower(), BEARDS, 3, cutoff=0)
        raise HairlightError(f"There is no beard style named {style_name!r}; the nearest are {', '.join(near)}.")
    style = BEARDS[style_name].varied(length=length)
    sketch = Sketch(size, face.anchor, density=min(0.85 * style.density**0.5, 1), curl=style.curl, seed=seed)
    warp = Warp(face)
    flat = flatten(grow_beard(_head(), style, seed), _head(), warp)

    rows, columns = sketch.mask_shape
    to_mask = np.column_stack([flat.cell * np.eye(2), flat.corner + flat.cell / 2]) / sketch.step - [0, 0, 0.5]
    mask: NDArray = cv2.warpAffine(flat.cover * _near_skin(flat, face, warp), to_mask, (columns, rows))
    for clear in (mouth_mask, nose_mask):
        mask *= 1 - clear(face, (columns, rows), sketch.mask_bounds)
    # A sketch's density ends at 1, so a denser style makes up its cover in length.
    millimeters = 1000 * flat.length * max(style.density, 1) ** 0.5
    sketch = replace(sketch, length=float(np.clip(millimeters, *RANGES["length"]))).with_mask(mask)

    def direction(points: NDArray) -> NDArray:
        # Hair that points at the camera has no direction in the picture.
        return unit(flat.direction_at(points) + 0.15 * natural_direction(sketch.anchor, "beard", points))

    return replace(sketch, strokes=fill_strokes(sketch, direction))


def _near_skin(flat: FlatBeard, face: Face, warp: Warp) -> NDArray:
    """Our head's outline is a little off the face's, which shows where hair is too short to stand out from it."""
    head = _head()
    _, back, up = head.vertices.T
    # On a turned head, the landmarks end short of the near ear.
    cheeks = (head.normals @ warp.turn[:, 2] < -0.65) & (head.ears < 0.05) & (back < 0.075) & (up > -0.09)
    skin = np.vstack([face.landmarks[:, :2], warp(head.vertices[cheeks])])
    hanging = skin - flat.length * warp.pose[:2, 2]
    points = (np.vstack([skin, hanging]) - flat.corner) / flat.cell
    outside = np.ones(flat.cover.shape, np.uint8)
    cv2.fillConvexPoly(outside, cv2.convexHull(points.astype(np.int32)), (0,))
    # Beside the ears even a long beard lies close.
    places = np.indices(outside.shape[::-1]).T * flat.cell + flat.corner
    below = (places - face.landmarks[EAR_LOBES, :2].mean(0)) @ face.anchor.down / warp.scale
    reach = flat.length**2 / (flat.length + 0.02) * ramp(below, -0.012, 0.035)
    return ramp(CELL * cv2.distanceTransform(outside, cv2.DIST_L2, 5) - reach, 0.3 * reach + 0.0015, 0)


@cache
def _head() -> Head:
    return make_head(STANDARD_MAN)
