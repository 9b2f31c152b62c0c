"""Generators made ready for inference: a look folded into the weights once, and the layers fused."""

import copy

import torch
import torch.nn.functional as F
from torch import Tensor, nn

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
    def __init__(self, a: FusedConv, b: FusedConv) -> None:
        super().__init__()
        self.a, self.b = a, b

    def forward(self, x: Tensor, _style: None) -> Tensor:
        return self.b(self.a(x), x)


class Folder:
    """Makes a U-Net's generators. They share all the weights that a code does not change."""

    def __init__(self, unet: UNet, dtype: torch.dtype) -> None:
        self.unet, self.dtype = unet, dtype
        self.blocks = [module for module in unet.modules() if isinstance(module, Block)]
        styled = {block.a for block in self.blocks}
        self.shared = {
            id(conv): self._fused(conv) for conv in unet.modules() if isinstance(conv, Conv) and conv not in styled
        }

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
            layers[id(block)] = FoldedBlock(self._fused(block.a, *block.modulation(style)), self.shared[id(block.b)])
        # The copy keeps the U-Net's wiring, with these layers in place of its own.
        network, dtype = copy.deepcopy(self.unet, layers), self.dtype
        return lambda channels: network(torch.cat([channel.to(dtype) for channel in channels], 1))
