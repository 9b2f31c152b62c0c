"""From a photo's hair to the codes of a look."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..core.frame import GRID
from ..core.look import Codes
from ..photos import Photo
from . import filters, textures
from .calibration import Lighting
from .grading import color_table, tone_means
from .guides import Extent, split_shading
from .light_estimation import estimate_light
from .networks import LATENT, LIGHT_CELLS, Code, Networks, as_code


class Swatches:
    """Photos of hair, and all that is measured of them without a network."""

    def __init__(self, pixels: Tensor, bound: float | None = None) -> None:
        """From (N, H, W, 4) bytes, with the mask last."""
        rgb, mask = (pixels.permute(0, 3, 1, 2).contiguous() / 255).split(3, 1)
        self.rgb, self.mask, self.extent, self.gray = rgb, mask, Extent.of(mask, bound), filters.gray(rgb, mask)
        self.cells, self.light_cells = self.extent.cells(mask), self.extent.cells(mask, LIGHT_CELLS)
        log = torch.log(rgb + filters.BLACK)
        self.tint = filters.masked_mean(log, mask).flatten(1)
        self.tones, grays = tone_means(torch.cat([log, self.gray], 1), self.gray, mask).split(3, 2)
        self.colors = color_table(self.tones, grays[..., 0])
        self.hues = log.sub_(self.colors(self.gray)).mul_(mask)  # what gray does not tell of the color
        relief, self.light = split_shading(self.gray, mask, self.extent)
        # Mean distances from zero: unlike the root mean square, one deep shadow does not rule them.
        contrast = filters.masked_mean(torch.cat([relief, self.light], 1).abs_(), mask).flatten(1) + 1e-4
        self.lighting = Lighting(contrast, self.cells.gather(self.gray, mask)[0], grays[..., 0])

    @classmethod
    def of(cls, swatch: Photo, device: torch.device) -> "Swatches":
        alpha = np.full(swatch.rgb.shape[:2], 255) if swatch.alpha is None else swatch.alpha
        pixels = np.dstack([swatch.rgb, (alpha > 127).astype(np.uint8) * 255])
        pixels = np.pad(pixels, [(GRID // 2, GRID // 2 + -side % GRID) for side in alpha.shape] + [(0, 0)])
        return cls(torch.from_numpy(pixels).to(device)[None])

    def encode(self, networks: Networks, gray: Tensor, orientation: Tensor, mask: Tensor) -> tuple[Code, Code, Code]:
        """The structure, lighting and color codes. The strands are read from the images given, which may be crops."""
        with torch.autocast(mask.device.type, enabled=False):
            detail = gray - filters.masked_blur(gray, mask, 3.0)
            # An encoder would take long to find these by itself.
            traits = F.pad(textures.traits(gray, mask), (0, 2 * LATENT - 2))
            light, where = self.light_cells.gather(self.gray, self.mask)
            hues, hair = self.cells.gather(self.hues, self.mask)
        lighting = networks.e2(torch.cat([8 * detail, 8 * detail.abs(), gray], 1) * mask, mask)
        return (
            as_code(networks.e3(torch.cat([orientation, mask], 1), mask) + traits),
            as_code(lighting + networks.e2_broad(torch.cat([4 * light, where], 1).flatten(1))),
            as_code(networks.e1(torch.cat([30 * hues, hair], 1).flatten(1))),
        )


def encode_swatch(networks: Networks, swatch: Photo, device: torch.device) -> Codes:
    hair = Swatches.of(swatch, device)
    codes = hair.encode(networks, hair.gray, filters.orientation(hair.gray, hair.mask), hair.mask)
    values = {name: code.mean for name, code in zip(("structure", "lighting", "color"), codes, strict=True)}
    values |= {"tint": hair.tint, "tones": hair.tones, "contrast": hair.lighting.contrast}
    values["layout"] = hair.lighting.layout[0]
    arrays: dict[str, Any] = {name: value[0].cpu().numpy() for name, value in values.items()}
    # Through the stored form, so that a look renders the same before and after it is saved.
    return Codes.from_dict(Codes(light=estimate_light(hair.gray, hair.mask), **arrays).to_dict())
