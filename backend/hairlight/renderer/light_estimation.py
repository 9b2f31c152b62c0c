"""Estimates the light of a photo from its hair alone."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


def estimate_light(g: Tensor, mask: Tensor) -> NDArray[np.float32]:
    """The unit direction toward the key light (x right, y up, z toward the viewer), its softness, and the fill."""
    shading, weight = g[0, 0].cpu(), mask[0, 0].cpu()
    x, area = torch.arange(g.shape[3]).expand_as(weight), weight.sum() + 1e-3
    x = (x - (x * weight).sum() / area) * weight
    slope = float((x * shading).sum() / area / (x.square().sum() / area + 1).sqrt())
    direction = np.array([3 * slope, 0.55, 0.7])
    return np.array([*direction / np.linalg.norm(direction), 0.5, 0.4], np.float32)
