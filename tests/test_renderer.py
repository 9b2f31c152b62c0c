import math
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st

from hairlight.bench import wall_of_hair
from hairlight.core.frame import STAGES
from hairlight.core.look import built_in_looks, load_look
from hairlight.device import pick_device
from hairlight.renderer import filters
from hairlight.renderer.folding import Folder
from hairlight.renderer.pipeline import Renderer


def psnr(a, b):
    return 10 * np.log10(255**2 / np.square(a.astype(float) - b).mean())


def plain_blur(x, sigma):
    step = 8 if sigma >= 16 else 2 if sigma >= 4 else 1
    reach = math.ceil(2.5 * sigma / step)
    kernel = torch.exp(-0.5 * (torch.arange(-reach, reach + 1) * step / sigma) ** 2)
    kernel = (kernel.outer(kernel) / kernel.sum() ** 2).expand(x.shape[1], 1, -1, -1)
    return F.interpolate(
        F.conv2d(F.avg_pool2d(x, step), kernel, padding=reach, groups=x.shape[1]), x.shape[2:], mode="bilinear"
    )


def as_in_training(g, mask):
    """F2 and F3, written plainly, as the shipped weights were trained with them."""

    def local(x, sigma):
        return plain_blur(x * mask, sigma) / (plain_blur(mask, sigma) + 1e-4)

    theta = torch.arange(16).view(-1, 1, 1, 1) * math.pi / 16
    y, x = torch.meshgrid(torch.arange(-5.0, 6), torch.arange(-5.0, 6), indexing="ij")
    along, across = x * theta.cos() + y * theta.sin(), y * theta.cos() - x * theta.sin()
    lobes = [torch.exp(-0.5 * (along / 2.4) ** 2 - 0.5 * (across / s) ** 2) for s in (0.7, 1.4)]
    dog = F.normalize(lobes[0].flatten(1), 1) - F.normalize(lobes[1].flatten(1), 1)
    response = F.conv2d((g - local(g, 4)) * mask, F.normalize(dog).view(16, 1, 11, 11), padding=5)
    energy = plain_blur(F.avg_pool2d(response.square(), 2), 1)
    weight = (energy / (energy.amax(1, keepdim=True) + 1e-12)) ** 4
    weight = F.interpolate(weight / (weight.sum(1, keepdim=True) + 1e-6), scale_factor=2, mode="bilinear")
    ridge = (weight * response).sum(1, keepdim=True)
    ridge = (ridge / (local(ridge.square(), 16) + 1e-6).sqrt()).clamp(-4, 4) * 0.5 * mask
    doubled = F.conv2d(weight, torch.cat([(2 * theta).cos(), (2 * theta).sin()], 1).transpose(0, 1)) * mask
    return torch.cat([doubled, ridge], 1), torch.tanh(2.5 * ridge / (local(ridge.square(), 2) + 1e-4).sqrt()) * mask


def test_the_filters_agree_with_those_of_training():
    g = torch.tensor(wall_of_hair(160, 96).pixels[None, None, ..., 0] / 255).float().log()
    mask = torch.zeros_like(g)
    mask[..., 10:80, 21:150] = 1
    orientation, edges = as_in_training(g * mask, mask)
    fast = filters.orientation(g * mask, mask)
    assert (fast - orientation).abs().mean() < 1e-3 and (fast - orientation).abs().max() < 0.05
    assert (filters.edges(fast[:, 2:], mask) - edges).abs().mean() < 1e-3


@pytest.mark.parametrize("is_onednn", [True, False])
@pytest.mark.parametrize("name", ["g1", "g2", "g3"])
def test_a_folded_generator_equals_its_network(engine, monkeypatch, name, is_onednn):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: is_onednn)
    unet, random = getattr(engine.renderer.networks, name), torch.Generator().manual_seed(0)
    x = torch.randn(1, unet.stem.in_channels // unet.fold**2, 64, 96, generator=random)
    code = torch.randn(1, unet.style[0].in_features, generator=random)
    assert torch.allclose(Folder(unet, torch.float32).fold(code)([x]), unet(x, unet.style(code)), atol=1e-3)


def test_the_fast_path_matches_float32():
    """On a GPU, the repeats record and replay its graphs."""
    frame, codes = wall_of_hair(384, 384), load_look("golden").codes
    exact, fast = Renderer(torch.device("cpu"), torch.float32).render(frame, codes), Renderer(pick_device())
    pictures = [fast.render(frame, codes) for _ in range(3)]
    assert psnr(pictures[0], exact) > 38 and np.array_equal(pictures[1], pictures[2])


@pytest.mark.parametrize("name", built_in_looks())
def test_the_picture_has_the_tones_of_the_look(engine, name):
    look = load_look(name)
    assert look.weights == engine.renderer.weights, "run tools/make_looks.py after changing the weights"
    rgb = engine.renderer.render(wall_of_hair(256, 256), look.codes)[..., :3].reshape(-1, 3) / 255
    thirds = [part.mean(axis=0) for part in np.array_split(rgb[np.argsort(rgb @ filters.LUMA)], 3)]
    assert np.allclose(thirds, (np.exp(look.codes.tones) - filters.BLACK).reshape(3, -1, 3).mean(axis=1), atol=0.025)


@settings(max_examples=25)
@given(
    st.integers(1, 70), st.integers(1, 70), st.sampled_from([1e-4, 0.3, 1e4]), st.sampled_from(STAGES), st.booleans()
)
def test_any_frame_gives_a_picture_of_its_size(engine, width, height, zoom, stage, is_hidden):
    frame = replace(wall_of_hair(width, height), zoom=zoom)
    frame = replace(frame, overview=frame.overview * (not is_hidden))
    picture = engine.renderer.render(frame, load_look("platinum").codes, stage)
    assert picture.shape == (height, width, 4) and picture[..., 3].min() > 127
    assert stage != "final" or picture[..., :3].mean() > 60
