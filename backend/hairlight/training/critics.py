"""Patch discriminators and their least-squares losses."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

LEAK = 0.2


def weighted(x: Tensor, mask: Tensor) -> Tensor:
    """The mean of `x` under a mask, which may be finer than it by a whole factor."""
    weight = F.avg_pool2d(mask, mask.shape[2] // x.shape[2]) if x.shape[2] != mask.shape[2] else mask
    return (x.mean(1, keepdim=True, dtype=torch.float32) * weight).sum() / (weight.sum() + 1)


class Critic(nn.Module):
    """Each width halves the picture, and each but the first gives scores, so patches of several sizes are judged."""

    def __init__(self, inputs: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.down = nn.ModuleList(nn.Conv2d(fine, coarse, 4, 2, 1) for fine, coarse in pairwise((inputs, *widths)))
        self.mix = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for width in widths[1:])
        self.score = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in widths[1:])
        for conv in (*self.down, *self.mix):
            nn.init.kaiming_normal_(conv.get_parameter("weight"), 0.7)

    def forward(self, x: Tensor, noise: float = 0) -> list[Tensor]:
        """`noise` on the input keeps it from winning before the generator has learnt anything."""
        x = x.add(torch.randn_like(x), alpha=noise) if noise else x
        x, scores = F.leaky_relu(self.down[0](x.contiguous(memory_format=torch.channels_last)), LEAK), []
        for down, mix, score in zip(self.down[1:], self.mix, self.score, strict=True):
            x = F.leaky_relu(mix(F.leaky_relu(down(x), LEAK)), LEAK)
            scores.append(score(x).float())
        return scores

    def fooling_loss(self, fake: Tensor, mask: Tensor, noise: float = 0) -> Tensor:
        """The generator's loss."""
        return torch.stack([weighted((scores - 1).square(), mask) for scores in self(fake, noise)]).mean()

    def judging_loss(
        self, real: Tensor, fake: Tensor, real_mask: Tensor, fake_mask: Tensor, noise: float = 0
    ) -> Tensor:
        """Its own loss: 0.5 if it cannot tell the two apart, and 0 if it always can."""
        levels = self(torch.cat([real, fake.detach()]), noise)
        pairs = (scores.split([len(real), len(fake)]) for scores in levels)
        errors = [weighted((a - 1).square(), real_mask) + weighted(b.square(), fake_mask) for a, b in pairs]
        return torch.stack(errors).mean()


def adversarial_adam(network: nn.Module, rate: float) -> torch.optim.Adam:
    """With little momentum, since each side's aim keeps moving."""
    return torch.optim.Adam(network.parameters(), rate, betas=(0.6, 0.99), fused=True)
