"""Inception v3's pooled features (Szegedy et al., 2016), run from its weights.

timm and torchvision, which hold this network, load only beside the one build of torch that each release was made for.
"""

from itertools import product

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.fusion import fuse_conv_bn_weights

from ..core.frame import Pixels
from ..core.strands import Floats
from ..device import fast_dtype
from ..training.pretrained import pretrained

INCEPTION = "timm/inception_v3.tv_in1k"
BATCH = 16
_NORM = ("running_mean", "running_var", "weight", "bias")
# Each block's branches, in the order in which they are joined, and how many layers each has.
_FINE = {"1x1": 1, "5x5": 2, "3x3dbl": 3, "_pool": 1}
_MIDDLE = {"1x1": 1, "7x7": 3, "7x7dbl": 5, "_pool": 1}
_COARSE = {"1x1": 1, "3x3": 2, "3x3dbl": 3, "_pool": 1}
_HALVING = {"6a": {"3x3": 1, "3x3dbl": 3}, "7a": {"3x3": 2, "7x7x3": 4}}
_KINDS = {"5": ("bcd", _FINE), "6": ("bcde", _MIDDLE), "7": ("bc", _COARSE)}
_BLOCKS = _HALVING | {a + b: kind for number, (letters, kind) in _KINDS.items() for a, b in product(number, letters)}


class Inception:
    def __init__(self, device: torch.device) -> None:
        self.device, self.dtype, source = device, fast_dtype(device), pretrained(INCEPTION)
        self._layers = {}
        for name in (key.removesuffix(".conv.weight") for key in source if key.endswith(".conv.weight")):
            mean, variance, gain, shift = (source[f"{name}.bn.{x}"] for x in _NORM)
            weight, bias = fuse_conv_bn_weights(source[f"{name}.conv.weight"], None, mean, variance, 1e-3, gain, shift)
            self._layers[name] = (
                weight.detach().to(device, self.dtype, memory_format=torch.channels_last),
                bias.detach().to(device, self.dtype),
            )

    @torch.inference_mode()
    def __call__(self, pictures: Pixels, side: int) -> Floats:
        """(..., 2048) of (..., H, W, 3) pictures, which it sees resized to `side` pixels square."""
        features = []
        for batch in torch.tensor(pictures).reshape(-1, *pictures.shape[-3:]).split(BATCH):
            x = F.interpolate(batch.permute(0, 3, 1, 2) / 127.5 - 1, (side, side), mode="bilinear", antialias=True)
            features.append(self._run(x.to(self.device, self.dtype, memory_format=torch.channels_last)).cpu().numpy())
        return np.concatenate(features).reshape(*pictures.shape[:-3], -1)

    def _run(self, x: Tensor) -> Tensor:
        x = self._conv("Conv2d_2b_3x3", self._conv("Conv2d_2a_3x3", self._conv("Conv2d_1a_3x3", x, 2, 0), 1, 0))
        x = F.max_pool2d(self._conv("Conv2d_4a_3x3", self._conv("Conv2d_3b_1x1", F.max_pool2d(x, 3, 2)), 1, 0), 3, 2)
        for block, branches in sorted(_BLOCKS.items()):
            halves = block in _HALVING
            parts = [self._branch(f"Mixed_{block}.branch{name}", depth, x, halves) for name, depth in branches.items()]
            x = torch.cat([*parts, F.max_pool2d(x, 3, 2)] if halves else parts, 1)
        return x.float().mean((2, 3))

    def _branch(self, name: str, depth: int, x: Tensor, halves: bool) -> Tensor:
        x = F.avg_pool2d(x, 3, 1, 1) if name.endswith("pool") else x
        for number in range(1, depth):
            x = self._conv(f"{name}_{number}", x)
        last = f"{name}_{depth}" if depth > 1 else name
        if last not in self._layers:  # it forks
            return torch.cat([self._conv(last + fork, x) for fork in "ab"], 1)
        return self._conv(last, x, 2, 0) if halves else self._conv(last, x)

    def _conv(self, name: str, x: Tensor, stride: int = 1, padding: int | str = "same") -> Tensor:
        return F.conv2d(x, *self._layers[name], stride, padding).relu_()
