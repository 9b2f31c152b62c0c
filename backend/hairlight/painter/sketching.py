"""First sketches for a photo: blank, in a beard style, or from a mask."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from ..core.errors import HairlightError
from ..core.sketch import Anchor, Color, Sketch
from ..faces.finding import Face, find_faces
from ..faces.mouth import mouth_mask
from ..photos import Photo
from .colors import own_color
from .windows import bounds

# One look at a face is quick enough there, and a sketch's color does not then depend on the device.
CPU = torch.device("cpu")
SCALP_LENGTH = 80.0
ROUGH = 0.85  # of the lips
NEAR = 1.6  # face widths from a mask's middle to the mouth of the face that it belongs to


def blank_sketch(photo: Photo, kind: str = "beard") -> Sketch:
    """With no mask yet, at the scale of the largest face, and in that person's color."""
    face = next(iter(find_faces(photo.rgb)), None)
    return _sketch(photo, face, face.anchor if face else Anchor.guess(_size(photo)), kind, None)


def styled_sketch(photo: Photo, name: str, color: Color | None = None, seed: int = 0) -> Sketch:
    """One of the dataset generator's beard styles, fitted to the largest face."""
    from ..faces.styling import fit_style  # it loads the heads that beards grow on

    face = next(iter(find_faces(photo.rgb)), None)
    if face is None:
        raise HairlightError(f"No face was found in {photo.name} to fit a style to, so paint a mask instead.")
    return fit_style(face, name, _size(photo), seed).recolored(color or own_color(photo, face, "beard", CPU))


def masked_sketch(photo: Photo, mask: NDArray[np.uint8], kind: str = "beard", color: Color | None = None) -> Sketch:
    """At the scale of the face under the mask. With none there, the mask's width stands for the face's."""
    box = bounds(mask)
    if not box.width:
        raise HairlightError("The mask is empty: paint it white where hair should grow.")
    x, y = box.left + box.width / 2, box.top + box.height / 2

    def distance(face: Face) -> float:
        return float(np.hypot(face.anchor.x - x, face.anchor.y - y)) / face.width

    face = min((face for face in find_faces(photo.rgb) if distance(face) < NEAR), key=distance, default=None)
    width = float(np.clip(box.width, Anchor.guess(_size(photo)).width / 2 + 4, max(0.7 * min(_size(photo)), 8)))
    guessed = Anchor(x, box.top + (1.2 if kind == "scalp" else 0.15) * width, width)
    sketch = _sketch(photo, face, face.anchor if face else guessed, kind, color).with_mask(mask)
    return _sparing_lips(sketch, face) if face and kind == "beard" else sketch


def _sparing_lips(sketch: Sketch, face: Face) -> Sketch:
    """A mask over the whole mouth was drawn roughly; one over a part of it is a moustache that hangs there."""
    lips = mouth_mask(face, sketch.mask_shape[::-1], sketch.mask_bounds)
    is_rough = lips[sketch.mask > 0].sum() > ROUGH * lips.sum() and sketch.mask[lips == 0].any()
    return sketch.with_mask(sketch.mask * (1 - lips) / 255) if is_rough else sketch


def _sketch(photo: Photo, face: Face | None, anchor: Anchor, kind: str, color: Color | None) -> Sketch:
    sketch = Sketch(_size(photo), anchor, color=color or own_color(photo, face, kind, CPU), kind=kind)
    return replace(sketch, length=SCALP_LENGTH, density=1.0) if kind == "scalp" else sketch


def _size(photo: Photo) -> tuple[int, int]:
    return photo.rgb.shape[1], photo.rgb.shape[0]
