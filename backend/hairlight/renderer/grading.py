"""Holds the rendered hair to the tones of the reference, from its shadows to its highlights."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ..core.look import TONES, Codes
from ..core.strands import Floats
from ..core.style import tone_grays

GRAYS = np.linspace(-4, 4, 2049)  # curves are tables over these
# How soon gray flattens past the reference's darkest and lightest tone, beyond which the color stage knows nothing.
SHADOW_ROOM, HIGHLIGHT_ROOM = 0.2, 0.4


def _levels(g: Tensor) -> Tensor:
    """Each pixel's index into GRAYS."""
    return g.sub(GRAYS[0]).div_(GRAYS[1] - GRAYS[0]).add_(0.5).int().clamp_(0, len(GRAYS) - 1).view(-1)


def _shares(ranked: Floats) -> Floats:
    return torch.adaptive_avg_pool1d(torch.from_numpy(ranked), [TONES]).numpy()


def tone_means(log: Tensor, g: Tensor, hair: Tensor) -> Floats:
    """(TONES, C): the mean log color of equal shares of the hair, from the darkest to the lightest by `g`."""
    where = np.flatnonzero(hair.cpu().numpy())
    return _shares(log.cpu().numpy().reshape(log.shape[1], -1)[:, where[g.cpu().numpy().ravel()[where].argsort()]]).T


class ToneCurve:
    """The rising curve that gives `samples` of gray the tones of a look."""

    def __init__(self, samples: Floats, tones: Floats, device: torch.device) -> None:
        given, wanted = _shares(np.sort(samples)[None])[0], tone_grays(tones)
        # Evenly lit hair is not stretched into blotches.
        steps = np.maximum(np.diff(given), np.diff(wanted) / 4 + 1e-4)
        given = np.r_[0, steps.cumsum()] - steps[: TONES // 2].sum() + given[TONES // 2]
        slopes = np.diff(wanted) / steps
        table = np.interp(GRAYS, given, wanted)
        table -= SHADOW_ROOM * np.log1p(np.maximum(given[0] - GRAYS, 0) * slopes[0] / SHADOW_ROOM)
        table += HIGHLIGHT_ROOM * np.log1p(np.maximum(GRAYS - given[-1], 0) * slopes[-1] / HIGHLIGHT_ROOM)
        self.table = torch.tensor(table, dtype=torch.float32, device=device)

    def __call__(self, g: Tensor) -> Tensor:
        return self.table.index_select(0, _levels(g)).view(g.shape)


class ColorCorrection:
    """For each gray, the shift in log color that takes the color stage's mean to the look's.

    It is measured on a trial, and leaves the color stage's variation over the hair as it is.
    """

    def __init__(self, trial: Tensor, g: Tensor, hair: Tensor, tones: Floats) -> None:
        given, grays = tone_means(torch.cat([trial - g, g], 1), g, hair), tone_grays(tones)
        wanted = tones - grays[:, None]
        shifts = [np.interp(GRAYS, grays, wanted[:, c]) - np.interp(GRAYS, given[:, 3], given[:, c]) for c in range(3)]
        self.tables = torch.tensor(np.array(shifts), dtype=torch.float32, device=g.device)

    def __call__(self, log: Tensor, g: Tensor) -> Tensor:
        levels = _levels(g)
        for channel, table in zip(log[0], self.tables, strict=True):
            channel.add_(table.index_select(0, levels).view(channel.shape))
        return log


def without_broad_light(codes: Codes) -> Codes:
    """The look with the narrower range of tones that its hair would have in even light."""
    relief, light = codes.contrast
    kept = 1.4 * relief / (np.hypot(1.4 * relief, light) + 1e-6)  # strand detail adds to the relief
    return replace(codes, tones=(codes.tint + (codes.tones - codes.tint) * kept).astype(np.float32))
