"""The encoders and generators. No layer uses statistics of the image, so colors hold still when the view moves."""

from itertools import pairwise

import torch.nn.functional as F
from torch import Tensor, nn

LATENT = 16
STYLE = 64
LEAK = 0.2


class Conv(nn.Conv2d):
    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        y = super().forward(x)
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
        return super().forward(F.pixel_unshuffle(x, self.fold), residual)


class UNet(nn.Module):
    """Works on blocks of pixels, so that no convolution runs at full resolution."""

    def __init__(self, inputs: int, outputs: int, widths: tuple[int, ...], code: int, fold: int = 2) -> None:
        super().__init__()
        self.fold = fold
        self.style = nn.Sequential(nn.Linear(code, STYLE), nn.SiLU(), nn.Linear(STYLE, STYLE), nn.SiLU())
        self.stem = Stem(inputs, widths[0], fold)
        self.enc = nn.ModuleList(Block(width) for width in widths)
        self.down = nn.ModuleList(Conv(fine, coarse, 4, 2, 1) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(Conv(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.dec = nn.ModuleList(Block(width) for width in widths[:-1])
        self.head = Conv(widths[0], outputs * fold**2, 3, padding=1)

    def forward(self, x: Tensor, style: Tensor | None = None) -> Tensor:
        """`style` is `self.style(code)`; a network with its code folded in takes none."""
        x, skips = self.stem(x), []
        for block, down in zip(self.enc, self.down, strict=False):
            skips.append(block(x, style))
            x = down(skips[-1])
        x = self.enc[-1](x, style)
        for block, up in zip(reversed(self.dec), reversed(self.up), strict=True):
            x = block(F.interpolate(up(x), scale_factor=2, mode="bilinear").add_(skips.pop()), style)
        return F.pixel_shuffle(self.head(x).contiguous(), self.fold).float()


class Encoder(nn.Module):
    """A residual encoder, pooled over the hair alone; returns the mean and log variance of the code."""

    def __init__(self, inputs: int, widths: tuple[int, ...] = (24, 48, 64, 96)) -> None:
        super().__init__()
        self.stem = nn.Conv2d(inputs, widths[0], 4, 4)
        self.down = nn.ModuleList(nn.Conv2d(fine, coarse, 4, 2, 1) for fine, coarse in pairwise(widths))
        self.res = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for width in widths[1:])
        self.out = nn.Linear(widths[-1], 2 * LATENT)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        x = F.leaky_relu(self.stem(x), LEAK)
        for down, res in zip(self.down, self.res, strict=True):
            x = down(x)
            x = F.leaky_relu(x + res(F.leaky_relu(x, LEAK)), LEAK)
        weight = F.adaptive_avg_pool2d(mask, (x.shape[2], x.shape[3]))
        pooled = (x * weight).sum((2, 3)) / (weight.sum((2, 3)) + 1)
        mean, log_variance = self.out(pooled).chunk(2, 1)
        return mean, log_variance.clamp(-10, 2)


class Networks(nn.Module):
    """Three stages: edges to orientation (structure, 3), to gray (lighting, 2), to RGB (color, 1)."""

    def __init__(self) -> None:
        super().__init__()
        self.e3, self.g3 = Encoder(4), UNet(2, 3, (24, 32, 48), LATENT)
        self.e2, self.g2 = Encoder(4), UNet(8, 1, (32, 64, 96, 128, 128), LATENT + 2)
        self.e1, self.g1 = Encoder(10), UNet(5, 6, (32, 48, 64, 96), LATENT + 3, fold=1)
