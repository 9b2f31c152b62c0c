"""What the renderer's critics and texture losses look at."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..core.look import BLACK
from ..training.critics import LEAK, Critic
from . import filters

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
        fine, coarse = filters.masked_blur(gray, mask, 1.0), filters.masked_blur(gray, mask, 3.0)
        self.bands = torch.cat([gray - fine, fine - coarse], 1) * mask
        lightness = (tint.mean(1, keepdim=True) + 1.2).expand_as(mask)
        self.pixels = torch.cat([10 * self.bands, 3 * (coarse - light), lightness], 1) * mask
        # Halfway to one lightness, so that black hair counts too.
        self.rgb = (gray + (tint + MIDDLE) / 2).clamp(max=0.3).exp() - BLACK

    def contrasts(self) -> Tensor:
        """(N, 2): the log contrast of strands and of wisps."""
        return filters.masked_mean(self.bands.abs(), self.mask).flatten(1).add(5e-3).log()


def coherence(gray: Tensor, mask: Tensor) -> Tensor:
    """(N,): near 1 for strands that lie side by side, and near 0 for frizz."""
    corner = gray[..., :-1, :-1] - gray[..., 1:, 1:], gray[..., :-1, 1:] - gray[..., 1:, :-1]
    moments = F.avg_pool2d(torch.cat([corner[0].square(), corner[1].square(), corner[0] * corner[1]], 1), 8)
    first, second, both = moments.split(1, 1)
    aligned = ((first - second).square() + 4 * both.square() + 1e-10).sqrt() / (first + second + 1e-4)
    return filters.masked_mean(aligned, (F.avg_pool2d(mask[..., 1:, 1:], 8) == 1).float()).flatten()
