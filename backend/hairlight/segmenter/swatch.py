"""Cuts a photo's hair out as the swatch that a look keeps."""

from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from ..core.look import RIM, SWATCH_SIDE, SWATCH_SPREAD


def spread_of(mask: Image.Image) -> float:
    """The standard deviation of the positions of its pixels."""
    pixels, variances = np.asarray(mask), []
    for profile in (pixels.sum(axis=0), pixels.sum(axis=1)):
        places = np.arange(len(profile))
        variances.append(np.average((places - np.average(places, weights=profile)) ** 2, weights=profile))
    return float(np.sqrt(np.mean(variances) + 1))


def make_swatch(image: Image.Image, mask: Image.Image) -> bytes:
    """The hair alone, at the size that the networks know, as WebP with alpha."""
    solid = mask.point(lambda value: 255 * (value > 127))
    box = solid.getbbox()
    assert box is not None
    scale = min(SWATCH_SPREAD / spread_of(solid), SWATCH_SIDE / max(box[2] - box[0], box[3] - box[1]))
    size = (max(round((box[2] - box[0]) * scale), 1), max(round((box[3] - box[1]) * scale), 1))
    hair = np.pad(np.array(mask.resize(size, Image.Resampling.BILINEAR, box)) > 127, 1)
    depth = cv2.distanceTransform(hair.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    inner = depth > min(RIM, depth.max() / 2)
    rgb = np.array(image.resize(size, Image.Resampling.LANCZOS, box))
    # Nothing but hair is kept. Its mean color around it spares the codec a hard edge.
    rgb[~inner] = rgb[inner].mean(axis=0)
    output = BytesIO()
    swatch = Image.fromarray(np.dstack([rgb, inner.astype(np.uint8) * 255]))
    swatch.save(output, "WEBP", quality=92, method=1, exact=True)
    return output.getvalue()
