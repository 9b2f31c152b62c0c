"""The encoders and generators at work on a lesson, with codes drawn from the encoders' distributions."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from ..training.critics import weighted
from . import stages, textures
from .lessons import Crops, Frames, Photos
from .networks import Code, Networks, UNet

FREE_NATS = 32  # of each code, which keep it in use


def generator(unet: UNet, code: Tensor) -> stages.Generator:
    return lambda channels: unet(
        torch.cat([*channels], 1).contiguous(memory_format=torch.channels_last), unet.style(code)
    )


@dataclass(frozen=True, eq=False)
class Drawn:
    photos: Photos
    frames: Frames | None
    codes: Sequence[Code]
    orientation: Tensor
    gray: Tensor
    swapped: Tensor  # the gray with the structure code of the photo before
    light: Tensor  # over the whole hair, from the code alone
    hues: Tensor  # likewise
    on_frames: Sequence[Tensor]  # the strands drawn on the frames' two crops

    def errors(self) -> dict[str, Tensor]:
        photos, whole = self.photos, self.photos.whole
        # Another photo's structure code must bring that photo's strands, and leave their contrast alone.
        traits = textures.traits(photos.encoded, photos.mask)
        changes = textures.measures(self.swapped, photos.mask) - textures.measures(self.gray.detach(), photos.mask)
        nats = [
            (mean.square() + log_variance.exp() - 1 - log_variance).sum(1).mean() / 2
            for mean, log_variance in self.codes
        ]
        return {
            "orientation L1": weighted((self.orientation - photos.orientation).abs(), photos.mask),
            "gray L1": weighted((self.gray - photos.gray).abs(), photos.mask),
            "light L1": weighted((self.light - whole.light).abs(), whole.mask),
            "color L1": weighted((self.hues - whole.hues).abs(), whole.mask),
            "swap": (changes - F.pad(traits.roll(1, 0) - traits, (0, 1))).abs().mean(),
            "KL": torch.stack(nats).clamp(min=FREE_NATS).sum(),
        }


def draw(networks: Networks, photos: Photos, frames: Frames | None) -> Drawn:
    """Each frame is drawn in the look of the photo with its number."""
    whole, count = photos.whole, len(photos.gray)
    codes = whole.encode(networks, photos.encoded, photos.encoded_orientation, photos.mask)
    structure, lighting, color = (
        mean + torch.randn_like(mean) * (log_variance / 2).exp() for mean, log_variance in codes
    )
    grids = networks.light(lighting), networks.hues(color)
    with torch.autocast(color.device.type, enabled=False):
        light, hues = whole.light_cells.scatter(grids[0]), whole.cells.scatter(grids[1]) * whole.mask
    redrawing = photos.crops(light.detach())
    crops = Crops.joined(redrawing, redrawing, *([frames.crops] if frames else []))
    is_guided = photos.is_guided.view(-1, 1).float().repeat(2, 1)
    is_guided = F.pad(is_guided, (0, 0, 0, len(crops.mask) - 2 * count), value=1)
    structure = torch.cat([structure, structure.roll(1, 0), *[structure] * (2 if frames else 0)])
    lighting = lighting.repeat(len(crops.mask) // count, 1)
    orientation = stages.orient(generator(networks.g3, structure), crops.edges, crops.mask)
    shading = generator(networks.g2, torch.cat([lighting, is_guided], 1))
    detail, swapped, *on_frames = stages.shade(shading, orientation, crops.mask, crops.gray, crops.light).split(count)
    grays = redrawing.gray + detail, redrawing.gray + swapped
    return Drawn(photos, frames, codes, orientation[:count], *grays, light, hues, on_frames)
