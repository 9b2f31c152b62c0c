"""From a photo to the hair of its main subject."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageChops
from scipy import ndimage

from ..core.errors import HairlightError
from ..core.protocol import Mask
from ..core.strands import Floats
from ..photos import Photo
from .looking import Eye, Rectangle, opaque
from .mattes import Mattes, make_mattes
from .steadying import Steadier

SIDE = 320  # the size that the network was trained at
SURE = 4.0  # a logit that hair nearly always passes, and that grass, wood and noise seldom do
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
        self.network, self.device = self.eye.network, device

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
        image = Image.fromarray(photo.rgb)
        if photo.alpha is not None:  # dark hair on a cut-out's black would be lost
            image = Image.composite(image, Image.new("RGB", image.size, "silver"), Image.fromarray(photo.alpha))
        box: Rectangle = (0, 0, *image.size)
        logits = self._logits(image, box)
        hair = _main_subject(logits)
        if hair.any():
            closer = _around(_bounds(hair, box), image.size)
            if _area(closer) < 0.5 * _area(box):  # a small head is seen again at the size that the network knows
                box, logits = closer, self._logits(image, closer)
                hair = _main_subject(logits)
        if not hair.any() or (logits[hair] > SURE).mean() < LEAST_SURE_SHARE:
            raise HairlightError(f"No hair was found in {photo.name}.")
        # Probabilities near a half are where skin and background leak in.
        soft = np.clip(128 + 32 * (logits - 1), 0, 255) * ndimage.binary_dilation(hair, iterations=2)
        mask = Image.fromarray(soft.astype(np.uint8)).resize(
            (box[2] - box[0], box[3] - box[1]), Image.Resampling.BILINEAR
        )
        if photo.alpha is not None:
            mask = ImageChops.darker(mask, Image.fromarray(photo.alpha).crop(box))
        if sum(mask.histogram()[128:]) < LEAST_PIXELS**2:
            raise HairlightError(f"The hair in {photo.name} is too small or too transparent to take a look from.")
        return HairRegion(box, mask)

    @torch.inference_mode()
    def _logits(self, image: Image.Image, box: Rectangle) -> NDArray[np.float32]:
        scale = SIDE / math.sqrt(_area(box))
        width, height = (32 * min(max(round((box[i + 2] - box[i]) * scale / 32), 2), 40) for i in (0, 1))
        pixels = torch.from_numpy(np.array(image.resize((width, height), box=box, reducing_gap=2)))
        return self.network(pixels.to(self.device).permute(2, 0, 1)[None] / 255)[0, 0].cpu().numpy()


def _main_subject(logits: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The surest piece of hair, with the pieces close to it: a face often cuts hair in two."""
    hair = logits > 0
    labels, _ = ndimage.label(ndimage.maximum_filter(hair, SIDE // 12))
    return hair & (labels == np.bincount(labels[hair], logits[hair] ** 2, 1).argmax())


def _bounds(hair: NDArray[np.bool_], box: Rectangle) -> NDArray[np.float64]:
    """The rectangle in the photo that holds `hair`, a mask of `box`."""
    rows, columns = ndimage.find_objects(hair.astype(int))[0]
    inside = np.array([[columns.start, rows.start], [columns.stop, rows.stop]]) / hair.shape[::-1]
    return box[:2] + inside * np.subtract(box[2:], box[:2])


def _around(bounds: NDArray[np.float64], size: tuple[int, int]) -> Rectangle:
    margin = 0.3 * np.ptp(bounds, axis=0).max() + 1
    left, top, right, bottom = np.add(bounds, [[-margin], [margin]]).clip(0, size).astype(int).ravel().tolist()
    return left, top, right, bottom


def _area(box: Rectangle) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])
