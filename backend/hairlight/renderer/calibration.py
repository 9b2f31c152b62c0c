"""Turns a frame's cheap shading into guides, with means and gains taken over the whole groom."""

from dataclasses import dataclass

import torch.nn.functional as F
from torch import Tensor

from ..core.frame import BRIGHTEST, COVERAGE, RANDOM_GRAY, SHADING
from ..core.look import BLACK
from .filters import reduced
from .grading import tone_curve
from .guides import Cells, Extent, split_shading

CRISP = 0.42  # the share of the shading finer than the relief that is added back: flyaways and the edges of locks
FOLLOW = 0.5  # the share of the broad light that is the reference's; the rest is the groom's own
RELIEF = 1.35  # times the photo's; with no more than that, the tone curve leaves locks flat
MOST_RELIEF_GAIN = 2.3  # so that the noise in flat shading does not become relief, and flicker
MOST_LIGHT_GAIN = 4.0
LEAST_LIGHT = 0.12  # broad contrast: even a flatly lit photo's lamp must show where it stands
SMOOTH_SHARE = 0.95  # of a photo's contrast; strand detail makes up the rest
MEAN_RANDOM = 0.52


@dataclass(frozen=True, eq=False)
class Lighting:
    """What a batch of looks says of light and shade; see `Codes`."""

    contrast: Tensor  # (N, 2)
    layout: Tensor  # (N, 1, CELLS, CELLS)
    grays: Tensor  # (N, TONES)
    squeeze: Tensor | float = 1.0
    agreement: Tensor | float = 1.0  # see `StrandFrame`


class Drawing:
    """The channels of strand frames, from (N, 4, H, W) bytes."""

    def __init__(self, planes: Tensor) -> None:
        self.planes = planes
        self.coverage = self._channel(COVERAGE, 1)
        self.shade = self._channel(SHADING, BRIGHTEST**0.4545).add_(BLACK).log_()

    def _channel(self, index: int, white: float) -> Tensor:
        return self.planes[:, index, None].contiguous() * (white / 255)

    def mask(self) -> Tensor:
        """The networks know solid regions, not single strands, so they are given the hair and the space close to it."""
        return F.interpolate(F.max_pool2d(reduced(self.coverage, 4), 3, 1, 1).sign_(), scale_factor=4)

    def random_gray(self) -> Tensor:
        """F1 of the strands' random colors."""
        gray = self._channel(RANDOM_GRAY, 1 / (MEAN_RANDOM + BLACK)).add_(BLACK / (MEAN_RANDOM + BLACK))
        return gray.log_().mul_(self.coverage)


@dataclass(frozen=True, eq=False)
class Guides:
    strands: Tensor  # the gray whose edges the networks follow
    gray: Tensor  # the shading in the look's tones, which lacks only the strands
    light: Tensor  # the head-sized part of it
    broad: Tensor  # the log of the frame's own head-sized shading


class Calibration:
    """What a look and a groom's overview settle for every crop of that groom."""

    def __init__(self, overview: Drawing, extent: Extent, lighting: Lighting, is_scene_lit: bool = False) -> None:
        coverage = overview.coverage.clamp(min=1e-7)  # all of the hair may be hidden from this side
        self._weight, self.cells = coverage / coverage.sum((2, 3), keepdim=True), extent.cells(coverage)
        self._mean_shade = self._mean(overview.shade)
        shade = overview.shade - self._mean_shade
        relief, light = split_shading(shade, coverage, extent)
        relief_contrast, light_contrast = lighting.contrast[..., None, None].split(1, 1)
        relief_contrast, own_relief = RELIEF * relief_contrast, self._contrast(relief)
        self._relief_gain = (relief_contrast / own_relief).clamp_(max=MOST_RELIEF_GAIN)
        # What contrast a smooth groom cannot give in clumps, it gives in broad light.
        missing = (relief_contrast.square() - own_relief.mul_(self._relief_gain).square_()).relu_()
        light_contrast = light_contrast.clamp(min=LEAST_LIGHT).square_().add_(missing, alpha=2).sqrt_()

        # Dark roots hold in any light. The rest of the layout holds only while the light falls as in the photo.
        layout = lighting.layout.mean(3, keepdim=True).expand_as(lighting.layout)
        layout = self.centred(layout.lerp(lighting.layout, lighting.agreement))  # type: ignore[arg-type]
        follow = 0.4 * FOLLOW * lighting.agreement + 0.6 * FOLLOW
        own = (light_contrast / self._contrast(light)).clamp_(max=MOST_LIGHT_GAIN).mul_(1 - follow)
        mixed = self.cells.scatter(layout.mul_(follow)).addcmul_(own, light)
        # The scene's broad light is not graded: it multiplies the finished color.
        gain = (light_contrast / self._contrast(mixed)).clamp_(max=0 if is_scene_lit else 2)
        self._light_gain, self._layout = own * gain, layout * gain

        self.hair = (2 * coverage >= coverage.amax((2, 3), keepdim=True)).float()
        smooth = mixed.mul_(gain).addcmul_(relief, self._relief_gain)
        self._curve = tone_curve(smooth, self.hair, lighting.grays)
        # The last curve squeezes this and the strand detail alike.
        self._curve.values[:, None].mul_(SMOOTH_SHARE / lighting.squeeze)
        self.gray = self._graded(smooth, shade.sub_(relief).sub_(light).mul_(coverage))

    def _mean(self, x: Tensor) -> Tensor:
        return (x * self._weight).sum((2, 3), keepdim=True)

    def _contrast(self, x: Tensor) -> Tensor:
        return self._mean(x.abs()).add_(1e-4)

    def centred(self, grid: Tensor) -> Tensor:
        """A grid of cells, less its mean over the groom."""
        return grid - self._mean(self.cells.scatter(grid))

    def _graded(self, smooth: Tensor, fine: Tensor) -> Tensor:
        """The curve comes before the fine detail, which it would make uneven."""
        return self._curve(smooth).addcmul_(fine, self._relief_gain, value=CRISP)

    def guides(self, drawing: Drawing, extent: Extent, cells: Cells) -> Guides:
        shade = drawing.shade - self._mean_shade
        relief, broad = split_shading(shade, drawing.coverage, extent)
        blurred = relief + broad
        fine = shade.sub_(blurred).mul_(drawing.coverage)
        light = cells.scatter(self._layout).addcmul_(broad, self._light_gain)
        gray = self._graded(light.addcmul(relief, self._relief_gain), fine)
        # The gaps between strands take the shading around them.
        strands = drawing.random_gray().add_(blurred.add_(fine), alpha=2)
        return Guides(strands, gray, light, broad.add_(self._mean_shade))
