"""How the painter is trained. A step teaches three things:

- hair from strokes alone, as in the paper;
- hair from a photo's own wash and weave, in the tiles that the networks run on in use;
- the same from our drafts, where only the critics can say what is right.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..training.critics import Critic, adversarial_adam, weighted
from ..training.examples import Example, Wants
from ..training.perceptual import Vgg
from ..training.recipe import Recipe, Update
from ..weights import load_weights
from .losses import critic_views, detail, likeness
from .networks import Networks
from .rehearsal import Rehearsal, rehearse
from .sampling import SIDE, drafted_crop, plain_crop, sample, stroked_crop
from .schedule import Schedule, Subject, subjects_of

ALONE = 0.1  # the share of a run in which only the first stage learns
ADVERSARIAL = 1.0
NOISE = 0.2  # on the critics' input, at first
SOURCES = "strokes", "wash and weave", "drafts"


class PainterRecipe(Recipe):
    name, wants, batch_size = "painter", Wants(640), 8

    def __init__(self, examples: Sequence[Example], device: torch.device, afresh: bool) -> None:
        self.device, self.sampler = device, partial(sample, Schedule(examples), device.type == "cpu")
        self.network, self.vgg = Networks(), Vgg(device)
        _start_afresh(self.network) if afresh else load_weights(self.network, self.name)
        self.stage_critics = [Critic(11, (48, 96, 144)) for _ in range(2)]
        self.critics = nn.ModuleList(self.stage_critics)
        for part in (self.network, self.critics):
            part.to(device, memory_format=torch.channels_last).requires_grad_(True)  # type: ignore[call-overload]
        self.optimizers = [adversarial_adam(self.network, 4e-4), adversarial_adam(self.critics, 3e-4)]

    def step(self, batch: dict[str, Tensor], progress: float, update: Update) -> dict[str, Tensor]:
        tried = rehearse(self.network, batch)
        pictures, noise = tried.stages[: 1 if progress < ALONE else 2], NOISE * (1 - 0.8 * progress)
        figures, judged = likeness(self.vgg, pictures, tried), critic_views(pictures, tried)
        cases = list(zip(self.stage_critics, judged, strict=False))
        fooling = torch.stack([critic.fooling_loss(fake, mask, noise) for critic, (_, fake, mask) in cases]).mean()
        update(figures["loss"] + ADVERSARIAL * fooling, self.optimizers[0])
        judging = [critic.judging_loss(real, fake, mask, mask, noise) for critic, (real, fake, mask) in cases]
        figures |= {"fooling": fooling, "critics": torch.stack(judging).mean()}
        update(figures["critics"], self.optimizers[1])
        return {name: figure.detach() for name, figure in figures.items()}

    def scores(self, network: nn.Module, examples: Sequence[Example]) -> dict[str, float]:
        """The losses, and the contrast of the strands as a share of the photo's."""
        random, subjects, rows = np.random.default_rng(0), _subjects(examples), []
        for first in range(0, len(subjects), self.batch_size):
            tried = self._try(network, subjects[first : first + self.batch_size], random)
            made, true = (detail(pictures).abs().chunk(3) for pictures in (tried.stages[1], tried.truth))
            figures = likeness(self.vgg, tried.stages, tried)
            for source, ours, theirs, mask in zip(SOURCES, made, true, tried.mask.chunk(3), strict=True):
                figures[f"contrast from {source}"] = weighted(ours, mask) / (weighted(theirs, mask) + 1e-4)
            rows.append(figures)
        return {name: float(np.mean([row[name].item() for row in rows])) for name in rows[0]}

    def sheet(self, network: nn.Module, examples: Sequence[Example]) -> NDArray[np.uint8]:
        """Rows: strokes, their hair, the photo; hair from a wash and weave, the photo; a draft, its hair."""
        tried = self._try(network, _subjects(examples), np.random.default_rng(0))
        given, made, true = (pictures.chunk(3) for pictures in (tried.given, tried.stages[1], tried.truth))
        rows = torch.stack([given[0], made[0], true[0], made[1], true[1], given[2], made[2]])
        return (255 * rows.clamp(0, 1)).round().byte().permute(0, 3, 1, 4, 2).flatten(2, 3).flatten(0, 1).cpu().numpy()

    def _try(self, network: nn.Module, subjects: Sequence[Subject], random: np.random.Generator) -> Rehearsal:
        cutters = {"stroked": stroked_crop, "plain": plain_crop, "drafted": drafted_crop}
        crops = {name: np.stack([cut(subject, random, SIDE) for subject in subjects]) for name, cut in cutters.items()}
        return rehearse(network, {name: torch.from_numpy(crop).to(self.device) for name, crop in crops.items()})


def _subjects(examples: Sequence[Example]) -> list[Subject]:
    return [(subjects_of(example) or [Subject(example, "scalp")])[0] for example in examples]


@torch.no_grad()
def _start_afresh(network: Networks) -> None:
    """The stages begin by passing on what they are given."""
    for unet in (network.synthesis, network.compositing):
        for conv in (unet.stem, *unet.down, *unet.up, *(block.a for block in (*unet.enc, *unet.dec))):
            nn.init.kaiming_normal_(conv.get_parameter("weight"), 1)
        unet.head.get_parameter("weight").mul_(0.1)
        unet.head.get_parameter("bias").zero_()
