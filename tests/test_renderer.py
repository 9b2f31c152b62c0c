import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from portraits import portrait

from hairlight.bench import psnr, wall_of_hair
from hairlight.core.frame import STAGES
from hairlight.core.look import built_in_looks, load_look
from hairlight.device import pick_device
from hairlight.renderer import filters, textures
from hairlight.renderer.folding import Folder
from hairlight.renderer.grading import color_table, tone_curve, tone_means
from hairlight.renderer.pipeline import Renderer
from hairlight.renderer.redrawing import redraw
from hairlight.segmenter.swatch import make_swatch

DATA = Path(__file__).with_name("data")


def plain_blur(x, sigma):
    reach = math.ceil(3 * sigma)
    kernel = torch.exp(-0.5 * (torch.arange(-reach, reach + 1) / sigma) ** 2).expand(x.shape[1], 1, 1, -1)
    x = F.conv2d(x, kernel, padding=(0, reach), groups=x.shape[1])
    return F.conv2d(x, kernel.mT, padding=(reach, 0), groups=x.shape[1])


def local_mean(x, mask, sigma):
    return plain_blur(x * mask, sigma) / (plain_blur(mask, sigma) + 1e-4)


def plainly_filtered(g, mask):
    """F2 and F3 on whole pixels."""
    theta = torch.arange(8).view(-1, 1, 1, 1) * math.pi / 8
    y, x = torch.meshgrid(torch.arange(-4.0, 5), torch.arange(-4.0, 5), indexing="ij")
    along, across = x * theta.cos() + y * theta.sin(), y * theta.cos() - x * theta.sin()
    lobes = [torch.exp(-0.5 * (along / 2.4) ** 2 - 0.5 * (across / s) ** 2) for s in (0.7, 1.4)]
    dog = F.normalize(lobes[0].flatten(1), 1) - F.normalize(lobes[1].flatten(1), 1)
    response = F.conv2d((g - local_mean(g, mask, 4)) * mask, F.normalize(dog).view(8, 1, 9, 9), padding=4)
    weight = F.normalize(plain_blur(response.square(), 2.15).double() ** 4, 1, eps=1e-30).float()
    ridge = (weight * response).sum(1, keepdim=True) * mask
    even = (ridge / (local_mean(ridge.square(), mask, 16) + 1e-6).sqrt()).clamp(-4, 4) * 0.5
    doubled = F.conv2d(weight, torch.cat([(2 * theta).cos(), (2 * theta).sin()], 1).transpose(0, 1)) * mask
    return torch.cat([doubled, even], 1), torch.tanh(2.5 * ridge / (local_mean(ridge.square(), mask, 3) + 1e-6).sqrt())


@pytest.fixture
def masked_gray():
    g = torch.tensor(wall_of_hair(160, 96).pixels[None, None, ..., 0] / 255).float().log()
    mask = torch.zeros_like(g)
    mask[..., 10:80, 21:150] = 1
    return g * mask, mask


def test_the_filters_agree_with_plain_ones(masked_gray):
    orientation, edges = plainly_filtered(*masked_gray)
    assert (filters.orientation(*masked_gray) - orientation).abs().mean() < 0.01
    assert (filters.edges(filters.ridges(*masked_gray)[0], masked_gray[1]) - edges).abs().mean() < 0.01


@pytest.mark.parametrize("sigma", [0.75, 3, 6, 24, 96])
def test_each_image_is_blurred_by_its_share_of_sigma(masked_gray, sigma):
    g, mask = masked_gray
    both = filters.masked_blur(g.repeat(2, 1, 1, 1), mask.repeat(2, 1, 1, 1), sigma, torch.tensor([0.6, 1]))
    for fast, share in zip(both, (0.6, 1), strict=True):
        assert ((fast - local_mean(g, mask, sigma * share)) * mask).abs().mean() < 0.03


@pytest.mark.parametrize("is_onednn", [True, False])
@pytest.mark.parametrize("name", ["g2", "g3"])
def test_a_folded_generator_equals_its_network(engine, monkeypatch, name, is_onednn):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: is_onednn)
    unet, random = getattr(engine.renderer.networks, name), torch.Generator().manual_seed(0)
    x = torch.randn(1, unet.stem.in_channels // unet.fold**2, 64, 96, generator=random)
    code = torch.randn(1, unet.style[0].in_features, generator=random)
    assert torch.allclose(Folder(unet, torch.float32).fold(code)([x]), unet(x, unet.style(code)), atol=1e-3)


@pytest.mark.filterwarnings("error:A CUDA graph")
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


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_tones_are_the_means_of_equal_shares_and_a_curve_reaches_them(seed):
    random = torch.Generator().manual_seed(seed)
    g, wanted = 0.3 * torch.randn(2, 2, 1, 90, 40, generator=random)
    hair = (torch.arange(40) < 30).float().expand_as(g)
    grays = wanted[..., :30].flatten(1).sort().values.view(2, 9, -1).mean(2)
    assert torch.allclose(tone_means(wanted, wanted, hair)[..., 0], grays, atol=2e-3)
    graded = tone_curve(g + 1, hair, grays)(g + 1)
    assert torch.allclose(tone_means(graded, graded, hair)[..., 0], grays, atol=0.06)
    tones = grays[..., None] + 0.1 * torch.randn(2, 9, 3, generator=random)
    assert torch.allclose(color_table(tones, grays)(grays[:, None]).mT, tones, atol=0.02)


def test_a_look_of_earlier_weights_keeps_its_appearance(engine):
    """The picture is the one that those weights made of it."""
    look = load_look(DATA / "look-v1.json")
    assert look.weights != engine.renderer.weights
    now = Image.fromarray(engine.renderer.render(wall_of_hair(256, 256), engine.codes(look))[..., :3])
    then = Image.open(DATA / "look-v1.png")
    assert np.abs(np.asarray(now.reduce(8), float) - then).mean() < 4


@pytest.mark.parametrize("slope", [-1, 1])
def test_without_guides_the_lighting_code_places_the_light(engine, slope):
    photo, hair = portrait(slope=slope)
    swatch = make_swatch(Image.fromarray(photo.rgb), Image.fromarray(hair).convert("L"))
    true, redrawn, mask = redraw(engine.renderer, swatch, guided=False)
    weight = torch.tensor(mask).float()[None, None]
    broad = [filters.masked_blur(torch.tensor(x.mean(2)).float()[None, None], weight, 24) for x in (true, redrawn)]
    assert np.corrcoef([x[weight > 0] for x in broad])[0, 1] > 0.7


def test_an_overflow_is_not_shown_as_a_picture():
    renderer = Renderer(torch.device("cpu"))
    renderer.networks.g2.enc[0].a.bias.fill_(math.inf)
    with pytest.raises(FloatingPointError):
        renderer.render(wall_of_hair(64, 64), load_look("copper").codes)


def test_the_structure_code_changes_the_strands(engine):
    frame, codes = wall_of_hair(256, 256), load_look("golden").codes
    pictures = [
        engine.renderer.render(frame, replace(codes, structure=np.r_[traits, codes.structure[2:]].astype("f4")))
        for traits in ([1.5, -0.5], [-1.5, 1.5])
    ]
    grays = torch.tensor(np.array(pictures)[:, None, ..., 1] / 255 + filters.BLACK).float().log()
    sleek, frizzy = textures.measures(grays, torch.ones_like(grays))
    assert frizzy[0] < sleek[0] - 1 and frizzy[1] > sleek[1]
