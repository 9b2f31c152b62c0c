import numpy as np
import pytest
import torch
from PIL import Image
from portraits import portrait
from test_training import same_tensors

from hairlight.bench import wall_of_hair
from hairlight.core.errors import HairlightError
from hairlight.core.look import load_look
from hairlight.engine import Engine
from hairlight.renderer import textures
from hairlight.renderer.views import CANVAS, MOST_SHIFT, Views
from hairlight.trainer import Plan, train
from hairlight.training.examples import Wants, load_examples


@pytest.fixture
def folders(tmp_path):
    for place in ("photos/images", "photos/masks", "frames/strands"):
        (tmp_path / place).mkdir(parents=True)
    for index, slope in enumerate((-1, 1)):
        photo, hair = portrait(slope=slope)
        Image.fromarray(photo.rgb).save(tmp_path / f"photos/images/{index}.png")
        Image.fromarray(hair).save(tmp_path / f"photos/masks/{index}.png")
    Image.fromarray(np.pad(wall_of_hair(300, 260).pixels, [(9, 9), (9, 9), (0, 0)])).save(
        tmp_path / "frames/strands/0.png"
    )
    return [tmp_path / "photos", tmp_path / "frames"]


def test_the_renderer_learns_afresh_from_photos_alone(folders, tmp_path):
    plans, photos = (Plan(steps=1, batch=1), Plan(steps=20, batch=1, rate=2)), folders[:1]
    before, after = (
        train("renderer", photos, tmp_path / "run", plan, validation=photos, afresh=True) for plan in plans
    )
    assert after.scores["L1"] < 0.98 * before.scores["L1"]


def test_a_resumed_renderer_equals_an_unbroken_one_and_is_then_used(folders, tmp_path, monkeypatch, engine):
    said = []
    for name, steps in (("whole", 2), ("broken", 1), ("broken", 2)):
        train("renderer", folders, tmp_path / name, Plan(steps=steps, batch=1), device="cpu", say=said.append)
    assert "Using 2 of 2 photos and 1 strand frames." in said
    assert same_tensors(*(tmp_path / name / "renderer/checkpoint.safetensors" for name in ("whole", "broken")))
    monkeypatch.setenv("HAIRLIGHT_WEIGHTS", str(tmp_path / "whole"))
    own, look, frame = Engine("cpu"), load_look("copper"), wall_of_hair(96, 96)
    assert own.renderer.weights != look.weights
    ours, shipped = (each.renderer.render(frame, each.codes(look)).astype(float) for each in (own, engine))
    assert np.abs(ours - shipped).mean() < 2


def test_frames_are_no_photos(folders, tmp_path):
    with pytest.raises(HairlightError, match="no usable hair"):
        train("renderer", folders[1:], tmp_path / "run", Plan(steps=1))
    assert len(load_examples(folders, Wants(512), tmp_path / "decoded", None, print)) == 2


def test_crops_lie_on_the_canvas_and_on_hair(folders, tmp_path):
    examples = load_examples(folders, Wants(1024, takes_frames=True), tmp_path / "decoded", None, print)
    batch = Views(examples, 192)(np.random.default_rng(0), 12, 0)
    for name in ("photos", "frames"):
        for canvas, (top, left) in zip(batch[name], batch[f"corners of {name}"], strict=True):
            assert min(top, left) >= 0 and max(top, left) + 192 + MOST_SHIFT <= CANVAS
            assert canvas[top : top + 192, left : left + 192, 3].mean() > 50


def test_sleekness_tells_sleek_hair_from_frizz():
    y, x = torch.meshgrid(torch.arange(64.0), torch.arange(64.0), indexing="ij")
    frizz = torch.randn(64, 64, generator=torch.Generator().manual_seed(0))
    grays = torch.stack([x.sin(), (0.6 * x + 0.8 * y).sin(), frizz])[:, None]
    assert textures.sleekness(grays, torch.ones_like(grays)).tolist() == pytest.approx([3.3, 3.3, -2.3], abs=0.7)
