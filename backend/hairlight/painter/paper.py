"""The speed baseline: the paper's two stages, as standard pix2pix U-Nets. Untrained, which does not change the time."""

import torch
from torch import Tensor, nn

from ..renderer.paper import Pix2pix


class PaperNetworks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.synthesis, self.compositing = Pix2pix(1 + 4, 3), Pix2pix(3 + 1 + 3, 3)

    def forward(self, photo: Tensor, mask: Tensor, strokes: Tensor) -> Tensor:
        hair = self.synthesis(torch.cat([mask, strokes], 1))
        return self.compositing(torch.cat([hair, mask, photo * (1 - mask)], 1))
