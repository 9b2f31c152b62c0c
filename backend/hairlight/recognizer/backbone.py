"""Meta's DINOv2-small, a vision transformer. It is never trained here; tools/pack_dinov2.py makes its file."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..device import fast_dtype
from ..weights import load_weights

WIDTH, HEADS, DEPTH = 384, 6, 12
CELL = 14  # pixels across a token
GRID = 20  # tokens across the picture
TAPS = (7, 11)  # one layer that knows texture, and one that knows what things are
FEATURES = WIDTH * len(TAPS)
MEAN, SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
SCALE = ".scale"  # of each row of a matrix that is stored in bytes


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(3 * CELL**2, WIDTH)
        self.places = nn.Parameter(torch.empty(1 + GRID**2, WIDTH))  # the first is the whole picture's token
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, 0, "gelu", 1e-6, batch_first=True, norm_first=True)
            for _ in range(DEPTH)
        )
        self.norm = nn.LayerNorm(WIDTH, 1e-6)
        self.register_load_state_dict_pre_hook(_unpack)

    @classmethod
    def load(cls, device: torch.device) -> "Backbone":
        with torch.device("meta"):
            backbone = cls()
        load_weights(backbone, "dinov2")
        return backbone.to(device, fast_dtype(device))

    def forward(self, rgb: Tensor) -> Tensor:
        """From a square of (H, W, 3) bytes to (GRID, GRID, FEATURES)."""
        pixels = (rgb / 255 - torch.tensor(MEAN, device=rgb.device)) / torch.tensor(SPREAD, device=rgb.device)
        cells = F.pixel_unshuffle(pixels.permute(2, 0, 1)[None].to(self.places.dtype), CELL).flatten(2).mT
        x = F.pad(self.embed(cells), (0, 0, 1, 0)) + self.places
        tokens = [x := layer(x) for layer in self.layers]
        return torch.cat([self.norm(tokens[tap][0, 1:]) for tap in TAPS], 1).view(GRID, GRID, -1)


def _unpack(_module: nn.Module, state: dict[str, Tensor], *_: Any) -> None:
    for name in [name for name in state if name + SCALE in state]:
        state[name] = state[name] * state.pop(name + SCALE)
