"""Turns a frame's cheap shading into guides, with means and gains taken over the whole groom."""

import math
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..core.frame import BRIGHTEST, COVERAGE, GRID, OVERVIEW_SIZE, RANDOM_GRAY, SHADING, Pixels, StrandFrame
from ..core.look import BLACK, Codes
from ..core.strands import Floats
from .filters import contrast, masked_mean, reduced
from .grading import ToneCurve
from .guides import Extent, split_shading

CRISP = 0.42  # the share of the shading finer than the relief that is added back: flyaways and the edges of locks
FOLLOW = 0.5  # the share of the broad light that is the reference's; the rest is the groom's own
MOST_RELIEF_GAIN = 1.7  # so that the noise in flat shading does not become relief, and flicker
MOST_LIGHT_GAIN = 4.0
LEAST_LIGHT = 0.12  # broad contrast: even a flatly lit photo's lamp must show where it stands
SMOOTH_SHARE = 0.95  # of a photo's contrast; strand detail makes up the rest
MEAN_RANDOM = 0.52
# The lighting stage adds about this much strand detail, which the overview is too small to show.
GRAIN = 0.12 * np.random.default_rng(0).standard_normal((2 * OVERVIEW_SIZE,) * 2, np.float32)


def to_planes(pixels: Pixels, device: torch.device) -> Tensor:
    """(4, H, W) bytes, in whole cells. Hair that the picture's edge cuts goes on into the padding."""
    planes = np.pad(np.moveaxis(pixels, 2, 0), [(0, 0), *((0, -side % GRID) for side in pixels.shape[:2])], "edge")
    return torch.from_numpy(np.ascontiguousarray(planes)).to(device)


class Drawing:
    """A strand frame's channels on the device."""

    def __init__(self, pixels: Pixels, device: torch.device) -> None:
        self.planes = to_planes(pixels, device)[:, None, None]
        self.coverage = self.planes[COVERAGE].float().mul_(1 / 255)
        self.shade = self.planes[SHADING].float().mul_(BRIGHTEST**0.4545 / 255).add_(BLACK).log_()
        # The networks know solid regions, not single strands, so they are given the hair and the space close to it.
        self.mask = F.interpolate(F.max_pool2d(reduced(self.coverage, 4), 3, 1, 1).sign_(), scale_factor=4)

    def random_gray(self) -> Tensor:
        """F1 of the strands' random colors."""
        gray = self.planes[RANDOM_GRAY].float().mul_(1 / 255).add_(BLACK).div_(MEAN_RANDOM + BLACK)
        return gray.log_().mul_(self.coverage)


@dataclass(frozen=True, eq=False)
class Guides:
    shade: Tensor  # the frame's own shading, with the gaps between strands filled
    relief: Tensor
    light: Tensor
    broad: Tensor  # the log of the frame's own broad shading, less its mean
    fine: Tensor


class Calibration:
    """What a look and a groom's overview settle for every crop of that groom."""

    def __init__(self, frame: StrandFrame, codes: Codes, device: torch.device) -> None:
        self.drawing = drawing = Drawing(frame.overview, device)
        coverage = drawing.coverage.clamp_(min=1e-7)  # all of the hair may be hidden from this side
        self.extent, self.mean_shade = Extent.of(coverage), float(masked_mean(drawing.shade, coverage))
        relief, light = split_shading(drawing.shade - self.mean_shade, coverage, self.extent.scale)
        relief_contrast, light_contrast = codes.contrast.tolist()
        self.relief_gain = min(relief_contrast / contrast(relief, coverage), MOST_RELIEF_GAIN)
        # What contrast a smooth groom cannot give in clumps, it gives in broad light.
        missing = relief_contrast**2 - (self.relief_gain * contrast(relief, coverage)) ** 2
        light_contrast = math.sqrt(max(light_contrast, LEAST_LIGHT) ** 2 + 2 * max(missing, 0))

        layout = torch.tensor(codes.layout, device=device)
        # Dark roots hold in any light. The rest of the layout holds only while the light falls as in the photo.
        layout = layout.mean(1, keepdim=True).expand_as(layout).lerp(layout, frame.agreement)
        layout -= masked_mean(self.extent.scatter(layout, light), coverage)[0, 0]
        follow = FOLLOW * (0.6 + 0.4 * frame.agreement)
        own = (1 - follow) * min(light_contrast / contrast(light, coverage), MOST_LIGHT_GAIN)
        mixed = own * light + follow * self.extent.scatter(layout, light)
        gain = min(light_contrast / contrast(mixed, coverage), 2.0)
        if frame.brightness is not None:  # the scene's broad light is not graded: it multiplies the finished color
            gain = 0
        self.light_gain, self.layout = own * gain, layout * (follow * gain)

        guides = self._guides(drawing, self.extent, relief, light)
        self.hair = coverage >= coverage.max() / 2
        self._curve = ToneCurve((guides.relief + guides.light)[self.hair].cpu().numpy(), codes.tones, device)
        self._share = SMOOTH_SHARE / codes.squeeze  # the last curve squeezes this and the strand detail alike
        self.gray = self.graded(guides)

    def graded(self, guides: Guides) -> Tensor:
        """The guides in the look's tones. The curve comes before the fine detail, which it would make uneven."""
        return self._curve(guides.relief + guides.light).mul_(self._share).add_(guides.fine)

    def extent_in(self, frame: StrandFrame) -> Extent:
        centre = (
            np.subtract(frame.centre, frame.origin) + np.subtract(self.extent.centre, OVERVIEW_SIZE / 2) * frame.zoom
        )
        return Extent(tuple(centre.tolist()), tuple(np.multiply(self.extent.spread, frame.zoom).tolist()))

    def guides(self, drawing: Drawing, extent: Extent) -> Guides:
        return self._guides(
            drawing, extent, *split_shading(drawing.shade - self.mean_shade, drawing.coverage, extent.scale)
        )

    def _guides(self, drawing: Drawing, extent: Extent, relief: Tensor, light: Tensor) -> Guides:
        smooth = relief + light
        fine = (drawing.shade - smooth).sub_(self.mean_shade).mul_(drawing.coverage)
        relief = relief.mul_(self.relief_gain).mul_(drawing.mask)
        guide = extent.scatter(self.layout, light).add_(light, alpha=self.light_gain).mul_(drawing.mask)
        smooth.add_(fine)
        return Guides(smooth, relief, guide, light, fine.mul_(CRISP * self.relief_gain))

    def gray_samples(self, frame: StrandFrame, g: Tensor) -> Floats:
        """The gray of the whole groom: `g` where the frame shows hair, and the overview's elsewhere."""
        offsets = (np.arange(2 * OVERVIEW_SIZE) + 0.5 - OVERVIEW_SIZE) * frame.zoom / 2
        x, y = (np.floor(offsets + (frame.centre[axis] - frame.origin[axis])) for axis in (0, 1))
        columns, rows = x.clip(0, frame.box.width - 1).astype(int), y.clip(0, frame.box.height - 1).astype(int)
        shown = (frame.pixels[..., COVERAGE][rows][:, columns] > 127) & (x == columns) & (y == rows)[:, None]
        seen = g[0, 0].index_select(0, torch.from_numpy(rows).to(g.device)).cpu().numpy()[:, columns]
        expected, hair = (x[0, 0].cpu().numpy().repeat(2, 0).repeat(2, 1) for x in (self.gray, self.hair))
        return np.where(shown, seen, expected + GRAIN)[shown | hair]
