"""From a rough mask of hair to a soft matte that follows the strands, and to the hair's own color at its edge."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage, sparse
from scipy.sparse.linalg import splu

from ..core.strands import Floats

INWARD, OUTWARD = 7, 10  # pixels at the networks' scale, to each side of the mask's edge, where it may be wrong
TRUST = 0.0004  # in the rough mask, which decides where hair and background have one color
NOISE = 1e-5  # a variance of color too small to be an edge


def solve_matte(rgb: Floats, hair: NDArray[np.bool_]) -> Floats:
    """Closed-form matting (Levin, Lischinski and Weiss, 2008) in a band along the edge of `hair`."""
    padded = np.pad(hair, 1, mode="edge")
    depth = (ndimage.distance_transform_edt(padded) - ndimage.distance_transform_edt(~padded))[1:-1, 1:-1]
    # A thin lock keeps its spine, or the background would take all of it.
    is_spine = (depth > 2) & (depth > ndimage.maximum_filter(depth, 2 * INWARD + 1) - 1)
    unknown = (depth < INWARD) & (depth > -OUTWARD) & ~is_spine
    matte = hair.astype(np.float64).ravel()
    if hair.all() or min(hair.shape) < 3 or not unknown.any():
        return hair.astype(np.float32)
    free = np.flatnonzero(unknown)
    rows = _laplacian(rgb, ndimage.maximum_filter(unknown, 3))[free]
    matte[free] = 0
    rough = np.clip(0.5 + depth.ravel()[free] / 6, 0, 1)
    system = (rows[:, free] + TRUST * sparse.identity(len(free))).tocsc()
    solver = splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    matte[free] = solver.solve(TRUST * rough - rows @ matte)
    return matte.reshape(hair.shape).clip(0, 1).astype(np.float32)


def _laplacian(rgb: Floats, centres: NDArray[np.bool_]) -> sparse.csr_matrix:
    """The cost of a matte that is not a linear function of color in the 3 x 3 windows around `centres`."""
    indices = np.arange(centres.size, dtype=np.int32).reshape(centres.shape)
    windows = sliding_window_view(indices, (3, 3))[centres[1:-1, 1:-1]].reshape(-1, 9)
    colors = rgb.reshape(-1, 3)[windows].astype(np.float64)
    colors -= colors.mean(axis=1, keepdims=True)
    inverse = np.linalg.inv(colors.swapaxes(1, 2) @ colors / 9 + NOISE * np.eye(3))
    costs = np.eye(9) - (1 + colors @ inverse @ colors.swapaxes(1, 2)) / 9
    places = np.repeat(windows, 9, axis=1).ravel(), np.tile(windows, 9).ravel()
    return sparse.csr_matrix((costs.ravel(), places), shape=(centres.size,) * 2)


def spread(values: Floats, weight: Floats, sigma: float) -> Floats:
    """The weighted mean of (H, W, C) values nearby; where nothing near has weight, of those farther off."""
    weight = np.where(weight > 1e-12, weight, 0)  # far smaller numbers are slow on most processors
    stack = np.dstack([values * weight[..., None], weight]).astype(np.float32, copy=False)
    near = cv2.GaussianBlur(stack, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)
    far = cv2.blur(cv2.blur(near, (21, 21)), (21, 21))
    total = near + 0.02 * far + 1e-5 * stack.mean(axis=(0, 1))
    return (total[..., :-1] / (total[..., -1:] + 1e-12)).astype(np.float32)


def unmix(rgb: Floats, matte: Floats, hair: Floats, behind: Floats) -> Floats:
    """The hair's color in each pixel, given smooth guesses of it and of what lies behind. `matte` is (H, W, 1)."""
    unexplained = rgb - matte * hair - (1 - matte) * behind
    return (hair + unexplained * matte**2).clip(0, 1)


def sharpen_matte(rgb: Floats, soft_rgb: Floats, matte: Floats, hair: Floats, behind: Floats) -> Floats:
    """Gives an enlarged matte the strands that `rgb` has and the enlarged `soft_rgb` lacks."""
    apart = hair - behind
    finer = ((rgb - soft_rgb) * apart).sum(axis=2, keepdims=True) / (np.square(apart).sum(axis=2, keepdims=True) + 0.02)
    return (matte + finer * np.minimum(10 * matte * (1 - matte), 1)).clip(0, 1)
