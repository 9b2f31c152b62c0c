"""The networks run on a batch of training crops, each as it would be in use."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..renderer import filters
from .networks import Guides, stroke_noise
from .refining import TILE


@dataclass(frozen=True)
class Rehearsal:
    """The stroked crops come first, then the plain ones, then the drafted ones."""

    stages: list[Tensor]  # what each has painted
    truth: Tensor
    given: Tensor  # the strokes over the hair's mean color, the photo, or the draft
    mask: Tensor
    strokes: Tensor  # as the networks are told them
    stroked: int  # how many crops are
    paired: int  # and how many should come out as the truth: all but the drafted


def rehearse(network: nn.Module, batch: dict[str, Tensor]) -> Rehearsal:
    stroked, plain, drafted = (
        batch[name].permute(0, 3, 1, 2).contiguous() / 255 for name in ("stroked", "plain", "drafted")
    )
    photo, mask, strokes, luck = stroked.split([3, 1, 4, 1], 1)
    guides = Guides.of_strokes(photo, mask, filters.masked_mean(photo, mask), strokes)
    whole = torch.cat([*network(guides, stroke_noise(torch.randn_like(mask), luck, strokes)), mask], 1)
    sketched = photo.lerp(guides.color.lerp(0.7 * strokes[:, :3], strokes[:, 3:]), mask)
    drafts = torch.cat([plain, drafted[:, :4]])
    first, second, masks = torch.cat([whole, _in_tiles(network, drafts)]).split(3, 1)
    return Rehearsal(
        [first, second],
        torch.cat([photo, plain[:, :3], drafted[:, 4:]]),
        torch.cat([sketched, drafts[:, :3]]),
        masks.detach(),
        F.pad(guides.strokes, (0, 0, 0, 0, 0, 0, 0, len(drafts))),
        len(stroked),
        len(stroked) + len(plain),
    )


def _in_tiles(network: nn.Module, drafts: Tensor) -> Tensor:
    """From RGB and cover to both stages' RGB and the mask."""
    count, across = len(drafts), drafts.shape[2] // TILE
    tiles = drafts.view(count, -1, across, TILE, across, TILE).permute(0, 2, 4, 1, 3, 5)
    draft, cover = tiles.flatten(0, 2).split(3, 1)
    color = filters.masked_mean(*drafts.split(3, 1))[:, None].expand(-1, across**2, -1, -1, -1).flatten(0, 1)
    guides = Guides.of_draft(draft, cover, color)
    painted = torch.cat([*network(guides, torch.randn_like(cover)), guides.mask], 1)
    return painted.unflatten(0, (count, across, across)).permute(0, 3, 1, 4, 2, 5).flatten(4).flatten(2, 3)
