"""From a photo to the mattes of its hair and beards, or to the hair of its main subject."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageChops

from ..core.errors import HairlightError
from ..core.protocol import Mask
from ..core.strands import Floats
from ..photos import Photo
from .looking import Eye, Rectangle, opaque, surrounding
from .mattes import Mattes, make_mattes
from .steadying import Steadier

SURE = 0.95  # a probability that hair nearly always passes, and that grass, wood and noise seldom do
LEAST_SURE_SHARE = 0.35
LEAST_PIXELS = 24  # across the hair, in the photo


@dataclass(frozen=True, eq=False)
class HairRegion:
    box: Rectangle  # left, top, right and bottom, in the photo
    mask: Image.Image  # 8-bit, the size of the box

    @classmethod
    def marked(cls, photo: Photo, region: Mask) -> "HairRegion":
        """From a mask of the whole photo, at any size, that an artist has painted."""
        height, width = photo.rgb.shape[:2]
        mask = Image.fromarray(region.astype(np.uint8) * 255).resize((width, height), Image.Resampling.BILINEAR)
        if photo.alpha is not None:
            mask = ImageChops.darker(mask, Image.fromarray(photo.alpha))
        if sum(mask.histogram()[128:]) < LEAST_PIXELS**2:
            raise HairlightError(f"The region marked in {photo.name} is too small to take a look from.")
        return cls((0, 0, width, height), mask)

    def placed(self, size: tuple[int, int]) -> Image.Image:
        """The mask of the whole photo, which has this size."""
        whole = Image.new("L", size)
        whole.paste(self.mask, self.box[:2])
        return whole


class Segmenter:
    def __init__(self, device: torch.device) -> None:
        self.eye = Eye(device)

    def probabilities(self, photo: Photo, thorough: bool = False) -> Floats:
        """Of hair and beard, (h, w, 2), at a size that depends only on the photo's. `thorough` averages four views."""
        return self.eye.survey(opaque(photo), thorough)

    def mattes(self, photo: Photo, thorough: bool = False) -> Mattes:
        """Of all the hair and all the beards in the photo; all 0 if there are none."""
        return make_mattes(photo, self.probabilities(photo, thorough))

    def follow(self, frames: Iterable[Photo]) -> Iterator[tuple[Photo, Mattes]]:
        """Each frame of a video with its mattes, which are steadied over time."""
        steady = Steadier()
        for frame in frames:
            yield frame, make_mattes(frame, steady(frame.rgb, self.probabilities(frame)))

    def find_hair(self, photo: Photo) -> HairRegion:
        """The largest head of hair in the photo."""
        found = self.probabilities(photo, thorough=True)[..., 0]
        hair = _main_subject(found)
        if not hair.any() or (found[hair] > SURE).mean() < LEAST_SURE_SHARE:
            raise HairlightError(f"No hair was found in {photo.name}.")
        # Probabilities near a half are where skin and background leak in.
        soft = np.clip(128 + 600 * (found - 0.7), 0, 255).astype(np.uint8) * hair
        height, width = photo.rgb.shape[:2]
        whole = Image.fromarray(soft).resize((width, height), Image.Resampling.BILINEAR)
        if photo.alpha is not None:
            whole = ImageChops.darker(whole, Image.fromarray(photo.alpha))
        if sum(whole.histogram()[128:]) < LEAST_PIXELS**2:
            raise HairlightError(f"The hair in {photo.name} is too small or too transparent to take a look from.")
        bounds = np.reshape(whole.getbbox() or (), (2, 2))
        box = surrounding(bounds, 0.3 * np.ptp(bounds, axis=0).max() + 1, whole.size)
        return HairRegion(box, whole.crop(box))


def _main_subject(found: Floats) -> NDArray[np.bool_]:
    """The surest piece of hair, with the pieces close to it: a face often cuts hair in two."""
    hair = found > 0.5
    reach = min(math.sqrt(hair.size) / 12, math.sqrt(hair.sum()) / 3)
    joined = cv2.dilate(hair.view(np.uint8), np.ones((math.ceil(reach) + 1,) * 2, np.uint8))
    labels = cv2.connectedComponents(joined, connectivity=4)[1]
    return hair & (labels == np.bincount(labels[hair], found[hair] ** 8, 1).argmax())
