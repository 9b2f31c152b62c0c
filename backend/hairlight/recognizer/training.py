"""How the recognizer is trained. The backbone is fixed, so each view of a photo passes it once."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from ..core.frame import Pixels
from ..training.augmenting import vary_camera
from ..training.examples import Example, Wants, draw
from ..training.recipe import Recipe, Update
from ..weights import load_weights
from .backbone import FEATURES, Backbone
from .classifier import PATCH_STYLES, STYLES, Classifier
from .framing import WINDOW, Framed, frame
from .labels import style_of, with_styles
from .pipeline import over_hair

VIEWS = 3  # of each photo: itself, and others turned, sheared, shifted and flipped, as in the paper
KEPT_VIEWS = 10_000  # about 1 GB
WINDOWS, WINDOWS_A_STEP = 16, 3  # of each view
PLAITED = 3  # of a braided view's windows
DROPPED = 0.4  # of the features


class RecognizerRecipe(Recipe):
    name, wants, batch_size = "recognizer", Wants(640, choose=with_styles), 64
    network: Classifier

    def __init__(self, examples: Sequence[Example], device: torch.device, afresh: bool) -> None:
        self.examples, self.device = examples, device
        self._styles = {example: style_of(example.source) for example in examples}
        self._numbers = {example: number for number, example in enumerate(examples)}
        self.sampler = partial(_sample, self._numbers)
        self._backbone, self._windows = Backbone.load(device), lru_cache(KEPT_VIEWS)(self._find_windows)
        self.network = network = Classifier().to(device)
        if afresh:
            some = torch.cat([self._windows(example, 0) for example in examples[:: len(examples) // 64 + 1]]).float()
            network.mean, network.spread = some.mean((0, 1)), some.std((0, 1)) + 1e-2
        else:
            load_weights(network, self.name)
        network.to(device).requires_grad_(True)
        self.optimizers = [torch.optim.AdamW(network.parameters(), 1e-3, weight_decay=0.3)]

    def step(self, batch: dict[str, Tensor], progress: float, update: Update) -> dict[str, Tensor]:
        examples = [self.examples[number] for number in batch["examples"].tolist()]
        windows = torch.stack([*map(self._windows, examples, batch["views"].tolist())])
        tokens = windows[:, batch["windows"]]
        kept = F.dropout(torch.ones(len(examples), 1, 1, FEATURES, device=self.device), DROPPED)
        votes, patch_votes = self.network(tokens, kept)
        styles = torch.tensor([self._styles[example] for example in examples], device=self.device)
        whole = F.cross_entropy(votes.mean((1, 2)), styles, label_smoothing=0.05)
        each = F.cross_entropy(votes.flatten(0, 2), styles.repeat_interleave(votes[0, ..., 0].numel()))
        # Of a patch of wavy, locked or short hair it is known only that it is no braid.
        fits = [[p == s if s in PATCH_STYLES else p != "braids" for p in PATCH_STYLES] for s in STYLES]
        allowed = torch.tensor(fits, device=self.device)[styles, None]
        patch = -patch_votes.mean(2).log_softmax(2).masked_fill(~allowed, -math.inf).logsumexp(2).mean()
        update(loss := whole + 2 * each + patch + self._plait_loss(windows.mean(2), styles), *self.optimizers)
        return {"loss": loss.detach(), "photo loss": whole.detach(), "patch loss": patch.detach()}

    def _plait_loss(self, windows: Tensor, styles: Tensor) -> Tensor:
        """A photo of braids has a plait in a few of its windows at least, and any other photo in none."""
        logits, is_braided = self.network.plaits(windows)[..., 0], styles == STYLES.index("braids")
        missed, invented = F.softplus(-logits.topk(PLAITED).values).mean(1), F.softplus(logits).mean(1)
        errors = torch.where(is_braided, len(STYLES) * missed, invented)  # braids are the rare answer
        return errors.mean() + 0.01 * self.network.plait.weight.square().sum()

    def scores(self, network: nn.Module, examples: Sequence[Example]) -> dict[str, float]:
        right = [self._predict(network, _view(example)) == style_of(example.source) for example in examples]
        return {"accuracy": float(np.mean(right))}

    def sheet(self, network: nn.Module, examples: Sequence[Example]) -> Pixels:
        """Photos with the style found: in green where it is theirs, and in red where it is not."""
        pictures = []
        for example in examples:
            found = self._predict(network, view := _view(example))
            color = (0, 255, 0) if found == style_of(example.source) else (255, 0, 0)
            pictures.append(cv2.putText(view.rgb.copy(), STYLES[found], (8, 28), cv2.FONT_HERSHEY_SIMPLEX, 1, color, 2))
        return np.hstack(pictures)

    def _predict(self, network: nn.Module, view: Framed) -> int:
        return int(over_hair(network(self._tokens(view))[0].cpu(), torch.from_numpy(view.hair)).argmax())

    def _tokens(self, view: Framed) -> Tensor:
        with torch.no_grad(), torch.autocast(self.device.type, enabled=False):
            return self._backbone(torch.from_numpy(view.rgb).to(self.device))

    def _find_windows(self, example: Example, number: int) -> Tensor:
        """(WINDOWS, WINDOW², FEATURES) from inside the hair; always the same for one view."""
        random = np.random.default_rng([self._numbers[example], number])
        view = _view(example, random if number else None, is_flipped=number % 2 == 1)
        windows = self._tokens(view).unfold(0, WINDOW, 1).unfold(1, WINDOW, 1).flatten(3).flatten(0, 1).mT
        weights = view.windows.ravel().astype(float) ** 4 + 1e-12
        return windows[random.choice(len(weights), WINDOWS, p=weights / weights.sum())].bfloat16()


def _sample(numbers: dict[Example, int], random: np.random.Generator, count: int, _: float) -> dict[str, NDArray]:
    return {
        "examples": np.array([numbers[example] for example in draw([*numbers], random, count)]),
        "views": random.integers(VIEWS, size=count),
        "windows": random.choice(WINDOWS, WINDOWS_A_STEP, replace=False),
    }


def _view(example: Example, random: np.random.Generator | None = None, is_flipped: bool = False) -> Framed:
    pixels = example.pixels()[:, :: -1 if is_flipped else 1]
    rgb, hair = np.ascontiguousarray(pixels[..., :3]), np.ascontiguousarray(pixels[..., 3])
    if random:
        size = np.array(hair.shape[::-1])
        turn = cv2.getRotationMatrix2D((size / 2).tolist(), random.uniform(-20, 20), 1)
        shear, shift = random.uniform(-0.12, 0.12), random.uniform(-0.1, 0.1, 2) * size
        turn = turn + np.array([[0, shear, shift[0] - shear * size[1] / 2], [0, 0, shift[1]]])
        rgb, hair = (np.asarray(cv2.warpAffine(x, turn, size.tolist())) for x in (vary_camera(rgb, random), hair))
    framed = frame(rgb, hair) or frame(rgb, np.full_like(hair, 255))
    assert framed
    return framed
