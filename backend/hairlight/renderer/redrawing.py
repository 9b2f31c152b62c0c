"""A photo's hair drawn again from its own edges, which is what the networks are trained and scored on."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..core.color import to_bytes
from ..core.frame import Pixels
from ..core.look import BLACK, SWATCH_SIDE, Codes
from ..photos import open_photo
from . import filters, stages
from .encoding import Swatches
from .guides import split_shading
from .pipeline import Folded, Renderer


def redrawn(folded: Folded, hair: Swatches, guided: bool) -> Tensor:
    """sRGB. The guides are the photo's blurred shading. Without them, only its edges and tones are known."""
    mask = hair.mask
    if guided:
        relief, light = split_shading(hair.gray, mask, hair.extent)
        gray = relief + light
    else:
        gray = light = hair.light_cells.scatter(folded.light)
    orientation = stages.orient(folded.structure, filters.edges(filters.ridges(hair.gray, mask)[0], mask), mask)
    gray = gray + stages.shade(folded.lighting, orientation, mask, gray, light)
    return ((hair.colors(gray) + hair.cells.scatter(folded.hues)).exp() - BLACK) * mask


def as_pixels(rgb: Tensor) -> Pixels:
    return to_bytes(rgb[0].permute(1, 2, 0).cpu().numpy())


@torch.inference_mode()
def redraw(
    renderer: Renderer, swatch: bytes, guided: bool, codes: Codes | None = None
) -> tuple[Pixels, Pixels, NDArray[np.bool_]]:
    """A swatch's hair, that hair redrawn with its own codes or with those given, and its mask."""
    hair = Swatches.of(open_photo(swatch, longest=SWATCH_SIDE), renderer.device)
    folded = renderer.fold(codes or renderer.encode(swatch, "the photo").codes, guided)
    return as_pixels(hair.rgb * hair.mask), as_pixels(redrawn(folded, hair, guided)), hair.mask[0, 0].cpu().numpy() > 0
