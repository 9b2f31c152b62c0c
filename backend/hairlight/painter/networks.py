"""The paper's two stages: hair inside a mask, then that hair refined and composited into the photo."""

from functools import cache, lru_cache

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


class Networks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.synthesis = UNet(10, 3, (48, 80, 112, 144, 144), 5)
        self.compositing = UNet(7, 3, (32, 48, 64, 96), 5)


class Painter:
    def __init__(self, device: torch.device) -> None:
        with torch.device("meta"):
            networks = Networks()
        load_weights(networks, "painter")
        networks.to(device)
        self.device, self.dtype = device, fast_dtype(device)
        self._folders = Folder(networks.synthesis, self.dtype), Folder(networks.compositing, self.dtype)
        self._generators = lru_cache(4)(self._fold)

    def _fold(self, color: Color) -> list[Generator]:
        mean = torch.log(torch.tensor(color) + BLACK) - MEAN_LOG
        code = torch.cat([mean, torch.ones(2)])[None].to(self.device)  # the wash and the weave are both given
        return [folder.fold(code) for folder in self._folders]

    @torch.inference_mode()
    def __call__(self, draft: Tensor, mask: Tensor, noise: Tensor, color: Color) -> Tensor:
        """Turns drafts over a photo, (N, 3, H, W), into photographs of hair whose mean color is about `color`.

        The strokes reach the networks as the draft's wash (its blurred color) and weave (its strands' edges).
        """
        synthesis, compositing = self._generators(color)
        draft, mask, noise = (image.to(self.device) for image in (draft, mask, noise))
        everywhere = torch.ones_like(mask)
        weave = filters.edges(filters.ridges(filters.log_luma(draft), everywhere, self._ridge_dtype)[0], everywhere)
        wash = torch.log(filters.blur(draft, WASH_SIGMA, "replicate") + BLACK)
        no_strokes = torch.zeros_like(mask).expand(-1, 4, -1, -1)
        detail = synthesis([no_strokes, (wash - MEAN_LOG) * mask, weave * mask, noise * mask, mask])
        hair = ((wash + detail + 0.08 * weave).clamp_(max=0.5).exp_() - BLACK) * mask
        rest = draft * (1 - mask)
        change = compositing([4 * hair - 1.5 * mask, 4 * rest - 1.5 * (1 - mask), mask])
        return (hair + rest + 0.3 * change * mask).clamp_(0, 1).cpu()

    @property
    def _ridge_dtype(self) -> torch.dtype:
        return torch.float32 if self.dtype == torch.float16 else self.dtype


@cache
def painter(device: torch.device) -> Painter:
    """Loaded once for each device."""
    return Painter(device)
