"""From a photo's hair to the codes of a look."""

from typing import Any

import numpy as np
import torch

from ..core.frame import GRID
from ..core.look import Codes
from ..photos import Photo
from . import filters
from .grading import tone_means
from .guides import Extent, split_shading
from .light_estimation import estimate_light
from .networks import Networks


def encode_swatch(networks: Networks, swatch: Photo, device: torch.device) -> Codes:
    alpha = np.full(swatch.rgb.shape[:2], 255) if swatch.alpha is None else swatch.alpha
    pixels = np.dstack([swatch.rgb, (alpha > 127).astype(np.uint8) * 255])
    pixels = np.pad(pixels, [(GRID // 2, GRID // 2 + -side % GRID) for side in alpha.shape] + [(0, 0)])
    color, mask = (torch.from_numpy(pixels).to(device).permute(2, 0, 1)[None].contiguous() / 255).split(3, 1)
    color = color * mask
    extent, g = Extent.of(mask), filters.gray(color, mask)
    xy = extent.coordinates(mask)
    log = torch.log(color + filters.BLACK)
    tint = filters.masked_mean(log, mask)
    chroma = 4 * (log - tint - g) * mask
    values = {
        "structure": networks.e3(torch.cat([filters.orientation(g, mask), mask], 1), mask)[0][0],
        "lighting": networks.e2(torch.cat([g, mask, *xy], 1), mask)[0][0],
        "color": networks.e1(torch.cat([chroma, mask, *xy, g, 2 * chroma * g], 1), mask)[0][0],
        "tint": tint.flatten(),
        "contrast": torch.tensor([filters.contrast(x, mask) for x in split_shading(g, mask, extent.scale)]),
        "layout": extent.gather(g, mask),
    }
    arrays: dict[str, Any] = {name: value.cpu().numpy() for name, value in values.items()}
    codes = Codes(tones=tone_means(log, g, mask), light=estimate_light(g, mask), **arrays)
    # Through the stored form, so that a look renders the same before and after it is saved.
    return Codes.from_dict(codes.to_dict())
