"""The encoders and generators. No layer uses statistics of the image, so colors hold still when the view moves."""

from itertools import pairwise
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..core.look import LUMA
from .guides import CELLS

LATENT = 16
LIGHT_CELLS = 8
STYLE = 64
LEAK = 0.2


class Conv(nn.Conv2d):
    is_leaky = False

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        y = F.leaky_relu(super().forward(x), LEAK) if self.is_leaky else super().forward(x)
        return y if residual is None else y + residual


class Block(nn.Module):
    """A residual block whose hidden channels are scaled and shifted by the style vector."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.a, self.b = Conv(width, width, 3, padding=1), Conv(width, width, 3, padding=1)
        self.film = nn.Linear(STYLE, 2 * width)

    def modulation(self, style: Tensor) -> tuple[Tensor, Tensor]:
        scale, shift = self.film(style).tanh().chunk(2, 1)
        return 1 + scale, shift

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        scale, shift = (value[:, :, None, None] for value in self.modulation(style))
        return self.b(F.leaky_relu(self.a(x) * scale + shift, LEAK), x)


class Stem(Conv):
    """A 3 x 3 convolution over blocks of `fold` x `fold` pixels."""

    def __init__(self, channels: int, width: int, fold: int) -> None:
        super().__init__(channels * fold**2, width, 3, padding=1)
        self.fold = fold

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        return super().forward(F.pixel_unshuffle(x, self.fold) if self.fold > 1 else x, residual)


class UNet(nn.Module):
    """Works on blocks of `fold` x `fold` pixels, so that no convolution runs at full resolution.

    A slim one has no residual blocks on the way down, and takes about half the time.
    """

    def __init__(
        self, inputs: int, outputs: int, widths: tuple[int, ...], code: int, fold: int = 2, is_slim: bool = False
    ) -> None:
        super().__init__()
        self.fold = fold
        self.style = nn.Sequential(nn.Linear(code, STYLE), nn.SiLU(), nn.Linear(STYLE, STYLE), nn.SiLU())
        self.stem = Stem(inputs, widths[0], fold)
        self.enc = nn.ModuleList(Block(width) for width in (widths[-1:] if is_slim else widths))
        self.down = nn.ModuleList(Conv(fine, coarse, 4, 2, 1) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(Conv(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.enlarge = nn.Upsample(scale_factor=2, mode="bilinear")
        self.dec = nn.ModuleList(Block(width) for width in widths[:-1])
        self.head = Conv(widths[0], outputs * fold**2, 1 if is_slim else 3, padding=0 if is_slim else 1)
        for conv in (self.stem, *self.down):
            conv.is_leaky = is_slim  # type: ignore[assignment]

    def forward(self, x: Tensor, style: Tensor | None = None) -> Tensor:
        """`style` is `self.style(code)`; a network with its code folded in takes none."""
        x, skips = self.stem(x), []
        for level, down in enumerate(self.down):
            skips.append(self.enc[level](x, style) if len(self.enc) > 1 else x)
            x = down(skips[-1])
        x = self.enc[-1](x, style)
        for block, up in zip(reversed(self.dec), reversed(self.up), strict=True):
            x = block(self.enlarge(up(x)).add_(skips.pop()), style)
        x = self.head(x).contiguous()
        return (F.pixel_shuffle(x, self.fold) if self.fold > 1 else x).float()


class Encoder(nn.Module):
    """A residual encoder, pooled over the hair alone."""

    def __init__(self, inputs: int, widths: tuple[int, ...] = (32, 48, 64)) -> None:
        super().__init__()
        self.stem = nn.Conv2d(inputs, widths[0], 4, 4)
        self.down = nn.ModuleList(nn.Conv2d(fine, coarse, 4, 2, 1) for fine, coarse in pairwise(widths))
        self.res = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for width in widths[1:])
        self.out = nn.Linear(widths[-1], 2 * LATENT)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = F.leaky_relu(self.stem(x.contiguous(memory_format=torch.channels_last)), LEAK)
        for down, res in zip(self.down, self.res, strict=True):
            x = down(x)
            x = F.leaky_relu(x + res(F.leaky_relu(x, LEAK)), LEAK)
        weight = F.adaptive_avg_pool2d(mask, (x.shape[2], x.shape[3]))
        pooled = (x * weight).sum((2, 3)) / (weight.sum((2, 3)) + 1)
        return self.out(pooled)


class Code(NamedTuple):
    mean: Tensor
    log_variance: Tensor


def as_code(encoded: Tensor) -> Code:
    mean, log_variance = encoded.float().chunk(2, 1)
    return Code(mean, (log_variance - 3).clamp(-10, 2))  # a new encoder's noise would drown its code


def _perceptron(inputs: int, outputs: int, width: int = 192) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, outputs)
    )


class Networks(nn.Module):
    """Three stages: edges to orientation (structure, 3), to gray (lighting, 2), to RGB (color, 1).

    What is as broad as the head, the light and the hue, is read from and drawn on a grid of cells over the hair.
    """

    def __init__(self) -> None:
        super().__init__()
        self.e3, self.g3 = Encoder(4), UNet(5, 6, (16, 32), LATENT, fold=1, is_slim=True)
        self.e2, self.g2 = Encoder(3), UNet(12, 4, (32, 64, 96, 128), LATENT + 1, fold=1, is_slim=True)
        self.e2_broad, self.g2_broad = _perceptron(2 * LIGHT_CELLS**2, 2 * LATENT), _perceptron(LATENT, LIGHT_CELLS**2)
        self.e1, self.g1 = _perceptron(4 * CELLS**2, 2 * LATENT), _perceptron(LATENT, 3 * CELLS**2)

    def light(self, lighting: Tensor) -> Tensor:
        """The head-sized shading that a lighting code stands for."""
        return self.g2_broad(lighting).float().view(-1, 1, LIGHT_CELLS, LIGHT_CELLS)

    def hues(self, color: Tensor) -> Tensor:
        """How a color code moves the log color away from the look's tones. It leaves the gray alone."""
        grid = 0.1 * self.g1(color).float().view(-1, 3, CELLS, CELLS)
        return grid - sum(weight * channel for weight, channel in zip(LUMA, grid.split(1, 1), strict=True))
