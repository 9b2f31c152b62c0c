"""The network made ready for inference."""

import torch
from torch import Tensor, nn

from ..device import fast_dtype
from .mobile_unet import Conv


class FusedConv(nn.Module):
    """oneDNN clips in the same pass."""

    def __init__(self, conv: Conv) -> None:
        super().__init__()
        self.layout = conv.padding, conv.stride, conv.dilation, conv.groups
        self.weight, self.bias = conv.weight, conv.bias
        self.activation = ("hardtanh", [0.0, 6.0], "") if conv.clipped else ("none", [], "")

    def forward(self, x: Tensor) -> Tensor:
        x = x.contiguous(memory_format=torch.channels_last)
        return torch.ops.mkldnn._convolution_pointwise(x, self.weight, self.bias, *self.layout, *self.activation)


def fuse(network: nn.Module, device: torch.device) -> None:
    network.to(device, fast_dtype(device), memory_format=torch.channels_last)  # type: ignore[call-overload]
    if device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported():
        for name, module in list(network.named_modules()):
            if isinstance(module, Conv):
                network.set_submodule(name, FusedConv(module))
