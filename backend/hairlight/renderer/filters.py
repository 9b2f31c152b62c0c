"""The filters that connect photographs and CG strands. Tensors are (N, C, H, W), with sides that 8 divides."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ..core.look import BLACK, LUMA
from .constants import constant

ANGLES = 8
_BLOCK = 32
_RESAMPLING = 0.25  # the variance that reducing an image and enlarging it again add, in its reduced pixels


@constant
def _distances(reach: int, device: torch.device) -> Tensor:
    """Minus half the squared distance from each row of a block to each row of it and its margins."""
    offsets = torch.arange(-reach, _BLOCK + reach) - torch.arange(_BLOCK)[:, None]
    return (-0.5 * offsets.square()).masked_fill(offsets.abs() > reach, -math.inf).to(device)


@constant
def _band(sigma: float, device: torch.device) -> Tensor:
    return (_distances(math.ceil(2.5 * sigma), device) / sigma**2).softmax(1)


def _banded(x: Tensor, band: Tensor, padding: str) -> Tensor:
    """As matrix products, a blur is several times as fast as a convolution of so few channels.

    `band` blurs a block of rows. It is one matrix, or (N, rows, columns) with one for each image.
    """
    (count, channels, height, width), window = x.shape, band.shape[-1]
    reach = (window - _BLOCK) // 2
    x = F.pad(x, (reach, reach + -width % _BLOCK, reach, reach + -height % _BLOCK), padding)
    rows = x.unfold(3, window, _BLOCK).reshape(count, -1, window) @ band.mT
    rows = rows.view(count, channels, x.shape[2], -1).unfold(2, window, _BLOCK).mT
    return (band.view(-1, 1, 1, _BLOCK, window) @ rows).flatten(2, 3)[..., :height, :width]


def blur(x: Tensor, sigma: float, padding: str = "constant") -> Tensor:
    """Each `sigma` leaves a small matrix in memory, so it should be one of a few."""
    return _banded(x, _band(sigma, x.device), padding)


def reduced(x: Tensor, step: int) -> Tensor:
    """Means over blocks whose side is a power of two. On a CPU, sums of slices beat the pooling kernel."""
    if not x.is_cpu and step > 1:
        return F.avg_pool2d(x, step)
    for _ in range(step.bit_length() - 1):
        x = x[:, :, ::2] + x[:, :, 1::2]
        x = x[..., ::2] + x[..., 1::2]
    return x.mul_(step**-2) if step > 1 else x


def masked_blur(x: Tensor, mask: Tensor, sigma: float, share: Tensor | None = None) -> Tensor:
    """The Gaussian mean of one channel over the hair nearby. A wide one runs on a reduced image.

    `share` narrows each image's `sigma`, to a half or so, and leaves the shapes of the work as they are.
    """
    step = math.gcd(2 ** int(math.log2(max(sigma / 1.5, 1))), _BLOCK, *x.shape[2:])
    sigma, spent = min(sigma, max(x.shape[2:])) / step, _RESAMPLING * (step > 1)
    if share is None:
        band = _band(math.sqrt(sigma**2 - spent), x.device)
    else:
        variance = share.view(-1, 1, 1).square().mul_(sigma**2).sub_(spent).clamp_(min=0.1)
        # Weights too small for a normal float would make the products slow.
        band = F.threshold((_distances(math.ceil(2.5 * sigma), x.device) / variance).softmax(2), 1e-6, 0)
    total, weight = _banded(torch.cat([reduced(x * mask, step), reduced(mask, step)], 1), band, "constant").split(1, 1)
    mean = total / (weight + 1e-4)
    return F.interpolate(mean, scale_factor=step, mode="bilinear") if step > 1 else mean


def masked_mean(x: Tensor, mask: Tensor) -> Tensor:
    return (x * mask).sum((2, 3), keepdim=True) / (mask.sum((2, 3), keepdim=True) + 1e-3)


def log_luma(rgb: Tensor) -> Tensor:
    return torch.log(LUMA[0] * rgb[:, :1] + LUMA[1] * rgb[:, 1:2] + LUMA[2] * rgb[:, 2:] + BLACK)


def gray(rgb: Tensor, mask: Tensor) -> Tensor:
    """F1: log luma less its mean over the hair, so that it holds no hair color, not even lightness."""
    log = log_luma(rgb)
    return (log - masked_mean(log, mask)) * mask


@constant
def _kernels(device: torch.device, dtype: torch.dtype) -> list[Tensor]:
    """They work on blocks of 2 x 2 pixels, with a channel for each pixel and angle."""
    theta = torch.arange(ANGLES).view(-1, 1, 1, 1) * math.pi / ANGLES
    y, x = torch.meshgrid(torch.arange(-4.0, 5), torch.arange(-4.0, 5), indexing="ij")
    along, across = x * theta.cos() + y * theta.sin(), y * theta.cos() - x * theta.sin()
    lobes = (torch.exp(-0.5 * (along / 2.4) ** 2 - 0.5 * (across / width) ** 2) for width in (0.7, 1.4))
    narrow, wide = (lobe / lobe.sum((2, 3), keepdim=True) for lobe in lobes)
    bank = (narrow - wide) / (narrow - wide).square().sum((2, 3), keepdim=True).sqrt()
    bank = F.pixel_unshuffle(torch.cat([F.pad(bank, (x, 1 - x, y, 1 - y)) for y in (0, 1) for x in (0, 1)]), 2)
    pool = torch.eye(ANGLES).repeat(1, 4)[..., None, None]
    spread = torch.exp(-0.5 * (torch.arange(-2.0, 3).square() + torch.arange(-2.0, 3).square()[:, None]) / 1.1)
    pixels = torch.eye(4).repeat_interleave(ANGLES, 1)[..., None, None]
    doubled = torch.cat([(2 * theta).cos(), (2 * theta).sin()], 1).transpose(0, 1)
    total = torch.ones(ANGLES, ANGLES, 1, 1)
    kernels = bank, pool, spread.expand(ANGLES, 1, -1, -1), total, pool.transpose(0, 1), pixels, doubled
    return [kernel.to(device, dtype).contiguous(memory_format=torch.channels_last) for kernel in kernels]


def ridges(g: Tensor, mask: Tensor, dtype: torch.dtype = torch.float32) -> tuple[Tensor, Tensor]:
    """The response of the strongest of 8 rotated DoG filters, picked by a soft maximum; and, at half the size, each
    filter's share.
    """
    dtype = torch.float32 if dtype == torch.float16 else dtype  # the soft maximum needs float32's range
    bank, pool, spread, total, to_pixels, of_pixels, _ = _kernels(g.device, dtype)
    detail = F.pixel_unshuffle((g - masked_blur(g, mask, 4.0)) * mask, 2)
    response = F.conv2d(detail.to(dtype, memory_format=torch.channels_last), bank, padding=2)
    energy = F.conv2d(F.conv2d(response * response, pool), spread, padding=2, groups=ANGLES)
    strength = energy.add_(1e-6).square_().square_()
    share = strength.div_(F.conv2d(strength, total))
    ridge = F.conv2d(response.mul_(F.conv2d(share, to_pixels)), of_pixels)
    return F.pixel_shuffle(ridge.contiguous(), 2).float().mul_(mask), share


def orientation(g: Tensor, mask: Tensor) -> Tensor:
    """F2: the cosine and sine of twice the strands' angle, and the ridges, with their contrast evened out."""
    ridge, share = ridges(g, mask)
    ridge = (ridge * masked_blur(ridge.square(), mask, 16.0).add_(1e-6).rsqrt_()).clamp_(-4, 4).mul_(0.5)
    doubled = F.conv2d(share, _kernels(g.device, g.dtype)[-1]).contiguous()
    return torch.cat([F.interpolate(doubled, scale_factor=2, mode="bilinear") * mask, ridge], 1)


def edges(ridge: Tensor, mask: Tensor) -> Tensor:
    """F3: +1 on ridges and -1 between them, by a local threshold. The step is softened so that it does not alias."""
    return masked_blur(ridge.square(), mask, 3.0).add_(1e-6).rsqrt_().mul_(ridge).mul_(2.5).tanh_()
