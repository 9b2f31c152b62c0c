import numpy as np
import pytest
import torch

from hairlight.renderer.filters import gray
from hairlight.renderer.light_estimation import MIRROR, estimate_light

Y, X = torch.meshgrid(torch.linspace(1.1, -1.1, 448), torch.linspace(-1.1, 1.1, 448), indexing="ij")
BALL = (X**2 + Y**2 < 1).float()[None, None]
AROUND_FACE = BALL * ((X / 0.55) ** 2 + ((Y + 0.5) / 0.9) ** 2 > 1)


def lit(toward, mask=BALL, fill=0.2, dye=1.0):
    """The gray and the mask of a matte ball, which the fit never saw."""
    x, y, z = toward / np.linalg.norm(toward)
    key = (x * X + y * Y + z * (1 - X**2 - Y**2).clamp(0).sqrt()).clamp(0)
    linear = 0.1 * dye * (fill + 4 * (1 - fill) * key)
    return gray(linear.pow(1 / 2.2).expand(1, 3, -1, -1), mask), mask


@pytest.mark.parametrize("mask", [BALL, AROUND_FACE], ids=["back", "front"])
@pytest.mark.parametrize("toward", [(-1, 0.3, 0.4), (1, 0.8, 0.5), (0, 1, 0.6), (-0.5, 0.4, 1)])
def test_the_key_light_is_found(toward, mask):
    cosine = estimate_light(*lit(toward, mask))[:3] @ toward / np.linalg.norm(toward)
    assert cosine > np.cos(np.radians(25))


def test_paler_shadows_mean_more_fill():
    harsh, flat = (estimate_light(*lit((1, 0.5, 0.3), fill=fill))[4] for fill in (0.1, 0.7))
    assert harsh < 0.2 and flat > 0.35


def test_light_tips_are_not_a_light_from_below():
    x, y, z = estimate_light(*lit((-1, 0.6, 0.6), AROUND_FACE, dye=torch.exp(-1.5 * Y)))[:3]
    assert x < -0.4 and y > 0.09 and z > 0


def test_mirroring_the_hair_mirrors_the_light_exactly():
    g, mask = lit((0.7, 0.5, 0.5), AROUND_FACE * (X < 0.8))
    assert np.array_equal(estimate_light(g.flip(3), mask.flip(3)), estimate_light(g, mask) * MIRROR)


def test_the_margin_around_the_hair_does_not_matter():
    tight = lit((0.7, 0.5, 0.5), AROUND_FACE)
    padded = (torch.nn.functional.pad(part, (96, 0, 0, 32)) for part in tight)
    assert estimate_light(*padded) == pytest.approx(estimate_light(*tight), abs=1e-3)


@pytest.mark.parametrize("region", [np.s_[:0], np.s_[5, 7], np.s_[9], np.s_[:], np.s_[::63, ::31]])
def test_any_mask_gives_a_valid_light(region):
    mask = torch.zeros(1, 1, 64, 32)
    mask[0, 0][region] = 1
    light = estimate_light(torch.linspace(-3, 3, 32) * mask, mask)
    assert (light.shape, light.dtype) == ((5,), np.float32)
    assert np.linalg.norm(light[:3]) == pytest.approx(1)
    assert light[1] > 0 and (light[3:] >= 0).all() and (light[3:] <= 1).all()
