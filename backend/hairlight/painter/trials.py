"""A photo's beard or hair painted again from its mask and sparse strokes alone, to be compared with the truth."""

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray

from ..core.errors import HairlightError
from ..core.frame import Pixels
from ..core.sketch import Sketch
from ..core.view import Box
from ..photos import Photo
from ..training.examples import LEAST_PIXELS
from .canvas import Canvas
from .networks import painter, stroke_noise
from .retracing import retraced
from .sampling import stroke_planes
from .windows import bounds, overlap

# Whether there is a draft, which gives the wash and the weave, and how many stages of the networks run.
VARIANTS = {
    "full": (True, 2),
    "second stage off": (True, 1),
    "networks off": (True, 0),
    "wash and weave off": (False, 2),
    "wash, weave and second stage off": (False, 1),
}
FRAMING = 1.6  # the side of the square that is compared, in the mask's
MULTIPLE = 32  # of the sides that the networks take


def repaint(device: torch.device, pixels: Pixels, variant: str) -> tuple[Pixels, Pixels, NDArray[np.bool_]]:
    """The truth, the painting and the mask, in a square around an example's beard, or else around its hair."""
    truth, hair, beard = np.ascontiguousarray(pixels[..., :3]), pixels[..., 3] > 127, pixels[..., 4] > 127
    kind, mask = ("beard", beard) if beard.sum() >= LEAST_PIXELS else ("scalp", hair)
    bare, sketch = retraced(truth, mask, kind)
    if not sketch.strokes:
        raise HairlightError("The hair is too small to trace strokes in.")
    is_drafted, stages = VARIANTS[variant]
    if is_drafted:
        canvas = Canvas(bare, device, stages)
        canvas.repaint(sketch)
        painted = canvas.picture[..., :3]
    else:
        painted = _from_strokes(device, bare, mask, sketch)[stages - 1]
    box = bounds(mask)
    side = round(FRAMING * max(box[2:]))
    square = Box(box.left + (box.width - side) // 2, box.top + (box.height - side) // 2, side, side)
    shown = overlap(square, Box(0, 0, *sketch.size)).slices
    return truth[shown].copy(), painted[shown].copy(), mask[shown].copy()


def _from_strokes(device: torch.device, bare: Photo, mask: NDArray[np.bool_], sketch: Sketch) -> list[Pixels]:
    width, height = sketch.size
    random = np.random.default_rng(sketch.seed)
    strokes, noise = stroke_planes(sketch.strokes, sketch.size, random), random.normal(size=mask.shape)
    planes = torch.from_numpy(np.dstack([bare.rgb / 255, mask, strokes / 255, noise])).float().permute(2, 0, 1)[None]
    padded = F.pad(planes, (0, -width % MULTIPLE, 0, -height % MULTIPLE), "replicate")
    photo, inside, drawn, luck, white = padded.split([3, 1, 4, 1, 1], 1)
    pictures = painter(device).from_strokes(photo, inside, drawn, stroke_noise(white, luck, drawn), sketch.color)
    return [(255 * picture[0, :, :height, :width]).round().byte().permute(1, 2, 0).numpy() for picture in pictures]
