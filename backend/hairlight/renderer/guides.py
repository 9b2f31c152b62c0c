"""The shading that guides the lighting stage, and where on the hair each pixel lies."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..core.look import SWATCH_SPREAD
from .filters import masked_blur

RELIEF_SIGMA, LIGHT_SIGMA = 3.0, 24.0
CELLS = 5


@dataclass(frozen=True)
class Extent:
    """Where the hair lies in an image: the mean and the standard deviation of its pixels' x and y."""

    centre: tuple[float, ...]
    spread: tuple[float, ...]

    @classmethod
    def of(cls, mask: Tensor) -> "Extent":
        centre, spread = [], []
        for weight in (mask.sum((0, 1, 2)), mask.sum((0, 1, 3))):
            position, weight = torch.arange(len(weight), device=mask.device) + 0.5, weight / weight.sum()
            centre.append(float(position @ weight))
            spread.append(float((position - centre[-1]).square() @ weight + 1) ** 0.5)
        return cls(tuple(centre), tuple(spread))

    @property
    def scale(self) -> float:
        """Its size over that of the hair that the networks know."""
        return float(((self.spread[0] ** 2 + self.spread[1] ** 2) / 2) ** 0.5 / SWATCH_SPREAD)

    def reduced(self, factor: int) -> "Extent":
        return Extent(*(tuple(value / factor for value in pair) for pair in (self.centre, self.spread)))

    def axes(self, like: Tensor) -> tuple[Tensor, Tensor]:
        """The x of each column and the y of each row, from about -1 to 1 across the hair."""
        x, y = (
            ((torch.arange(length, device=like.device) + (0.5 - centre)) * (0.5 / spread)).clamp(-1.5, 1.5)
            for length, centre, spread in zip(like.shape[:1:-1], self.centre, self.spread, strict=True)
        )
        return x, y

    def coordinates(self, mask: Tensor) -> list[Tensor]:
        x, y = self.axes(mask)
        return [x * mask, y[:, None] * mask]

    def _cells(self, like: Tensor) -> list[Tensor]:
        """Each column's, and each row's, soft membership of the layout's cells."""
        centres = torch.linspace(-0.9, 0.9, CELLS, device=like.device)
        return [(-((axis[:, None] - centres) / 0.35).square()).softmax(1) for axis in self.axes(like)]

    def gather(self, g: Tensor, mask: Tensor) -> Tensor:
        """The layout of `g`: its mean in each cell of a grid over the hair. A cell with little hair tends to zero."""
        columns, rows = self._cells(mask)
        return (rows.T @ (g * mask)[0, 0] @ columns) / (rows.T @ mask[0, 0] @ columns + 0.004 * mask.sum())

    def scatter(self, layout: Tensor, like: Tensor) -> Tensor:
        columns, rows = self._cells(like)
        return (rows @ layout @ columns.T)[None, None]


def split_shading(g: Tensor, mask: Tensor, scale: float) -> tuple[Tensor, Tensor]:
    """Clump-sized relief and head-sized light."""
    light = masked_blur(g, mask, LIGHT_SIGMA * scale)
    return masked_blur(g, mask, RELIEF_SIGMA * scale) - light, light
