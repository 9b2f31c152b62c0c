"""Generators made ready for inference: a look folded into the weights once, and the layers fused."""

import copy
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .constants import constant
from .networks import LEAK, Block, Conv, Stem, UNet
from .stages import Generator


class FusedConv(nn.Module):
    """A convolution with its activation or its residual sum. On the CPU, oneDNN does both in one pass."""

    def __init__(self, weight: Tensor, bias: Tensor, stride: int, padding: int, leaky: bool = False) -> None:
        super().__init__()
        self.weight, self.bias = weight.contiguous(memory_format=torch.channels_last), bias
        self.layout, self.leaky = ([padding] * 2, [stride] * 2, [1, 1], 1), leaky
        self.is_onednn = weight.is_cpu and torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported()

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        x = x.contiguous(memory_format=torch.channels_last)
        if not self.is_onednn:
            y = F.conv2d(x, self.weight, self.bias, self.layout[1], self.layout[0])
            y = F.leaky_relu_(y, LEAK) if self.leaky else y
            return y if residual is None else y.add_(residual)
        fused = torch.ops.mkldnn._convolution_pointwise
        if residual is not None:
            return fused.binary(x, residual, self.weight, self.bias, *self.layout, "add", None, None, [], None)
        activation = ("leaky_relu", [LEAK]) if self.leaky else ("none", [])
        return fused(x, self.weight, self.bias, *self.layout, *activation, "")


class FoldedBlock(nn.Module):
    def __init__(self, a: FusedConv, b: FusedConv, shortcut: nn.Module) -> None:
        super().__init__()
        self.a, self.b, self.shortcut = a, b, shortcut

    def forward(self, x: Tensor, _style: None) -> Tensor:
        return self.b(self.a(x), self.shortcut(x))


@constant
def _tent(channels: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    weights = torch.tensor([0.25, 0.5, 0.25], device=device, dtype=dtype)
    return weights.outer(weights).repeat(channels, 1, 1, 1)


class Enlarge(nn.Module):
    """Bilinear doubling. On a CPU, repeating the pixels and smoothing them takes a quarter of the time."""

    def forward(self, x: Tensor) -> Tensor:
        channels = x.shape[1]
        x = F.conv2d(F.interpolate(x, scale_factor=2), _tent(channels, x.device, x.dtype), padding=1, groups=channels)
        x[:, :, :: x.shape[2] - 1].mul_(4 / 3)  # a quarter of the outermost pixels' weight fell on the padding
        x[..., :: x.shape[3] - 1].mul_(4 / 3)
        return x


class Folder:
    """Makes a U-Net's generators. They share all the weights that a code does not change."""

    def __init__(self, unet: UNet, dtype: torch.dtype) -> None:
        self.unet, self.dtype = unet, dtype
        self.blocks = [module for module in unet.modules() if isinstance(module, Block)]
        styled = {block.a for block in self.blocks}
        self.shared: dict[int, Any] = {
            id(conv): self._fused(conv) for conv in unet.modules() if isinstance(conv, Conv) and conv not in styled
        }
        if unet.head.weight.is_cpu:
            self.shared[id(unet.enlarge)] = Enlarge()
        # A block ends in a linear layer, so a 1 x 1 convolution that narrows its result goes into that layer.
        self.shortcuts: dict[nn.Module, nn.Module] = {}
        for block, narrowing in zip([*unet.dec, unet.enc[-1]], [unet.head, *unet.up], strict=True):
            assert isinstance(block, Block) and isinstance(narrowing, Conv) and block.b.bias is not None
            if narrowing.kernel_size == (1, 1):
                matrix = narrowing.weight.data.flatten(1)
                weight, bias = torch.tensordot(matrix, block.b.weight.data, 1), matrix @ block.b.bias.data
                self.shared[id(block.b)] = FusedConv(weight.to(dtype), bias.to(dtype), 1, 1)
                self.shortcuts[block], self.shared[id(narrowing)] = self.shared[id(narrowing)], nn.Identity()

    def _fused(self, conv: Conv, scale: Tensor | None = None, shift: Tensor | None = None) -> FusedConv:
        assert conv.bias is not None
        weight, bias, stride, padding = conv.weight.data, conv.bias.data, conv.stride[0], int(conv.padding[0])
        if isinstance(conv, Stem):  # a strided convolution of the pixels, which need no rearranging then
            weight, stride, padding = F.pixel_shuffle(weight, conv.fold), conv.fold, conv.fold
        if scale is not None and shift is not None:
            weight, bias = weight * scale.view(-1, 1, 1, 1), bias * scale[0] + shift[0]
        return FusedConv(
            weight.to(self.dtype), bias.to(self.dtype), stride, padding, conv.is_leaky or scale is not None
        )

    def fold(self, code: Tensor) -> Generator:
        style = self.unet.style(code)
        layers: dict[int, object] = {id(self.unet.style): self.unet.style, **self.shared}
        for block in self.blocks:
            first, shortcut = self._fused(block.a, *block.modulation(style)), self.shortcuts.get(block, nn.Identity())
            layers[id(block)] = FoldedBlock(first, self.shared[id(block.b)], shortcut)
        # The copy keeps the U-Net's wiring, with these layers in place of its own.
        network, dtype = copy.deepcopy(self.unet, layers), self.dtype
        return lambda channels: network(torch.cat([channel.to(dtype) for channel in channels], 1))
