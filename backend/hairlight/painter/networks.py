"""The paper's two stages: hair inside a mask, then that hair refined and composited into the photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial

import torch
from torch import Tensor, nn

from ..core.look import BLACK
from ..core.sketch import Color
from ..device import fast_dtype
from ..renderer import filters
from ..renderer.folding import Folder, Generator
from ..renderer.networks import UNet
from ..weights import load_weights

MEAN_LOG = -1.2
WASH_SIGMA = 3.0


@dataclass(frozen=True)
class Guides:
    """What the networks are told of the hair. Pictures are (N, C, H, W) sRGB in 0..1."""

    photo: Tensor  # of which they see only what lies outside the mask
    mask: Tensor
    color: Tensor  # (N, 3, 1, 1): the hair's mean
    strokes: Tensor  # as `accents` gives them
    wash: Tensor  # the logarithm of the hair's blurred color
    weave: Tensor  # the edges of its strands
    is_drafted: bool  # or else the wash is flat and the weave empty

    @classmethod
    def of_strokes(cls, photo: Tensor, mask: Tensor, color: Tensor, strokes: Tensor) -> "Guides":
        """The paper's own: RGBA strokes alone."""
        wash = torch.log(color + BLACK)
        return cls(photo, mask, color, accents(strokes, wash), wash, torch.zeros_like(mask), False)

    @classmethod
    def of_draft(cls, draft: Tensor, cover: Tensor, color: Tensor, dtype: torch.dtype = torch.float32) -> "Guides":
        """Of a draft over the photo. The mask takes in the strays around what its hairs cover."""
        with torch.autocast(draft.device.type, enabled=False):
            everywhere = torch.ones_like(cover)
            weave = filters.edges(filters.ridges(filters.log_luma(draft), everywhere, dtype)[0], everywhere)
            wash = torch.log(filters.blur(draft, WASH_SIGMA, "replicate") + BLACK)
            mask = (filters.blur(cover, 2.0, "replicate") > 0.05).float()
        return cls(draft, mask, color, torch.zeros_like(mask).expand(-1, 4, -1, -1), wash, weave, True)


def accents(strokes: Tensor, wash: Tensor) -> Tensor:
    """How much lighter RGBA strokes are than the wash, and their alpha."""
    rgb, alpha = strokes.split(3, 1)
    return torch.cat([2 * (torch.log(rgb + BLACK) - wash) * alpha, alpha], 1)


def stroke_noise(white: Tensor, luck: Tensor, strokes: Tensor) -> Tensor:
    """The noise that goes with RGBA strokes. Each has its own `luck`, in 0..1, so that locks can differ in shade:
    from white noise alone, the networks make an even hatching."""
    return 0.3 * white + 6 * (luck - 0.5) * strokes[:, 3:]


def two_stages(synthesis: Generator, compositing: Generator, guides: Guides, noise: Tensor) -> tuple[Tensor, Tensor]:
    """The photo with the first stage's hair in its mask, and with the second's."""
    mask, outside = guides.mask, 1 - guides.mask
    told = guides.strokes, guides.wash - MEAN_LOG, guides.weave, noise
    detail = synthesis([*(channels * mask for channels in told), mask])
    hair = ((guides.wash + 0.08 * guides.weave + detail).clamp(max=0.5).exp() - BLACK) * mask
    rest = guides.photo * outside
    change = compositing([4 * hair - 1.5 * mask, 4 * rest - 1.5 * outside, mask])
    first = hair + rest
    return first, torch.addcmul(first, change, mask, value=0.3)


def _code(color: Tensor, is_drafted: bool) -> Tensor:
    """The color, and whether there is a wash and a weave."""
    return nn.functional.pad(torch.log(color + BLACK) - MEAN_LOG, (0, 2), value=float(is_drafted))


class Networks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.synthesis = UNet(10, 3, (48, 80, 112, 144, 144), 5)
        self.compositing = UNet(7, 3, (32, 48, 64, 96), 5)

    def forward(self, guides: Guides, noise: Tensor) -> tuple[Tensor, Tensor]:
        code = _code(guides.color.flatten(1), guides.is_drafted)

        def run(unet: UNet, channels: Sequence[Tensor]) -> Tensor:
            return unet(torch.cat([*channels], 1).contiguous(memory_format=torch.channels_last), unet.style(code))

        return two_stages(partial(run, self.synthesis), partial(run, self.compositing), guides, noise)


class Painter:
    """The networks made ready for use, with one color at a time folded into their weights."""

    def __init__(self, device: torch.device) -> None:
        with torch.device("meta"):
            networks = Networks()
        load_weights(networks, "painter")
        networks.to(device)
        self.device, self.dtype = device, fast_dtype(device)
        self._folders = Folder(networks.synthesis, self.dtype), Folder(networks.compositing, self.dtype)
        self._generators = lru_cache(4)(self._fold)

    def _fold(self, color: Color, is_drafted: bool) -> list[Generator]:
        code = _code(torch.tensor([color], device=self.device), is_drafted)
        return [folder.fold(code) for folder in self._folders]

    @torch.inference_mode()
    def redraw(self, draft: Tensor, cover: Tensor, noise: Tensor, color: Color) -> list[Tensor]:
        """Turns drafts over a photo into photographs of hair: a picture for each stage."""
        draft, cover = draft.to(self.device), cover.to(self.device)
        return self._paint(Guides.of_draft(draft, cover, self._plane(color), self.dtype), noise, color)

    @torch.inference_mode()
    def from_strokes(self, photo: Tensor, mask: Tensor, strokes: Tensor, noise: Tensor, color: Color) -> list[Tensor]:
        """The paper's own method, with no draft: a picture for each stage."""
        photo, mask, strokes = (image.to(self.device) for image in (photo, mask, strokes))
        return self._paint(Guides.of_strokes(photo, mask, self._plane(color), strokes), noise, color)

    def _plane(self, color: Color) -> Tensor:
        return torch.tensor(color, device=self.device).view(1, 3, 1, 1)

    def _paint(self, guides: Guides, noise: Tensor, color: Color) -> list[Tensor]:
        synthesis, compositing = self._generators(color, guides.is_drafted)
        pictures = two_stages(synthesis, compositing, guides, noise.to(self.device))
        return [picture.clamp_(0, 1).cpu() for picture in pictures]


@cache
def painter(device: torch.device) -> Painter:
    """Loaded once for each device."""
    return Painter(device)
