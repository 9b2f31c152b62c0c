"""From a photo and its hair to the style of the whole and of each part."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..core.errors import HairlightError
from ..core.frame import Pixels
from ..core.strands import Floats
from ..photos import Photo
from ..segmenter.looking import opaque
from ..weights import load_weights
from .backbone import GRID, Backbone
from .classifier import PATCH_STYLES, STYLES, Classifier
from .framing import WINDOW, Framed, frame

THRESHOLD = 0.88  # the paper's: a patch that scores less names no style
LEAST_HAIR = 0.3  # of a patch that is scored; a braid is often thinner than one
LEAST_PIXELS = 24  # across the hair


@dataclass(frozen=True, eq=False)
class Recognition:
    style: str
    scores: dict[str, float]  # of each of STYLES; they sum to 1
    _map: Callable[[], Pixels] = field(repr=False)

    @cached_property
    def regions(self) -> Pixels:
        """The photo's size: 0, or 1 more than the index in PATCH_STYLES."""
        return self._map()

    def region(self, style: str) -> Pixels:
        """255 where the hair has that one of PATCH_STYLES."""
        return (self.regions == 1 + PATCH_STYLES.index(style)) * np.uint8(255)


class Recognizer:
    def __init__(self, device: torch.device) -> None:
        self.device, self.backbone, self.classifier = device, Backbone.load(device), Classifier()
        load_weights(self.classifier, "recognizer")
        self.classifier.to(device)

    def recognize(self, photo: Photo, hair: Pixels) -> Recognition:
        """Of the largest head of hair in the matte `hair`."""
        framed = frame(opaque(photo), hair)
        if framed is None or framed.box[2] < LEAST_PIXELS:
            raise HairlightError(f"No hair was found in {photo.name}.")
        whole, patches, plaits = self.score(framed)
        patches[..., PATCH_STYLES.index("braids")] *= plaits
        regions = partial(_region_map, framed, patches, hair)
        return Recognition(STYLES[whole.argmax()], dict(zip(STYLES, whole.tolist(), strict=True)), regions)

    @torch.inference_mode()
    def score(self, framed: Framed) -> tuple[Floats, Floats, Floats]:
        """The probabilities of STYLES; and for the window at each place, those of PATCH_STYLES and of a plait."""
        tokens, hair = self.backbone(torch.from_numpy(framed.rgb).to(self.device)), torch.from_numpy(framed.hair)
        votes, patch_votes, plaits = (x.cpu() for x in (*self.classifier(tokens), self.classifier.plaits(tokens)))
        whole, patches = over_hair(votes, hair).softmax(0), _over_windows(patch_votes, hair).softmax(2)
        return whole.numpy(), patches.numpy(), _over_windows(plaits, hair)[..., 0].sigmoid().numpy()


def _region_map(framed: Framed, patches: Floats, hair: Pixels) -> Pixels:
    left, top, side = framed.box
    cell = side / GRID
    to_photo = np.array([[cell, 0, left + (cell - 1) / 2], [0, cell, top + (cell - 1) / 2]])
    cells = merge_windows(patches * (framed.windows >= LEAST_HAIR)[..., None])
    regions = np.asarray(cv2.warpAffine(cells, to_photo, hair.shape[::-1], flags=cv2.INTER_NEAREST), np.uint8)
    regions *= hair > 127
    return regions


def over_hair(logits: Tensor, hair: Tensor) -> Tensor:
    """The mean of a grid of tokens' logits."""
    weights = hair.square()[..., None] + 1e-4
    return (logits * weights).sum((0, 1)) / weights.sum()


def _over_windows(logits: Tensor, hair: Tensor) -> Tensor:
    weights = hair.square()[..., None] + 1e-4
    sums = F.avg_pool2d(torch.cat([logits * weights, weights], 2).permute(2, 0, 1), WINDOW, 1).permute(1, 2, 0)
    return sums[..., :-1] / sums[..., -1:]


def merge_windows(scores: Floats) -> Pixels:
    """Each token takes the style of the highest score among the windows over it, or 0 under the threshold."""
    padded = np.pad(scores, [(WINDOW - 1,) * 2] * 2 + [(0, 0)])
    highest = np.lib.stride_tricks.sliding_window_view(padded, (WINDOW, WINDOW, 1)).max((3, 4, 5))
    return np.where(highest.max(2) > THRESHOLD, 1 + highest.argmax(2), 0).astype(np.uint8)
