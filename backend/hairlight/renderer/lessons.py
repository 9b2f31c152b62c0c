"""A batch made ready for the generators: crops of photos to draw again, and of strand frames to draw in their looks."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor

from . import filters, stages
from .calibration import Calibration, Drawing
from .encoding import Swatches
from .guides import Extent
from .views import MOST_SHIFT

BOUND = 1.5  # of the hair's scale on a canvas
UNGUIDED = 0.25  # the share of photos that are drawn from their codes alone
OVERVIEW_STEP = 4


@dataclass(frozen=True, eq=False)
class Crops:
    """The generators' inputs."""

    edges: Tensor
    mask: Tensor
    gray: Tensor  # the guides, summed
    light: Tensor

    @classmethod
    def joined(cls, *parts: "Crops") -> "Crops":
        return cls(*(torch.cat([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def cropped(images: list[Tensor], corners: Tensor, side: int) -> Tensor:
    """The channels of all the images, in a crop from each (row, column)."""
    rows, columns = (corners[..., None] + torch.arange(side, device=corners.device)).unbind(1)
    places = (rows[:, :, None] * images[0].shape[3] + columns[:, None]).view(len(corners), 1, -1)
    crops = [image.flatten(2).gather(2, places.expand(-1, image.shape[1], -1)) for image in images]
    return torch.cat(crops, 1).unflatten(2, (side, side))


def _chance(like: Tensor) -> Tensor:
    return torch.rand(len(like), 1, 1, 1, device=like.device)


class Photos:
    def __init__(self, canvases: Tensor, corners: Tensor, side: int) -> None:
        self.whole = whole = Swatches(canvases, BOUND)
        self.corners = corners
        self.gray, self.mask, self.light = gray, mask, _ = cropped(
            [whole.gray, whole.mask, whole.light], corners, side
        ).split(1, 1)
        # The encoders often see a softer photo than the one to draw, so that a blurred reference gives sharp hair.
        softness = _chance(gray).mul_(2.5).sub_(1.5).relu_()
        self.encoded = gray.lerp(filters.masked_blur(gray, mask, 1.0) * mask, softness)
        both = filters.orientation(torch.cat([gray, self.encoded]), mask.repeat(2, 1, 1, 1))
        orientation, self.encoded_orientation = both.chunk(2)
        self.orientation, self.edges = stages.in_blocks(orientation), filters.edges(orientation[:, 2:], mask)
        self.blurred = filters.masked_blur(gray, mask, 5.5, _chance(gray).mul_(0.7).add_(0.3))
        self.is_guided = _chance(gray) > UNGUIDED

    def crops(self, coded_light: Tensor) -> Crops:
        """`coded_light` stands in for the guides where there are none."""
        light = cropped([coded_light], self.corners, self.gray.shape[3])
        guides = (torch.where(self.is_guided, guide, light) for guide in (self.blurred, self.light))
        return Crops(self.edges, self.mask, *guides)


class Frames:
    """Each frame is cropped twice, `shift` apart: hair that moves on the screen must keep its strands."""

    def __init__(self, canvases: Tensor, corners: Tensor, side: int, looks: Swatches) -> None:
        planes = canvases.permute(0, 3, 1, 2).contiguous()
        drawing = Drawing(planes)
        covered = filters.reduced(drawing.coverage, OVERVIEW_STEP)
        means = filters.reduced(planes[:, :3] * drawing.coverage, OVERVIEW_STEP) / (covered + 1e-6)
        whole, extent = Extent.of(covered, BOUND / OVERVIEW_STEP), Extent.of(drawing.coverage, BOUND)
        calibration = Calibration(Drawing(torch.cat([means, 255 * covered], 1)), whole, looks.lighting)
        guides = calibration.guides(drawing, extent, extent.cells(drawing.coverage))
        images = [guides.strands, drawing.mask(), guides.gray, guides.light, drawing.coverage]
        self.shift = 1 + 2 * int(torch.randint(MOST_SHIFT // 2, ()))
        both = torch.cat([cropped(images, corners, side), cropped(images, corners + self.shift, side)])
        strands, mask, gray, light, coverage = both.split(1, 1)
        self.crops = Crops(filters.edges(filters.ridges(strands, mask)[0], mask), mask, gray, light)
        self.strands, self.mask, self.gray, self.light = (x[: len(corners)] for x in (strands, mask, gray, light))
        self.solid = (filters.blur(coverage[: len(corners)], 2.0, "replicate") > 0.85).float()  # as photos' masks are
        self.strength = extent.scale.clamp(max=1)
