"""Measures of hair's strands, in batches of gray."""

import torch
import torch.nn.functional as F
from torch import Tensor

from . import filters

# The mean and the deviation over photos.
SLEEKNESS, FINENESS = (0.5, 0.15), (0.05, 0.25)
LEAST_FINENESS = -0.5  # in deviations: what is softer is a blurred photo, not thicker hair


def bands(gray: Tensor, mask: Tensor) -> Tensor:
    """Two channels: the strands, and the wisps."""
    fine, coarse = filters.masked_blur(gray, mask, 1.0), filters.masked_blur(gray, mask, 3.0)
    return torch.cat([gray - fine, fine - coarse], 1) * mask


def contrasts(both: Tensor, mask: Tensor) -> Tensor:
    """(N, 2): the log contrast of both bands."""
    return filters.masked_mean(both.abs(), mask).flatten(1).add(5e-3).log()


def sleekness(gray: Tensor, mask: Tensor) -> Tensor:
    """(N,), in deviations: high for strands that lie side by side, and low for frizz."""
    falling, rising = gray[..., :-1, :-1] - gray[..., 1:, 1:], gray[..., :-1, 1:] - gray[..., 1:, :-1]
    first, second, both = F.avg_pool2d(torch.cat([falling**2, rising**2, falling * rising], 1), 8).split(1, 1)
    aligned = ((first - second).square() + 4 * both.square() + 1e-10).sqrt() / (first + second + 1e-4)
    inside = (F.avg_pool2d(mask[..., 1:, 1:], 8) == 1).float()
    return filters.masked_mean(aligned - SLEEKNESS[0], inside).flatten() / SLEEKNESS[1]


def measures(gray: Tensor, mask: Tensor) -> Tensor:
    """(N, 3): how sleek and how fine the strands are, in deviations, and their log contrast."""
    strands, wisps = contrasts(bands(gray, mask), mask).unbind(1)
    return torch.stack([sleekness(gray, mask), (strands - wisps - FINENESS[0]) / FINENESS[1], (strands + wisps) / 2], 1)


def traits(gray: Tensor, mask: Tensor) -> Tensor:
    """(N, 2): the sleekness and the fineness that a structure code stands for."""
    sleek, fine, _ = measures(gray, mask).clamp(-2, 2).unbind(1)
    return torch.stack([sleek, fine.clamp(min=LEAST_FINENESS)], 1)
