"""How the renderer is trained: a cVAE-GAN for each stage, on photos; and the same critics on strand frames."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..core.frame import Pixels
from ..training.critics import Critic, adversarial_adam, weighted
from ..training.examples import Example, Wants
from ..training.muon import RelativeMuon
from ..training.perceptual import Vgg, perceptual_loss
from ..training.recipe import Recipe, Update, training_dtype
from ..weights import load_weights
from . import filters, judging, textures
from .encoding import Swatches
from .lessons import BOUND, Frames, Photos
from .networks import Networks
from .pipeline import Folded
from .redrawing import as_pixels, redrawn
from .rehearsal import Drawn, draw, generator
from .views import Views, canvas_of

FILTERS_RATE, RATE, CRITICS_RATE = 0.008, 1e-3, 4e-4
UNCRITICIZED = 0.15  # the share of a new run that learns only to redraw photos, in far quicker steps
NOISE, NOISY = 0.2, 0.4  # on the critics' input at first, and the share of the run in which it fades
FRIZZ = 0.7  # the share of a reference's frizz or sleekness that a groom takes on
RECONSTRUCTION = {"orientation L1": 3, "gray L1": 4, "light L1": 4, "color L1": 10}
WEIGHTS = {
    **RECONSTRUCTION,
    **{"KL": 0.002, "VGG": 2, "swap": 1},
    **{"structure GAN": 0.1, "lighting GAN": 0.9, "features GAN": 0.7, "color GAN": 0.01},
    **{"frame shading": 4, "frame contrast": 0.5, "frame frizz": 0.3, "frame steadiness": 5},
}


class RendererRecipe(Recipe):
    name, wants, batch_size = "renderer", Wants(1024, takes_frames=True), 4
    network: Networks
    critics: nn.ModuleDict

    def __init__(self, examples: Sequence[Example], device: torch.device, afresh: bool) -> None:
        self.side = 128 if device.type == "cpu" else 192  # of a crop; a slow device gains more from many steps
        self.sampler, self.device, self._vgg = Views(examples, self.side), device, Vgg(device)
        self.network, self.critics, self._uncriticized = Networks(), judging.critics(), UNCRITICIZED * afresh
        _start_afresh(self.network) if afresh else load_weights(self.network, self.name)
        for networks in (self.network, self.critics):
            networks.to(device, memory_format=torch.channels_last).requires_grad_(True)  # type: ignore[call-overload]
        convs = {name: x for name, x in self.network.named_parameters() if x.ndim == 4 and ".head." not in name}
        others = nn.ParameterList(x for name, x in self.network.named_parameters() if name not in convs)
        share = 1 if afresh else 0.5
        self.optimizers = [
            RelativeMuon(convs.values(), share * FILTERS_RATE, training_dtype(device)),
            adversarial_adam(others, share * RATE),
            adversarial_adam(self.critics, CRITICS_RATE),
        ]

    def _exactly(self) -> AbstractContextManager:
        return torch.autocast(self.device.type, enabled=False)

    def step(self, batch: dict[str, Tensor], progress: float, update: Update) -> dict[str, Tensor]:
        is_criticized, frames = progress >= self._uncriticized, None
        with torch.no_grad(), self._exactly():
            photos = Photos(batch["photos"], batch["corners of photos"], self.side)
            if is_criticized and "frames" in batch:
                frames = Frames(batch["frames"], batch["corners of frames"], self.side, photos.whole)
        drawn = draw(self.network, photos, frames)
        with self._exactly():
            losses = drawn.errors()
        figures = {"loss": torch.stack([WEIGHTS[name] * losses[name] for name in RECONSTRUCTION]).sum()}
        duels = self._duels(drawn, losses) if is_criticized else {}
        noise = NOISE * max(1 - progress / NOISY, 0)
        critics = {name: critic for name, critic in self.critics.items() if isinstance(critic, Critic)}
        for name, (_, fake, _, mask) in duels.items():
            losses[f"{name} GAN"] = critics[name].fooling_loss(fake, mask, noise)
        update(torch.stack([WEIGHTS[name] * loss for name, loss in losses.items()]).sum(), *self.optimizers[:2])
        if judged := {f"{name} critic": critics[name].judging_loss(*duel, noise) for name, duel in duels.items()}:
            update(torch.stack([*judged.values()]).sum(), self.optimizers[2])
        return {name: figure.detach() for name, figure in (figures | losses | judged).items()}

    def _duels(self, drawn: Drawn, losses: dict[str, Tensor]) -> dict[str, tuple[Tensor, Tensor, Tensor, Tensor]]:
        """Each critic's real and made images, and their masks. The losses that look at the same are added."""
        photos, frames, whole, count = drawn.photos, drawn.frames, drawn.photos.whole, len(drawn.gray)
        with self._exactly():
            real = judging.Shown(photos.gray, photos.light, photos.mask, whole.tint)
            made = [(drawn.gray, photos.light, photos.mask, whole.tint)]
            if frames:
                made.append(
                    (frames.gray + frames.strength * drawn.on_frames[0], frames.light, frames.solid, whole.tint)
                )
            fake = judging.Shown(*map(torch.cat, zip(*made, strict=True)))
            if frames:
                wanted, drawn_with = (textures.contrasts(shown.bands, shown.mask) for shown in (real, fake))
                losses |= _frame_losses(frames, drawn.on_frames, photos, wanted - drawn_with[count:])
            edges = F.pixel_unshuffle(photos.edges, 2)
            strands = [torch.cat([x, edges], 1) for x in (photos.orientation, drawn.orientation)]
            hues = [filters.reduced(torch.cat([8 * x, whole.gray], 1), 16) for x in (whole.hues, drawn.hues)]
        real_features, fake_features = self._vgg(real.rgb), self._vgg(fake.rgb)
        losses["VGG"] = perceptual_loss([x[:count] for x in fake_features], real_features, photos.mask)
        return {
            "structure": (strands[0], strands[1], photos.mask, photos.mask),
            "lighting": (real.pixels, fake.pixels, real.mask, fake.mask),
            "features": (real_features[-1].log1p(), fake_features[-1].log1p(), real.mask, fake.mask),
            "color": (hues[0], hues[1], whole.mask, whole.mask),
        }

    def scores(self, network: nn.Module, examples: Sequence[Example]) -> dict[str, float]:
        errors = [
            [weighted((picture - hair.rgb).abs(), hair.mask).item() for picture in pictures]
            for hair, *pictures in (self._redrawn(network, example) for example in examples if not example.is_drawn)
        ]
        return dict(zip(("L1", "L1 without guides"), np.mean(errors, axis=0).tolist(), strict=True))

    def sheet(self, network: nn.Module, examples: Sequence[Example]) -> Pixels:
        """Photos' hair, under it that hair redrawn from its edges, and under that the same without guides."""
        columns = [self._redrawn(network, example) for example in examples]
        return np.hstack([as_pixels(torch.cat([hair.rgb * hair.mask, *rest], 2)) for hair, *rest in columns])

    def _redrawn(self, network: nn.Module, example: Example) -> tuple[Swatches, Tensor, Tensor]:
        assert isinstance(network, Networks)
        hair = Swatches(torch.from_numpy(canvas_of(example.pixels())).to(self.device)[None], BOUND)
        codes = hair.encode(network, hair.gray, filters.orientation(hair.gray, hair.mask), hair.mask)
        structure, lighting, color = (code.mean for code in codes)

        def drawn(guided: bool) -> Tensor:
            stage = generator(network.g2, F.pad(lighting, (0, 1), value=guided))
            folded = Folded(generator(network.g3, structure), stage, network.light(lighting), network.hues(color))
            return redrawn(folded, hair, guided)

        return hair, drawn(True), drawn(False)


