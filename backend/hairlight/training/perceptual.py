"""VGG16's early features, and the distance between pictures in them."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .critics import weighted
from .pretrained import pretrained

VGG = "timm/vgg16.tv_in1k"
BLOCKS = ((0, 2), (5, 7), (10, 12, 14))  # the numbers of the convolutions up to relu1_2, relu2_2 and relu3_3


class Vgg(nn.Module):
    def __init__(self, device: torch.device) -> None:
        super().__init__()
        source, self.blocks = pretrained(VGG), nn.ModuleList()
        for numbers in BLOCKS:
            self.blocks.append(block := nn.Sequential())
            for number in numbers:
                layer = {name: source[f"features.{number}.{name}"] for name in ("weight", "bias")}
                conv = nn.Conv2d(layer["weight"].shape[1], len(layer["weight"]), 3, padding=1)
                conv.load_state_dict(layer)
                block.extend([conv, nn.ReLU(inplace=True)])
        self.requires_grad_(False).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, rgb: Tensor) -> list[Tensor]:
        """Of sRGB in 0..1: 64, 128 and 256 channels, at its size, a half and a quarter."""
        features = [self.blocks[0](((rgb - 0.45) / 0.225).contiguous(memory_format=torch.channels_last))]
        for block in self.blocks[1:]:
            features.append(block(F.max_pool2d(features[-1], 2)))
        return features


def perceptual_loss(fake: Sequence[Tensor], real: Sequence[Tensor], mask: Tensor) -> Tensor:
    """The mean absolute difference of two pictures' features under a mask, as a share of the real ones' mean."""
    terms = [weighted((a - b).abs(), mask) / (weighted(b, mask) + 1e-3) for a, b in zip(fake, real, strict=True)]
    return torch.stack(terms).mean()
