"""Compares two pictures of the same hair at one scale: that of the head, or that of the strands."""

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter

from ..core.frame import Pixels
from ..core.look import BLACK, LUMA, RIM
from ..core.strands import Floats
from .patches import Mask

HEAD_SIGMA, STRAND_SIGMA = 24, 3  # pixels


def shading_correlation(a: Pixels, b: Pixels, mask: Mask) -> float:
    """Flat shading follows no other, so it scores 0."""
    x, y = (_blurred_gray(picture, mask, HEAD_SIGMA) for picture in (a, b))
    return float(np.mean((x - x.mean()) * (y - y.mean())) / max(x.std() * y.std(), 1e-6))


def strand_change(a: Pixels, b: Pixels, mask: Mask) -> float:
    """The mean difference of their fine detail, as a share of the first one's."""
    x, y = _detail(a, mask), _detail(b, mask)
    return float(np.abs(x - y).mean() / max(np.abs(x).mean(), 1e-6))


def detail_kept(a: Pixels, b: Pixels, mask: Mask) -> float:
    """How much fine detail the second has, as a share of the first one's. A blur scores near 0."""
    depth = distance_transform_edt(mask)
    inner = depth > min(RIM, depth.max() / 2)  # the step to the background is no detail of the hair's
    return float(np.abs(_detail(b, inner)).mean() / max(np.abs(_detail(a, inner)).mean(), 1e-6))


def _detail(picture: Pixels, mask: Mask) -> Floats:
    return _blurred_gray(picture, mask, 0) - _blurred_gray(picture, mask, STRAND_SIGMA)


def _blurred_gray(picture: Pixels, mask: Mask, sigma: float) -> Floats:
    """Log luma at the hair's pixels, blurred within the hair."""
    gray = np.log(picture @ np.array(LUMA, np.float32) / 255 + BLACK)
    total, weight = (gaussian_filter(x, sigma, mode="constant") for x in (gray * mask, mask.astype(np.float32)))
    return np.asarray(total[mask] / weight[mask])