@torch.no_grad()
def _start_afresh(network: Networks) -> None:
    """Each layer passes its signal on at full strength, and the stages begin by adding almost nothing."""
    for conv in network.modules():
        if isinstance(conv, nn.Conv2d):
            nn.init.kaiming_normal_(conv.weight, 0.7)
    for unet in (network.g3, network.g2):
        unet.head.weight.mul_(0.03)
        unet.head.get_parameter("bias").zero_()


def _frame_losses(
    frames: Frames, details: Sequence[Tensor], photos: Photos, contrast_errors: Tensor
) -> dict[str, Tensor]:
    """No photo shows what a frame should become. It keeps its shading, and takes the strands of its look's photo."""
    (detail, shifted), shift, margin = details, frames.shift, 12
    here, there = slice(margin + shift, -margin), slice(margin, -margin - shift)
    drift = (detail[..., here, here] - shifted[..., there, there]).abs()
    sleekness = textures.sleekness(frames.gray + frames.strength * detail, frames.solid)
    errors = (
        sleekness
        - textures.sleekness(frames.strands, frames.solid)
        - FRIZZ * textures.sleekness(photos.gray, photos.mask)
    )
    areas = frames.solid.mean((1, 2, 3))
    shares = areas / (areas.sum() + 1e-3)
    return {
        "frame shading": weighted(filters.masked_blur(detail, frames.mask, 4.0).abs(), frames.mask),
        "frame steadiness": weighted(drift, frames.mask[..., here, here]),
        "frame contrast": contrast_errors.abs().mean(1) @ shares,
        "frame frizz": (errors - errors @ shares).abs() @ shares,  # how sleek hair is on the whole is the critics' call
    }
