"""The intermediate maps as pictures: RGB in 0..1."""

import math

import torch
from torch import Tensor

from ..core.frame import RANDOM_GRAY, RANDOM_HUE


def _hues(angle: Tensor) -> Tensor:
    return torch.cat([0.5 + 0.5 * (angle - third * 2 * math.pi / 3).cos() for third in range(3)], 1)


def show_strands(planes: Tensor) -> Tensor:
    return (0.25 + 0.75 * _hues(planes[RANDOM_HUE] * (4 * math.pi / 255))) * (0.3 + 0.7 * planes[RANDOM_GRAY] / 255)


def show_edges(edges: Tensor) -> Tensor:
    return (0.5 + 0.5 * edges).repeat(1, 3, 1, 1)


def show_orientation(orientation: Tensor) -> Tensor:
    cosine, sine, ridge = orientation.split(1, 1)
    return _hues(torch.atan2(sine, cosine)) * (0.8 + 0.2 * ridge)


def show_gray(g: Tensor) -> Tensor:
    return (0.45 * g.exp()).repeat(1, 3, 1, 1)
