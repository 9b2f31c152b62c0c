"""The speed baseline: the paper gives no sizes, so we take its generators for three standard pix2pix U-Nets."""

import torch
from torch import Tensor, nn

WIDTHS = (64, 128, 256, 512, 512, 512, 512, 512)
CODE = 8
# The channels in and out: edges to orientation, to gray, to RGB.
STAGES = ((1, 2), (2, 1), (1, 3))


class Pix2pix(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.down, self.up = nn.ModuleList(), nn.ModuleList()
        for level, width in enumerate(WIDTHS):
            is_outer, is_inner = level == 0, level == len(WIDTHS) - 1
            down = [nn.Conv2d(inputs if is_outer else WIDTHS[level - 1], width, 4, 2, 1)]
            up = nn.ConvTranspose2d(
                width if is_inner else 2 * width, outputs if is_outer else WIDTHS[level - 1], 4, 2, 1
            )
            norm = [] if is_outer or is_inner else [nn.BatchNorm2d(width)]
            self.down.append(nn.Sequential(*([] if is_outer else [nn.LeakyReLU(0.2)]), *down, *norm))
            self.up.append(nn.Sequential(nn.ReLU(), up, nn.Tanh() if is_outer else nn.BatchNorm2d(up.out_channels)))

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for down in self.down:
            skips.append(x := down(x))
        x = self.up[-1](skips.pop())
        for up in reversed(self.up[:-1]):
            x = up(torch.cat([x, skips.pop()], 1))
        return x


class PaperNetworks(nn.Module):
    """Untrained: the time does not depend on the weights."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(Pix2pix(inputs + CODE, outputs) for inputs, outputs in STAGES)

    def forward(self, x: Tensor) -> Tensor:
        code = torch.ones(len(x), CODE, *x.shape[2:], dtype=x.dtype, device=x.device)
        for stage in self.stages:
            x = stage(torch.cat([x, code], 1))
        return x
