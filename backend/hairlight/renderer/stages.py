"""How the generators are called, in training and in use. Between them, images stay in blocks of 2 x 2 pixels."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from .filters import reduced

Generator = Callable[[Sequence[Tensor]], Tensor]  # a network with its code, given its input's channels


def in_blocks(orientation: Tensor) -> Tensor:
    """F2's result as the structure stage gives it: a block's four ridges, then its direction."""
    return torch.cat([F.pixel_unshuffle(orientation[:, 2:], 2), reduced(orientation[:, :2], 2)], 1)


def orient(structure: Generator, edges: Tensor, mask: Tensor) -> Tensor:
    """G3: from edges to orientation, in blocks."""
    blocks, hair = F.pixel_unshuffle(edges, 2), reduced(mask, 2)
    orientation = structure([blocks, hair])
    orientation[:, :4].add_(blocks, alpha=0.4)
    return orientation * hair


def shade(lighting: Generator, orientation: Tensor, mask: Tensor, gray: Tensor, light: Tensor) -> Tensor:
    """G2: the strands that `gray` lacks. `light` is its head-sized part, and without guides it is all of it."""
    relief = F.pixel_unshuffle((gray - light).mul_(mask), 2) * 3
    detail = lighting([orientation, reduced(mask, 2), relief, reduced(light * mask, 2) * 2])
    return F.pixel_shuffle(detail.add(orientation[:, :4], alpha=0.15), 2)
