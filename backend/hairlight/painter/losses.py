"""How the pictures of the painter's first stage, or of both, are held against the photos.

VGG and the critics take most of a step, so each crop goes to them from one stage only, and the stages take turns.
"""

from collections.abc import Iterator, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from ..core.look import BLACK
from ..renderer import filters
from ..training.critics import weighted
from ..training.perceptual import Vgg, perceptual_loss
from .networks import MEAN_LOG
from .rehearsal import Rehearsal

WEIGHTS = {"L1": 4.0, "VGG": 1.0, "texture": 3.5}
LOOSE = 0.4  # of the losses that compare pixel by pixel, where the networks must invent the strands
BOUNDARY = 5  # pixels each side of the mask's edge
TEXTURE_SIDE = 16  # pixels over which features are averaged


def likeness(vgg: Vgg, pictures: Sequence[Tensor], tried: Rehearsal) -> dict[str, Tensor]:
    """The terms that need no critic, and their sum, `loss`."""
    terms = dict(zip(WEIGHTS, (_l1_loss(pictures, tried), *_feature_losses(vgg, pictures, tried)), strict=True))
    return {"loss": torch.stack([WEIGHTS[name] * term for name, term in terms.items()]).sum(), **terms}


def boundary_weights(mask: Tensor) -> Tensor:
    """The paper's, for the second stage: a half more in the mask, and a half more along its edge."""
    return 1 + 0.5 * mask + 0.5 * _grown(mask) * _grown(1 - mask)


def critic_views(pictures: Sequence[Tensor], tried: Rehearsal) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """What each stage's critic sees of the photo and of the painting, and where it judges.

    The first stage answers for the hair alone, and the second for how it sits in the photo.
    """
    told = torch.cat([tried.mask, tried.strokes], 1)

    def view(picture: Tensor, turn: slice) -> Tensor:
        return torch.cat([_log(picture) - MEAN_LOG, 6 * detail(picture), told[turn]], 1)

    for stage, picture in enumerate(pictures):
        turn = slice(stage, None, len(pictures))
        real, fake, mask = tried.truth[turn], picture[turn], tried.mask[turn]
        if stage == 0:
            real, fake = real * mask, fake * mask
        yield view(real, turn), view(fake, turn), _grown(mask) if stage else mask


def detail(pictures: Tensor) -> Tensor:
    with torch.autocast(pictures.device.type, enabled=False):
        log = _log(pictures)
        return log - filters.blur(log, 2.0, "replicate")


def _l1_loss(pictures: Sequence[Tensor], tried: Rehearsal) -> Tensor:
    aim = torch.cat([tried.truth[: tried.paired], tried.given[tried.paired :]])
    trust = _trust(tried)
    weights = trust, trust * boundary_weights(tried.mask)
    errors = [(picture - aim).abs() * weight for picture, weight in zip(pictures, weights, strict=False)]
    return weighted(torch.stack(errors).mean(0), tried.mask)  # neither stage changes anything outside it


def _feature_losses(vgg: Vgg, pictures: Sequence[Tensor], tried: Rehearsal) -> tuple[Tensor, Tensor]:
    """Of features pixel by pixel, and of their local means. No network can know where each strand lay, so by the
    first a blur is safest. The second asks for as many strands, running the same way, wherever they lie."""
    turns = [slice(stage, tried.paired, len(pictures)) for stage in range(len(pictures))]
    truth, mask, trust = (torch.cat([x[turn] for turn in turns]) for x in (tried.truth, tried.mask, _trust(tried)))
    real, fake = vgg(truth), vgg(torch.cat([picture[turn] for picture, turn in zip(pictures, turns, strict=True)]))
    fake_means, real_means = (
        [F.avg_pool2d(features, TEXTURE_SIDE >> level) for level, features in enumerate(levels)]
        for levels in (fake, real)
    )
    trusted = mask * trust  # a mask only shares the loss out, so the sum is scaled too
    exact = perceptual_loss(fake, real, trusted) * (trusted.sum() / (mask.sum() + 1))
    return exact, perceptual_loss(fake_means, real_means, mask)


def _trust(tried: Rehearsal) -> Tensor:
    trust = torch.full_like(tried.mask[:, :, :1, :1], LOOSE)
    trust[tried.stroked : tried.paired].fill_(1)
    return trust


def _log(pictures: Tensor) -> Tensor:
    return torch.log(pictures.clamp(min=0) + BLACK)


def _grown(mask: Tensor) -> Tensor:
    side = 2 * BOUNDARY + 1
    return F.max_pool2d(F.max_pool2d(mask, (1, side), 1, (0, BOUNDARY)), (side, 1), 1, (BOUNDARY, 0))
