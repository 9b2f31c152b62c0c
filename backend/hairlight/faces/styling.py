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
from ..core.grids import unit
from ..core.sketch import RANGES, Sketch
from ..core.strokes import fill_strokes, natural_direction
from .finding import Face
from .flattening import flatten
from .mouth import mouth_mask, nose_mask
from .warping import Warp


def fit_style(face: Face, style_name: str, size: tuple[int, int], seed: int = 0, length: float = 1.0) -> Sketch:
    """`size` is the photo's width and height. `length` multiplies the style's own."""
    if style_name not in BEARDS:
        near = get_close_matches(style_name[:100].lower(), BEARDS, 3, cutoff=0)
        raise HairlightError(f"There is no beard style named {style_name!r}; the nearest are {', '.join(near)}.")
    style = BEARDS[style_name].varied(length=length)
    sketch = Sketch(size, face.anchor, density=min(0.85 * style.density**0.5, 1), curl=style.curl, seed=seed)
    flat = flatten(grow_beard(_head(), style, seed), _head(), Warp(face))

    rows, columns = sketch.mask_shape
    to_mask = np.column_stack([flat.cell * np.eye(2), flat.corner + flat.cell / 2]) / sketch.step - [0, 0, 0.5]
    mask: NDArray = cv2.warpAffine(flat.cover, to_mask, (columns, rows))
    for clear in (mouth_mask, nose_mask):
        mask *= 1 - clear(face, (columns, rows), (0, 0, columns * sketch.step, rows * sketch.step))
    # A sketch's density ends at 1, so a denser style makes up its cover in length.
    millimeters = 1000 * flat.length * max(style.density, 1) ** 0.5
    sketch = replace(sketch, length=float(np.clip(millimeters, *RANGES["length"]))).with_mask(mask)

    def direction(points: NDArray) -> NDArray:
        # Hair that points at the camera has no direction in the picture.
        return unit(flat.direction_at(points) + 0.15 * natural_direction(sketch.anchor, "beard", points))

    return replace(sketch, strokes=fill_strokes(sketch, direction))


@cache
def _head() -> Head:
    return make_head(STANDARD_MAN)
