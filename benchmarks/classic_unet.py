"""The U-Net of Ronneberger, Fischer and Brox (2015), with padded convolutions: 31 million parameters."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

WIDTHS = (64, 128, 256, 512, 1024)


def _pair(inputs: int, outputs: int) -> nn.Module:
    first, second = nn.Conv2d(inputs, outputs, 3, padding=1), nn.Conv2d(outputs, outputs, 3, padding=1)
    return nn.Sequential(first, nn.ReLU(inplace=True), second, nn.ReLU(inplace=True))


class ClassicUnet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(map(_pair, (3, *WIDTHS), WIDTHS))
        self.enlarge = nn.ModuleList(nn.ConvTranspose2d(2 * width, width, 2, 2) for width in WIDTHS[-2::-1])
        self.up = nn.ModuleList(_pair(2 * width, width) for width in WIDTHS[-2::-1])
        self.head = nn.Conv2d(WIDTHS[0], 2, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips: list[Tensor] = []
        for layers in self.down:
            skips.append(layers(F.max_pool2d(skips[-1], 2) if skips else x))
        x = skips.pop()
        for enlarge, layers in zip(self.enlarge, self.up, strict=True):
            x = layers(torch.cat([enlarge(x), skips.pop()], 1))
        return self.head(x)
