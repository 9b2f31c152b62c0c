"""What the strands and the scene add to the networks' color. `rgb` is (1, 3, H, W) sRGB, and is changed in place."""

import math

from torch import Tensor

from ..core.frame import MEAN_SHADING
from ..core.look import BLACK, LUMA
from .filters import masked_blur

SHOULDER = 0.75


def add_dye(rgb: Tensor, g: Tensor, dye: Tensor) -> None:
    """Dyed hair has the same shading as the rest."""
    color, strength = (dye.contiguous() / 255).split(3, 1)
    dyed = (color + BLACK * strength) * (0.8 * g).exp() - BLACK * strength
    rgb.mul_(1 - strength).add_(dyed)


def add_scene_light(
    rgb: Tensor, broad: Tensor, brightness: Tensor, light_color: Tensor | None, coverage: Tensor
) -> None:
    """`broad` is the log of the frame's broad shading."""
    rgb.mul_((broad - math.log(MEAN_SHADING**0.4545 + BLACK)).exp_().mul_(brightness**0.4545))
    if light_color is not None:
        hue = [masked_blur(plane, coverage, 1.0) for plane in (light_color[:, :3].contiguous() / 255).split(1, 1)]
        luma = sum(weight * channel for weight, channel in zip(LUMA, hue, strict=True)) + 1e-3
        for channel, share in zip(rgb.split(1, 1), hue, strict=True):
            channel.mul_(share / luma)


def soften_highlights(rgb: Tensor) -> None:
    """Bright hair rolls off toward white, as on film, instead of clipping."""
    over = (rgb - SHOULDER).relu_()
    rgb.sub_(over).add_(over.div_(1 - SHOULDER).tanh_(), alpha=1 - SHOULDER)
