"""Grow any hairstyle on a head."""

from functools import lru_cache

import numpy as np

from hairlight.core.grids import ramp
from hairlight.core.strands import Strands

from ..head.heads import Head
from .cropped import grow_cropped
from .envelope import Envelope
from .loose import grow_loose
from .plaits import grow_plaits
from .ropes import grow_box_braids, grow_locs, grow_ringlets
from .styles import HairStyle

SKIN_CLEARANCE = 0.0006
CLOTHES_CLEARANCE = 0.0075
FORMS = {
    "loose": grow_loose,
    "cropped": grow_cropped,
    "ringlets": grow_ringlets,
    "locs": grow_locs,
    "box-braids": grow_box_braids,
    "plaits": grow_plaits,
}

# An artist tries one style after another on the same head.
_envelope_of = lru_cache(maxsize=1)(Envelope)


def grow_hair(head: Head, style: HairStyle, seed: int) -> Strands:
    """The same head, style and seed always give the same hair."""
    envelope = _envelope_of(head)
    strands = FORMS[style.form](head, envelope, style, np.random.default_rng(seed))
    _keep_outside(head, envelope, strands)
    return strands


def _keep_outside(head: Head, envelope: Envelope, strands: Strands) -> None:
    """Push every point but the roots out of the skin, and out of the clothes below the neck."""
    points = strands.points
    clearance = SKIN_CLEARANCE + CLOTHES_CLEARANCE * ramp(points[:, 2], -0.09, -0.13)
    is_near = envelope.measure(points)[0] < clearance + 0.002
    is_near[strands.starts] = False
    near = np.flatnonzero(is_near)
    # In a fold, the way out of one wall can lead into another.
    for _ in range(4):
        height, normals = head.height_above_skin(points[near])
        shortfall = clearance[near] - height
        points[near] += normals * np.maximum(shortfall, 0)[:, None]
        near = near[shortfall > SKIN_CLEARANCE / 2]
