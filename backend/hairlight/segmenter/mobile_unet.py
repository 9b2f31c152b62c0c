"""Mobile-Unet: a MobileNetV2 encoder and a light decoder. Batch norms are folded away before training begins."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..training.folders import CLASSES

# Expansion, width, repeats and stride of each of MobileNetV2's stages.
STAGES = ((1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1))
SKIPS = (5, 3, 2)  # the encoder's last stage at each size, from 1/16 to 1/4
WIDTHS = (128, 96, 64, 32)  # of the decoder, from 1/32 to 1/4


class Conv(nn.Conv2d):
    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1, clipped: bool = False
    ) -> None:
        super().__init__(inputs, outputs, kernel, stride, kernel // 2, groups=groups)
        self.clipped = clipped

    def forward(self, x: Tensor) -> Tensor:
        if self.stride[0] > 1 and x.requires_grad and x.is_cpu:  # oneDNN's gradient of a stride is far slower
            y = F.max_pool2d(F.conv2d(x, self.weight, self.bias, 1, self.padding, groups=self.groups), 1, self.stride)
        else:
            y = super().forward(x)
        return F.relu6(y, inplace=not y.requires_grad) if self.clipped else y


class Block(nn.Sequential):
    """Layers that are added to their input, where the shapes allow."""

    def forward(self, x: Tensor) -> Tensor:
        y = super().forward(x)
        return y.add_(x) if y.shape == x.shape else y


def inverted_residual(inputs: int, outputs: int, stride: int, expansion: int) -> Block:
    wide = inputs * expansion
    widen = [Conv(inputs, wide, clipped=True)] if expansion > 1 else []
    return Block(*widen, Conv(wide, wide, 3, stride, wide, clipped=True), Conv(wide, outputs))


def _plain_residual(width: int) -> Block:
    """With few channels, a CPU runs whole convolutions faster than separable ones."""
    return Block(Conv(width, width, 3, clipped=True), Conv(width, width, 3))


class Attention(nn.Module):
    """Lets each place see the whole picture: a lock is hair because it looks like what is on the head."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project, self.mix, self.heads = Conv(width, 3 * width), Conv(width, width), width // 32

    def forward(self, x: Tensor) -> Tensor:
        count, width, rows, columns = x.shape
        tokens = self.project(x).permute(0, 2, 3, 1).reshape(count, -1, 3, self.heads, 32).permute(2, 0, 3, 1, 4)
        query, key = F.rms_norm(tokens[:2].float(), (32,)).to(tokens.dtype)
        seen = (query * 32**-0.5 @ key.mT).softmax(-1) @ tokens[2]  # the fused kind learns slowly on a CPU
        return x + self.mix(seen.transpose(1, 2).reshape(count, rows, columns, width).permute(0, 3, 1, 2))


class MobileUnet(nn.Module):
    """RGB in 0..1, with sides that 32 divides, to each class's log odds against the background at half size."""

    def __init__(self) -> None:
        super().__init__()
        stages: list[nn.Module] = [Conv(3, 32, 3, 2, clipped=True)]
        widths = [32]
        for expansion, width, repeats, stride in STAGES:
            rest = (inverted_residual(width, width, 1, expansion) for _ in range(repeats - 1))
            stages.append(nn.Sequential(inverted_residual(widths[-1], width, stride, expansion), *rest))
            widths.append(width)
        self.encoder = nn.ModuleList(stages)
        deepest, deep = WIDTHS[:2]
        self.context = nn.Sequential(
            Conv(widths[-1], deepest), Attention(deepest), inverted_residual(deepest, deepest, 1, 4), Attention(deepest)
        )
        self.reduce = nn.ModuleList(map(Conv, WIDTHS, WIDTHS[1:]))
        self.skip = nn.ModuleList(Conv(widths[stage], width) for stage, width in zip(SKIPS, WIDTHS[1:], strict=True))
        first = nn.Sequential(inverted_residual(deep, deep, 1, 4), Attention(deep), inverted_residual(deep, deep, 1, 4))
        self.decoder = nn.ModuleList([first, *map(_plain_residual, WIDTHS[2:])])
        self.finest = Conv(4 * widths[1], WIDTHS[-1])
        self.head = Conv(WIDTHS[-1], 4 * len(CLASSES))

    def forward(self, rgb: Tensor) -> Tensor:
        x, features = ((rgb - 0.45) / 0.225).contiguous(memory_format=torch.channels_last), []
        for layers in self.encoder:
            features.append(x := layers(x))
        x = self.context(x)
        for reduce, skip, block, stage in zip(self.reduce, self.skip, self.decoder, SKIPS, strict=True):
            x = F.interpolate(reduce(x), scale_factor=2, mode="bilinear") + skip(features[stage])
            x = block(x + self.finest(F.pixel_unshuffle(features[1], 2)) if stage == SKIPS[-1] else x)
        return F.pixel_shuffle(self.head(x), 2).contiguous()


def class_logits(odds: Tensor) -> Tensor:
    """Each class against all else. Hair and beard exclude each other, so their probabilities add up to 1 at most."""
    return odds.float() - F.softplus(odds.float().flip(1))
