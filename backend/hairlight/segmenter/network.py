"""Mobile-Unet: a MobileNetV2 encoder and a decoder of inverted residual blocks."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# Expansion, width, repeats and stride of each of MobileNetV2's stages.
STAGES = ((1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1))


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False), nn.BatchNorm2d(outputs)]


class InvertedResidual(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, stride: int, expansion: int) -> None:
        wide = inputs * expansion
        widen = [*_conv(inputs, wide, 1), nn.ReLU6(inplace=True)] if expansion > 1 else []
        super().__init__(*widen, *_conv(wide, wide, 3, stride, wide), nn.ReLU6(inplace=True), *_conv(wide, outputs, 1))
        self.is_residual = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x) if self.is_residual else super().forward(x)


class MobileUnet(nn.Module):
    """RGB in 0..1, with sides that 32 divides, to hair logits."""

    def __init__(self) -> None:
        super().__init__()
        stages, inputs = [nn.Sequential(*_conv(3, 32, 3, 2), nn.ReLU6(inplace=True))], 32
        for expansion, width, repeats, stride in STAGES:
            rest = (InvertedResidual(width, width, 1, expansion) for _ in range(repeats - 1))
            stages.append(nn.Sequential(InvertedResidual(inputs, width, stride, expansion), *rest))
            inputs = width
        self.encoder = nn.ModuleList([*stages, nn.Sequential(*_conv(320, 1280, 1), nn.ReLU6(inplace=True))])
        widths = [(1280, 96), (96, 32), (32, 24), (24, 16)]
        self.reduce = nn.ModuleList(nn.Sequential(*_conv(coarse, fine, 1)) for coarse, fine in widths)
        self.decoder = nn.ModuleList(InvertedResidual(fine, fine, 1, 6) for _, fine in widths)
        self.head = nn.Conv2d(16, 4, 3, padding=1)

    def forward(self, rgb: Tensor) -> Tensor:
        x, features = ((rgb - 0.45) / 0.225).contiguous(memory_format=torch.channels_last), []
        for stage in self.encoder:
            features.append(x := stage(x))
        for reduce, block, skip in zip(self.reduce, self.decoder, (5, 3, 2, 1), strict=True):
            x = block(F.interpolate(reduce(x), scale_factor=2, mode="bilinear") + features[skip])
        return F.pixel_shuffle(self.head(x), 2)
