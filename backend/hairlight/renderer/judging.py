"""What the renderer's critics and texture losses look at."""

import torch
from torch import Tensor, nn

from ..core.look import BLACK
from ..training.critics import LEAK, Critic
from . import textures

MIDDLE = -0.8  # a log color at which strands show well


class FeatureCritic(Critic):
    """Judges VGG's features, which know textures already, and so teaches far sooner than a critic of pixels."""

    def __init__(self, inputs: int, width: int = 128) -> None:
        nn.Module.__init__(self)
        layers = nn.Conv2d(inputs, width, 1), nn.LeakyReLU(LEAK), nn.Conv2d(width, width, 3, padding=1)
        self.layers = nn.Sequential(*layers, nn.LeakyReLU(LEAK), nn.Conv2d(width, 1, 1))

    def forward(self, x: Tensor, noise: float = 0) -> list[Tensor]:
        return [self.layers(x.add(torch.randn_like(x), alpha=noise) if noise else x).float()]


def critics() -> nn.ModuleDict:
    """One for each stage, and a second for the lighting stage."""
    return nn.ModuleDict(
        {
            "structure": Critic(10, (48, 64)),
            "lighting": Critic(4, (48, 96, 160)),
            "features": FeatureCritic(256),
            "color": Critic(4, (24, 48)),
        }
    )


class Shown:
    """Crops of gray hair, with the head-sized `light` that they have and the (N, 3) `tint` of their look."""

    def __init__(self, gray: Tensor, light: Tensor, mask: Tensor, tint: Tensor) -> None:
        tint = tint[..., None, None]
        gray, self.mask = gray * mask, mask
        self.bands = textures.bands(gray, mask)
        lightness = (tint.mean(1, keepdim=True) + 1.2).expand_as(mask)
        self.pixels = (
            torch.cat([10 * self.bands, 3 * (gray - self.bands.sum(1, keepdim=True) - light), lightness], 1) * mask
        )
        # Halfway to one lightness, so that black hair counts too.
        self.rgb = (gray + (tint + MIDDLE) / 2).clamp(max=0.3).exp() - BLACK
