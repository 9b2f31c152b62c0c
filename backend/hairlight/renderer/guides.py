"""The shading that guides the lighting stage, and where on the hair each pixel lies. All of it takes batches."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from ..core.look import SWATCH_SPREAD
from .constants import constant
from .filters import masked_blur

RELIEF_SIGMA, LIGHT_SIGMA = 3.0, 24.0
CELLS = 5


@constant
def _positions(length: int, device: torch.device) -> Tensor:
    return torch.arange(length, device=device) + 0.5


@constant
def _cell_centres(count: int, device: torch.device) -> Tensor:
    return torch.linspace(-0.9, 0.9, count, device=device)


@dataclass(frozen=True, eq=False)
class Cells:
    """A grid over the hair: each row's, and each column's, soft membership of its cells, (N, 1, pixels, cells)."""

    rows: Tensor
    columns: Tensor

    def sums(self, x: Tensor) -> Tensor:
        return self.rows.mT @ x @ self.columns

    def gather(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The mean of `x` in each cell, and how surely the cell holds hair. With little hair, both tend to zero."""
        hair = self.sums(mask)
        weight = hair + 0.1 * hair.mean((2, 3), keepdim=True) + 1e-9
        return self.sums(x * mask) / weight, hair / weight

    def scatter(self, grid: Tensor) -> Tensor:
        return self.rows @ grid @ self.columns.mT


@dataclass(frozen=True, eq=False)
class Extent:
    """Where the hair lies in an image: the mean and the standard deviation of its pixels' x and y, each (N, 2)."""

    centre: Tensor
    spread: Tensor
    bound: float  # up to twice `scale`. It settles the shapes of the work, so that nothing waits for a GPU's numbers

    @classmethod
    def of(cls, mask: Tensor, bound: float | None = None) -> "Extent":
        centre, spread = [], []
        for weight in (mask.sum((1, 2)), mask.sum((1, 3))):
            position, weight = _positions(weight.shape[1], mask.device), weight / (weight.sum(1, keepdim=True) + 1e-12)
            centre.append(weight @ position)
            spread.append(((position - centre[-1][:, None]).square() * weight).sum(1).add_(1).sqrt_())
        extent = cls(torch.stack(centre, 1), torch.stack(spread, 1), bound or 1)
        return extent if bound else cls(extent.centre, extent.spread, bound_of(float(extent.scale.max())))

    @property
    def scale(self) -> Tensor:
        """(N, 1, 1, 1): its size over that of the hair that the networks know."""
        return torch.linalg.vector_norm(self.spread, dim=1).view(-1, 1, 1, 1) / (2**0.5 * SWATCH_SPREAD)

    def cells(self, like: Tensor, count: int = CELLS) -> Cells:
        memberships, centres, gains = [], _cell_centres(count, like.device), 0.5 / self.spread
        for axis, length in ((1, like.shape[2]), (0, like.shape[3])):
            places = (_positions(length, like.device) - self.centre[:, axis, None]) * gains[:, axis, None]
            distances = places.clamp_(-1.5, 1.5)[:, None, :, None] - centres
            memberships.append(distances.square_().mul_(-(((count - 1) / 1.4) ** 2)).clamp_(min=-40).softmax(3))
        return Cells(*memberships)


def bound_of(scale: float) -> float:
    return 2.0 ** math.ceil(math.log2(scale))


def split_shading(g: Tensor, mask: Tensor, extent: Extent) -> tuple[Tensor, Tensor]:
    """Clump-sized relief and head-sized light."""
    share = extent.scale / extent.bound
    light = masked_blur(g, mask, LIGHT_SIGMA * extent.bound, share)
    return masked_blur(g, mask, RELIEF_SIGMA * extent.bound, share).sub_(light), light
