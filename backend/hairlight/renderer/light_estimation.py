"""Estimates the light of a photo from its hair alone. tools/fit_light.py fits the network to Cycles renders."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..weights import load_weights

CELLS = 24
REACH = 2.4  # from the thumbnail's middle to its side, in standard deviations of the hair's pixel positions
MIRROR = (-1.0, 1.0, 1.0, 1.0, 1.0)
# The fit's lamps are spread evenly, but a photo's key is mostly in front and above: estimates lean that way.
LEAN = (0.0, 0.1, 0.2)


def thumbnail(g: Tensor, mask: Tensor) -> Tensor:
    """(N, 2, CELLS, CELLS): the shading and the coverage, centred on the hair and scaled to its size."""
    offsets, variances = [], []
    for profile in (mask.sum(3, keepdim=True).mT, mask.sum(2, keepdim=True)):
        position, share = torch.arange(profile.shape[3]), profile / (profile.sum(3, keepdim=True) + 1e-6)
        offsets.append(position - (position * share).sum(3, keepdim=True))
        variances.append((offsets[-1].square() * share).sum(3, keepdim=True))
    cell = (((variances[0] + variances[1]) / 2).sqrt() * 2 * REACH / CELLS).clamp(min=1)
    centres = torch.arange(CELLS)[:, None] - (CELLS - 1) / 2
    rows, columns = ((1 - (offset / cell - centres).abs()).clamp(min=0) / cell for offset in offsets)
    total, coverage = (rows @ torch.cat([g * mask, mask], 1) @ columns.mT).split(1, 1)
    return torch.cat([2 * total / (coverage + 0.1), coverage], 1)


class LightNetwork(nn.Sequential):
    """From a thumbnail to a direction of any length, and the logits of softness and fill."""

    def __init__(self) -> None:
        layers: list[nn.Module] = []
        for before, after, stride in ((2, 16, 1), (16, 32, 2), (32, 32, 1), (32, 48, 2), (48, 48, 2)):
            layers += [nn.Conv2d(before, after, 3, stride, 1), nn.SiLU()]
        super().__init__(*layers, nn.Flatten(), nn.Linear(48 * (CELLS // 8) ** 2, 96), nn.SiLU(), nn.Linear(96, 5))


def to_light(output: Tensor) -> Tensor:
    return torch.cat([nn.functional.normalize(output[..., :3], dim=-1), output[..., 3:].sigmoid()], -1)


@cache
def _network() -> LightNetwork:
    with torch.device("meta"):
        network = LightNetwork()
    load_weights(network, "light")
    return network


def estimate_light(g: Tensor, mask: Tensor) -> NDArray[np.float32]:
    """The unit direction toward the key light (x right, y up, z toward the viewer), its softness, and the fill.

    Softness runs from a point to a lamp 60 degrees across; fill is the share of the light that comes from all around.
    """
    g, mask = g.cpu(), mask.cpu()
    # Both ways round, so that mirroring the hair mirrors the light exactly.
    direct, mirrored = (_network()(thumbnail(*pair))[0] for pair in ((g, mask), (g.flip(3), mask.flip(3))))
    light = to_light((direct + mirrored * torch.tensor(MIRROR)) / 2).numpy()
    toward = light[:3] + LEAN
    toward[1] = max(toward[1], LEAN[1])  # hair that is brighter below is dyed, not lit from below
    light[:3] = toward / np.linalg.norm(toward)
    return light
