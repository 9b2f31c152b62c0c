"""From the draft and the networks' gains to a layer, and from the layer to the picture."""

from functools import lru_cache

import cv2
import numpy as np
from PIL import Image

from ..core.frame import Pixels
from ..core.look import BLACK
from ..core.strands import Floats
from ..core.view import Box
from .chance import bell, lattice_keys, uniform
from .setting import Setting
from .windows import blurred, grown, part

GRAIN_SIDE = 256


def finished(draft: Pixels, gain: Floats, setting: Setting, box: Box) -> Pixels:
    """A premultiplied draft of a box of the photo as a layer with straight alpha, times (3, H, W) gains, with grain."""
    *channels, alpha = (channel * np.float32(1 / 255) for channel in cv2.split(draft))
    rows, columns = (
        np.arange(start, start + side) % GRAIN_SIDE for start, side in zip(box[1::-1], box[:1:-1], strict=True)
    )
    # What the layer hides of the photo's grain is made up for, in power.
    grain = _grain(setting.softness).take(rows, 0).take(columns, 1) * np.sqrt(alpha * (2 - alpha)) * setting.grain
    straight = 255 / np.maximum(alpha, 0.02)
    lift = BLACK * alpha
    colors = [
        ((color + lift) * factor + (grain - lift)) * straight for color, factor in zip(channels, gain, strict=True)
    ]
    layer = (cv2.merge([*colors, alpha * 255]).clip(0, 255) + 0.5).astype(np.uint8)
    return np.asarray(cv2.copyTo(layer, np.ascontiguousarray(layer[..., 3])))


@lru_cache(4)
def _grain(softness: float) -> Floats:
    """Noise that tiles, and that `Setting` would measure as a grain of 1."""
    box = Box(0, 0, GRAIN_SIDE, GRAIN_SIDE)
    white = np.pad(bell(uniform(lattice_keys(box, 0, 3), 1)[0]), 4, "wrap")
    noise = part(blurred(white, min(0.45 * softness, 0.6)), grown(box, 4), box)
    return noise / np.float32(cv2.Laplacian(noise, cv2.CV_32F).std() / np.sqrt(20))


def over(layer: Pixels, below: Pixels) -> Pixels:
    """As image editors lay one over the other."""
    return np.asarray(Image.alpha_composite(Image.fromarray(below), Image.fromarray(layer)))
