"""How close a picture is to the photo that it imitates."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import ndimage
from skimage.metrics import structural_similarity
from torch import Tensor

from ..core.frame import Pixels
from ..device import fast_dtype
from ..training.perceptual import VGG, Vgg, perceptual_loss
from .patches import Mask
from .report import Measures
from .shading import detail_kept

PERCEPTUAL = f"{VGG}, relu1_2 to relu3_3"


class Likeness:
    def __init__(self, device: torch.device) -> None:
        self.device, self.dtype = device, fast_dtype(device)
        self._vgg = Vgg(device).to(self.dtype)

    @torch.inference_mode()
    def over_hair(self, photo: Pixels, pictures: Sequence[Pixels], mask: Mask) -> list[Measures]:
        """Around the hair each picture is given the photo's pixels, so that only the hair counts."""
        [box] = ndimage.find_objects(mask.astype(np.uint8))
        margins = [(0, max(-side % 4, 12 - side)) for side in mask[box].shape]
        mask = np.pad(mask[box], margins)
        photo, *pictures = (np.pad(x[box], [*margins, (0, 0)], "edge") for x in (photo, *pictures))
        real, weight = self._features(photo), torch.tensor(mask, device=self.device)[None, None].float()
        return [
            pixel_measures(photo, picture, mask)
            | {"Perceptual": float(perceptual_loss(self._features(picture), real, weight))}
            | {"Detail": detail_kept(photo, picture, mask)}
            for picture in (np.where(mask[..., None], picture, photo) for picture in pictures)
        ]

    def _features(self, picture: Pixels) -> list[Tensor]:
        return list(self._vgg((torch.tensor(picture).permute(2, 0, 1)[None] / 255).to(self.device, self.dtype)))


def pixel_measures(photo: Pixels, picture: Pixels, mask: Mask) -> Measures:
    """Of sRGB in 0..1. SSIM has the Gaussian window of Wang et al., 2004."""
    a, b = photo / np.float32(255), picture / np.float32(255)
    window = {"gaussian_weights": True, "use_sample_covariance": False}
    similarity = structural_similarity(a, b, data_range=1, channel_axis=2, full=True, **window)[1]
    error = (a - b)[mask].astype(float)
    psnr = -10 * np.log10(max(np.mean(error**2), 1e-10))
    return {"L1": float(np.abs(error).mean()), "PSNR": float(psnr), "SSIM": float(similarity[mask].mean())}
