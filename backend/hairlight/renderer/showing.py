"""The intermediate maps as pictures: RGB in 0..1."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ..core.frame import RANDOM_GRAY, RANDOM_HUE


def _hues(angle: Tensor) -> Tensor:
    return torch.cat([0.5 + 0.5 * (angle - third * 2 * math.pi / 3).cos() for third in range(3)], 1)


def show_strands(planes: Tensor) -> Tensor:
    return (0.25 + 0.75 * _hues(planes[:, RANDOM_HUE, None] * (4 * math.pi / 255))) * (
        0.3 + 0.7 * planes[:, RANDOM_GRAY, None] / 255
    )


def show_edges(edges: Tensor) -> Tensor:
    return (0.5 + 0.5 * edges).repeat(1, 3, 1, 1)


def show_orientation(orientation: Tensor) -> Tensor:
    ridges, cosine, sine = orientation.split([4, 1, 1], 1)
    return F.interpolate(_hues(torch.atan2(sine, cosine)), scale_factor=2) * (0.8 + 0.2 * F.pixel_shuffle(ridges, 2))


def show_gray(g: Tensor) -> Tensor:
    return (0.45 * g.exp()).repeat(1, 3, 1, 1)
