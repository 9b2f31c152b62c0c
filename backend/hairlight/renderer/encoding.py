"""From a photo's hair to the codes of a look."""

from io import BytesIO

import numpy as np
import torch
from PIL import Image
from scipy import ndimage

from ..core.frame import GRID
from ..core.look import Codes
from ..photos import Photo
from . import filters
from .grading import tone_means
from .guides import Extent, split_shading
from .networks import Networks

RIM = 3  # pixels at the edge of the hair, which are mixed with what lies behind it
LONGEST = 768


def make_swatch(image: Image.Image, mask: Image.Image) -> bytes:
    """The hair alone, at the size that the networks know, as WebP with alpha."""
    solid = mask.point(lambda value: 255 * (value > 127))
    box = solid.getbbox()
    assert box is not None
    scale = min(1 / Extent.of(torch.from_numpy(np.array(solid)).float()[None, None]).scale, LONGEST / max(solid.crop(box).size))
    size = (max(round((box[2] - box[0]) * scale), 1), max(round((box[3] - box[1]) * scale), 1))
    hair = np.pad(np.array(mask.resize(size, Image.Resampling.BILINEAR, box)) > 127, 1)
    depth = ndimage.distance_transform_edt(hair)[1:-1, 1:-1]
    inner = depth > min(RIM, depth.max() / 2)
    rgb = np.array(image.resize(size, Image.Resampling.LANCZOS, box))
    # Nothing but hair is kept. Its mean color around it spares the codec a hard edge.
    rgb[~inner] = rgb[inner].mean(axis=0)
    output = BytesIO()
    swatch = Image.fromarray(np.dstack([rgb, inner.astype(np.uint8) * 255]))
    swatch.save(output, "WEBP", quality=92, method=1, exact=True)
    return output.getvalue()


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
    codes = Codes(tones=tone_means(log, g, mask), **{name: value.cpu().numpy() for name, value in values.items()})
    # Through the stored form, so that a look renders the same before and after it is saved.
    return Codes.from_dict(codes.to_dict())
