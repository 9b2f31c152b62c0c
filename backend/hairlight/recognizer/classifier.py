"""The trained part: from the backbone's tokens to the styles of a photo and of a patch."""

import torch
from torch import Tensor, nn

from .backbone import FEATURES, WIDTH

STYLES = ("straight", "wavy", "curly", "kinky", "braids", "dreadlocks", "short")  # Figaro1k's
PATCH_STYLES = ("braids", "straight", "curly", "kinky")  # the paper's
HIDDEN = 192


class Classifier(nn.Module):
    """Each token votes. The logits of a photo or a patch are the mean of its tokens'."""

    mean: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(FEATURES))
        self.register_buffer("spread", torch.ones(FEATURES))
        outputs = len(STYLES) + len(PATCH_STYLES)
        self.layers = nn.Sequential(nn.Linear(FEATURES, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, outputs))
        self.plait = nn.Linear(WIDTH, 1)

    def forward(self, tokens: Tensor, kept: Tensor | float = 1.0) -> tuple[Tensor, Tensor]:
        """Logits of STYLES and of PATCH_STYLES. Training drops features through `kept`."""
        logits = self.layers((tokens - self.mean) / self.spread * kept).float()
        return logits[..., : len(STYLES)], logits[..., len(STYLES) :]

    def plaits(self, tokens: Tensor) -> Tensor:
        """The logit that strands interlace at each token, from the backbone's texture alone.

        The votes cannot tell: they learn from the photo's label, so the smooth hair around a braid is `braids` too.
        """
        return self.plait((tokens[..., :WIDTH] - self.mean[:WIDTH]) / self.spread[:WIDTH]).float()
