"""The filters that connect photographs and CG strands. Tensors are (N, C, H, W), with sides that 8 divides."""

import math
from functools import lru_cache

import torch
import torch.nn.functional as F
from torch import Tensor

from ..core.look import BLACK, LUMA

ANGLES = 16
_BLOCK = 32


def _gaussian(sigma: float) -> Tensor:
    reach = math.ceil(2.5 * sigma)
    kernel = torch.exp(-0.5 * (torch.arange(-reach, reach + 1) / sigma) ** 2)
    return kernel / kernel.sum()


@lru_cache(64)
def _band(sigma: float, device: torch.device) -> Tensor:
    """The matrix that blurs a block of rows, given those rows and their margins."""
    kernel = _gaussian(sigma)
    return F.pad(kernel, (_BLOCK - 1, _BLOCK - 1)).unfold(0, _BLOCK + len(kernel) - 1, 1).flip(0).to(device)


def blur(x: Tensor, sigma: float, padding: str = "constant") -> Tensor:
    """As matrix products it is several times as fast as a convolution of so few channels."""
    band, (height, width) = _band(sigma, x.device), x.shape[2:]
    window = band.shape[1]
    reach = (window - _BLOCK) // 2
    x = F.pad(x, (reach, reach + -width % _BLOCK, reach, reach + -height % _BLOCK), padding)
    x = (x.unfold(3, window, _BLOCK).contiguous() @ band.T).flatten(3)
    return (band @ x.unfold(2, window, _BLOCK).transpose(3, 4)).flatten(2, 3)[..., :height, :width]


def reduced(x: Tensor, step: int) -> Tensor:
    """Means over blocks whose side is a power of two. Sums of slices beat the pooling kernel."""
    for _ in range(step.bit_length() - 1):
        x = x[:, :, ::2] + x[:, :, 1::2]
        x = x[..., ::2] + x[..., 1::2]
    return x.mul_(step**-2) if step > 1 else x


def masked_blur(x: Tensor, mask: Tensor, sigma: float) -> Tensor:
    """The Gaussian mean of one channel over the hair nearby. A wide one runs on a reduced image."""
    sigma = min(max(sigma, 0.3), max(x.shape[2:]))
    step = 8 if sigma >= 16 else 4 if sigma >= 8 else 2 if sigma >= 4 else 1
    total, weight = blur(reduced(torch.cat([x * mask, mask], 1), step), sigma / step).split(1, 1)
    mean = total / (weight + 1e-4)
    return F.interpolate(mean, scale_factor=step, mode="bilinear") if step > 1 else mean


def masked_mean(x: Tensor, mask: Tensor) -> Tensor:
    return (x * mask).sum((2, 3), keepdim=True) / (mask.sum((2, 3), keepdim=True) + 1e-3)


def contrast(x: Tensor, mask: Tensor) -> float:
    """The mean distance from zero. Unlike the root mean square, one deep shadow does not rule it."""
    return float(masked_mean(x.abs(), mask)) + 1e-4


def log_luma(rgb: Tensor) -> Tensor:
    return torch.log(LUMA[0] * rgb[:, :1] + LUMA[1] * rgb[:, 1:2] + LUMA[2] * rgb[:, 2:] + BLACK)


def gray(rgb: Tensor, mask: Tensor) -> Tensor:
    """F1: log luma less its mean over the hair, so that it holds no hair color, not even lightness."""
    log = log_luma(rgb)
    return (log - masked_mean(log, mask)) * mask


@lru_cache
def _kernels(device: torch.device, dtype: torch.dtype) -> list[Tensor]:
    theta = torch.arange(ANGLES).view(-1, 1, 1, 1) * math.pi / ANGLES
    y, x = torch.meshgrid(torch.arange(-5.0, 6), torch.arange(-5.0, 6), indexing="ij")
    along, across = x * theta.cos() + y * theta.sin(), y * theta.cos() - x * theta.sin()
    lobes = (torch.exp(-0.5 * (along / 2.4) ** 2 - 0.5 * (across / width) ** 2) for width in (0.7, 1.4))
    narrow, wide = (lobe / lobe.sum((2, 3), keepdim=True) for lobe in lobes)
    bank = (narrow - wide) / (narrow - wide).square().sum((2, 3), keepdim=True).sqrt()
    doubled = torch.cat([(2 * theta).cos(), (2 * theta).sin()], 1).transpose(0, 1)
    pool, spread = torch.full((ANGLES, 1, 2, 2), 0.25), _gaussian(1.0).outer(_gaussian(1.0)).expand(ANGLES, 1, -1, -1)
    kernels = bank, doubled, pool, spread, torch.ones(ANGLES, ANGLES, 1, 1)
    return [kernel.to(device, dtype).contiguous() for kernel in kernels]


def ridges(g: Tensor, mask: Tensor, dtype: torch.dtype = torch.float32) -> tuple[Tensor, Tensor]:
    """The response of the strongest of 16 rotated DoG filters, picked by a soft maximum; and each filter's share.

    `dtype` needs float32's range.
    """
    bank, _, pool, spread, ones = _kernels(g.device, dtype)
    detail = ((g - masked_blur(g, mask, 4.0)) * mask).to(dtype)
    # Strides that say "channels last" keep the 16 responses of a pixel together.
    response = F.conv2d(detail.view(len(g), *g.shape[2:], 1).permute(0, 3, 1, 2), bank, padding=5)
    energy = F.conv2d(response * response, pool, stride=2, groups=ANGLES)
    strength = F.conv2d(energy, spread, padding=3, groups=ANGLES).add_(1e-8).square_().square_()
    share = F.interpolate(strength.div_(F.conv2d(strength, ones)), scale_factor=2, mode="bilinear")
    ridge = F.conv2d(response.mul_(share), ones[:1]).float()
    ridge = ridge * masked_blur(ridge.square(), mask, 16.0).add_(1e-6).rsqrt_()
    return ridge.clamp_(-4, 4).mul_(mask).mul_(0.5), share


def orientation(g: Tensor, mask: Tensor) -> Tensor:
    """F2: the cosine and sine of twice the strands' angle, and the ridges."""
    ridge, share = ridges(g, mask)
    return torch.cat([F.conv2d(share, _kernels(g.device, g.dtype)[1]) * mask, ridge], 1)


def edges(ridge: Tensor, mask: Tensor) -> Tensor:
    """F3: +1 on ridges and -1 between them, by a local threshold. The step is softened so that it does not alias."""
    return masked_blur(ridge.square(), mask, 2.0).add_(1e-4).rsqrt_().mul_(ridge).mul_(2.5).tanh_()
