"""Holds the rendered hair to the tones of the reference, from shadows to highlights. All of it takes batches."""

from dataclasses import dataclass, replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..core.look import TONES, Codes
from .constants import constant

GRAYS = np.linspace(-4, 4, 2049)  # curves are tables over these
# How soon gray flattens past the reference's darkest and lightest tone, beyond which its colors are unknown.
SHADOW_ROOM, HIGHLIGHT_ROOM = 0.2, 0.4


@constant
def _grays(device: torch.device) -> Tensor:
    return torch.tensor(GRAYS, dtype=torch.float32, device=device)


@constant
def _tone_numbers(device: torch.device) -> Tensor:
    return torch.arange(TONES, dtype=torch.float32, device=device)[:, None]


def _levels(g: Tensor) -> Tensor:
    """(N, 1, pixels): each one's index into GRAYS."""
    per_gray = 1 / (GRAYS[1] - GRAYS[0])
    return g.mul(per_gray).add_(0.5 - GRAYS[0] * per_gray).long().clamp_(0, len(GRAYS) - 1).view(len(g), 1, -1)


def _tone_shares(levels: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """(N, TONES, levels): how much of each tone each level makes up; and (N, 1, levels), the hair at each level."""
    counts = weight.new_zeros(len(weight), 1, len(GRAYS)).scatter_add_(2, levels, weight.reshape(levels.shape))
    below = F.pad(counts, (1, 0)).cumsum(2)
    ranks = below * (TONES / below[..., -1:].clamp(min=1e-12))
    return (ranks - _tone_numbers(weight.device)).clamp_(0, 1).diff(), counts


def tone_means(x: Tensor, g: Tensor, hair: Tensor) -> Tensor:
    """(N, TONES, C): the means of `x` over equal shares of the hair, from the darkest to the lightest by `g`."""
    levels = _levels(g)
    shares, counts = _tone_shares(levels, hair)
    values = (x * hair).flatten(2)
    sums = x.new_zeros(*x.shape[:2], len(GRAYS)).scatter_add_(2, levels.expand_as(values), values)
    return shares @ (sums / (counts + 1e-12)).mT


def _through(first: Tensor, steps: Tensor, values: Tensor) -> Tensor:
    """(N, C, levels): the lines through (N, C, TONES) `values`, at the gray `first` and then (N, TONES - 1) `steps`."""
    ends = steps.cumsum(1).add_(first)
    ramps = ((_grays(steps.device) - ends[..., None]) / steps[..., None]).clamp_(-1, 0)
    return torch.baddbmm(values[..., -1:], values.diff(), ramps)


@dataclass(frozen=True, eq=False)
class Table:
    """A function of gray, with one or more channels."""

    values: Tensor  # (N, C, levels)

    def __call__(self, g: Tensor) -> Tensor:
        shape = self.values.shape[:2]
        return self.values.gather(2, _levels(g).expand(*shape, -1)).view(*shape, *g.shape[2:])

    def then(self, other: "Table") -> "Table":
        return Table(other(self.values))


def tone_curve(g: Tensor, hair: Tensor, grays: Tensor) -> Table:
    """The rising curve that gives `g`, over the hair, the (N, TONES) `grays` of a look's tones."""
    all_grays = _grays(g.device)
    given, rises = _tone_shares(_levels(g), hair)[0] @ all_grays, grays.diff()
    # Evenly lit hair is not stretched into blotches.
    steps = torch.maximum(given.diff(), rises.abs().mul_(0.25).add_(1e-4))
    first = given[:, TONES // 2, None] - steps[:, : TONES // 2].sum(1, keepdim=True)
    slopes, above_first = rises.div(steps).relu_(), all_grays - first
    shadows = (above_first * (slopes[:, :1] / -SHADOW_ROOM)).relu_().log1p_()
    highlights = above_first.sub_(steps.sum(1, keepdim=True)).mul_(slopes[:, -1:] / HIGHLIGHT_ROOM).relu_().log1p_()
    curve = _through(first, steps, grays[:, None])
    return Table(curve.sub_(shadows[:, None], alpha=SHADOW_ROOM).add_(highlights[:, None], alpha=HIGHLIGHT_ROOM))


def color_table(tones: Tensor, grays: Tensor) -> Table:
    """From gray to the log RGB that a look's (N, TONES, 3) `tones` have at that gray."""
    hues = _through(grays[:, :1], grays.diff().clamp_(min=1e-4), tones.mT - grays[:, None])
    return Table(hues.add_(_grays(tones.device)))


def without_broad_light(codes: Codes) -> Codes:
    """The look with the narrower range of tones that its hair would have in even light."""
    relief, light = codes.contrast
    kept = 1.4 * relief / (np.hypot(1.4 * relief, light) + 1e-6)  # strand detail adds to the relief
    return replace(codes, tones=(codes.tint + (codes.tones - codes.tint) * kept).astype(np.float32))
