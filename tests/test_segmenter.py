import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from test_videos import write_video

from hairlight.cli import main
from hairlight.painter.canvas import Canvas
from hairlight.painter.sketching import styled_sketch
from hairlight.photos import Photo, open_photo
from hairlight.segmenter.mattes import make_mattes
from hairlight.segmenter.mobile_unet import MobileUnet
from hairlight.segmenter.steadying import Steadier
from hairlight.videos import read_video
from hairlight.weights import load_weights


def iou(first, second):
    return ((first > 127) & (second > 127)).sum() / ((first > 127) | (second > 127)).sum()


def as_photo(rgb):
    return Photo(np.ascontiguousarray(rgb), None, "made.png")


@pytest.fixture(scope="module")
def segmenter(engine):
    return engine.segmenter


@pytest.fixture(scope="module")
def head(photo):
    return open_photo(photo, longest=512)


@pytest.fixture(scope="module")
def hair(segmenter, head):
    return segmenter.mattes(head, thorough=True).hair


def test_a_portrait_has_soft_hair_and_no_beard(segmenter, head, hair):
    quick = segmenter.mattes(head)
    assert 0.08 < (hair > 127).mean() < 0.6 and iou(quick.hair, hair) > 0.9 and (quick.beard > 127).mean() < 0.001
    red, _, blue = head.rgb[hair > 200].mean(axis=0)
    assert red > 1.5 * blue and ((hair > 20) & (hair < 235)).sum() > 500


def test_a_painted_beard_is_told_from_the_hair(segmenter, head, hair):
    canvas = Canvas(head, torch.device("cpu"))
    canvas.repaint(styled_sketch(head, "full", (0.25, 0.15, 0.1)))
    mattes, painted = segmenter.mattes(as_photo(canvas.picture[..., :3]), thorough=True), canvas.layer[..., 3]
    assert iou(mattes.beard, painted) > 0.6 and iou(mattes.hair, hair & ~painted) > 0.85


def test_small_heads_in_a_wide_shot_are_all_found(segmenter, head, hair):
    wide = np.zeros((1200, 2400, 3), np.uint8) + head.rgb[0, 0]
    places = [np.s_[top : top + side, left : left + side] for left, top, side in ((90, 700, 320), (1700, 200, 220))]
    for place in places:
        wide[place] = cv2.resize(head.rgb, wide[place].shape[:2], interpolation=cv2.INTER_AREA)
    found = segmenter.mattes(as_photo(wide)).hair
    for place in places:
        assert iou(found[place], cv2.resize(hair, found[place].shape, interpolation=cv2.INTER_AREA)) > 0.8
    assert (found > 127).sum() == sum((found[place] > 127).sum() for place in places)


@settings(max_examples=12)
@given(st.integers(1, 1500), st.integers(1, 40), st.booleans(), st.sampled_from([0, 128, 255]))
def test_a_blank_of_any_shape_has_empty_mattes(segmenter, long, short, is_tall, gray):
    shape = (long, short) if is_tall else (short, long)
    for matte in segmenter.mattes(as_photo(np.full((*shape, 3), gray, np.uint8))):
        assert matte.shape == shape and not matte.any()


def test_what_is_transparent_is_not_hair(segmenter, head, hair):
    alpha = np.full_like(hair, 255)
    alpha[:, :200] = 0
    found = segmenter.mattes(Photo(head.rgb & alpha[..., None], alpha, "cut.png")).hair
    assert not found[:, :200].any() and iou(found, hair & alpha) > 0.8


def test_the_fused_network_agrees_with_the_plain_one(segmenter, head):
    load_weights(plain := MobileUnet(), "segmenter")
    rgb = cv2.resize(head.rgb, (352, 352))
    odds = plain(torch.from_numpy(rgb).permute(2, 0, 1)[None] / 255)[0]
    expected = torch.cat([odds, 0 * odds[:1]]).softmax(0)[:2].permute(1, 2, 0).numpy()
    assert np.abs(segmenter.eye.glance(rgb, 352) - expected).mean() < 0.003


@pytest.mark.parametrize("side", [500, 1300])
def test_a_matte_follows_strands_that_the_probabilities_lack(side):
    x, y = np.meshgrid(*[np.linspace(0, 1, side)] * 2)
    strands = (np.arange(side)[:, None] % 20 < 2) & (x < 0.53)
    rgb = np.where(((x < 0.5) | strands)[..., None], (60, 40, 30), (200, 210, 220)).astype(np.uint8)
    coarse = np.interp(cv2.resize(x, (250, 250)), (0.49, 0.505, 0.53, 0.54), (1, 0.25, 0.15, 0))
    hair = make_mattes(as_photo(rgb), np.dstack([coarse, 0 * coarse]).astype(np.float32)).hair
    fringe = (x > 0.51) & (x < 0.525) & (y > 0.1) & (y < 0.9)
    assert hair[fringe & strands].mean() > 150 and hair[fringe & ~strands].mean() < 10
    assert hair[x < 0.48].min() == 255 and not hair[x > 0.56].any()


def test_steadying_calms_noise_follows_motion_and_forgets_at_a_cut():
    random, steady = np.random.default_rng(0), Steadier()
    scene = cv2.resize(random.integers(0, 255, (24, 36, 3), np.uint8), (384, 256), interpolation=cv2.INTER_CUBIC)
    truth = cv2.GaussianBlur((scene[..., :2] > 128).astype(np.float32), (0, 0), 2)
    for left in range(0, 32, 4):
        view = np.s_[:, left : left + 256]
        noisy = truth[view] + np.float32(0.2 * (-1) ** (left // 4))
        calm = steady(scene[view], noisy)
    assert np.abs(calm - truth[view]).mean() < 0.1
    assert steady(~scene[view][::-1], np.zeros_like(calm)).mean() < 0.03


def test_the_command_finishes_a_batch_around_a_bad_file(head, hair, tmp_path, capsys):
    (folder := tmp_path / "髪 photos").mkdir()
    Image.fromarray(head.rgb).save(folder / "a.jpg", quality=95)
    Image.new("RGB", (90, 70), "white").save(folder / "a.png")
    (folder / "broken.jpg").write_bytes(b"\xff\xd8")
    write_video(folder / "clip.mov", [np.roll(head.rgb, 6 * index, axis=1) for index in range(3)])
    assert main(["segment", str(folder), "-o", str(tmp_path / "out"), "--json"]) == 1
    printed = capsys.readouterr()
    assert "broken.jpg" in printed.err and "1 of 4" in printed.err
    first, second, clip = (json.loads(line)["output"] for line in printed.out.splitlines())
    assert first.endswith("a.png") and Image.open(first).mode == "L" and iou(np.array(Image.open(first)), hair) > 0.95
    assert Image.open(second).size == (90, 70) and not Image.open(second).getbbox()
    frames = [frame.rgb[..., 0] for frame in read_video(Path(clip))]
    assert len(frames) == 3 and iou(frames[2], np.roll(hair, 12, axis=1)) > 0.88
    assert main(["segment", str(folder / "a.jpg"), "-o", str(tmp_path / "beards"), "--part", "beard", "--fast"]) == 0
    assert np.mean(Image.open(tmp_path / "beards/a.png")) < 1
