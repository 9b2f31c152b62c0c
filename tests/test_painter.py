from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from sketches import SKIN, at_angle, degrees_between, sitter

from hairlight import painting
from hairlight.core.errors import HairlightError
from hairlight.core.polylines import Strokes
from hairlight.core.sketch import Anchor, Sketch
from hairlight.core.strokes import fill_strokes
from hairlight.core.view import Box
from hairlight.painter import refining
from hairlight.painter.extraction import extract_strokes
from hairlight.painter.paper import PaperNetworks
from hairlight.painter.windows import extended
from hairlight.photos import Photo

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SHARES = st.floats(0, 1)
SETTINGS = st.fixed_dictionaries(
    {"length": st.sampled_from([0.5, 2, 14, 40, 200]), "curl": SHARES, "kind": st.sampled_from(["beard", "scalp"])}
)


def painted(photo, sketch, **changes):
    return np.asarray(painting.paint(photo, replace(sketch, **changes), "cpu").picture)[..., :3].astype(float)


def chin(picture, sketch):
    """Where the beard is thick."""
    x, y, width = sketch.anchor.x, sketch.anchor.y, sketch.anchor.width
    return picture[round(y + 0.2 * width) : round(y + 0.4 * width), round(x - 0.2 * width) : round(x + 0.2 * width)]


def edited(sketch, kind, u, v):
    x, y = np.array([u - 0.5, 0.7 * v - 0.2]) * sketch.anchor.width + (sketch.anchor.x, sketch.anchor.y)
    if kind == "stroke":
        line = np.array([(0, 0), (10, 4)]) * sketch.anchor.millimeter + (x, y)
        return replace(sketch, strokes=sketch.strokes + Strokes.of([line], (0.7, 0.4, 0.1, 0.9)))
    center, radius = (round(x / sketch.step), round(y / sketch.step)), round(6 * sketch.anchor.millimeter / sketch.step)
    return sketch.with_mask(cv2.circle(sketch.mask.copy(), center, radius, 255 * (kind == "add"), -1))


EDITS = st.lists(st.tuples(st.sampled_from(["stroke", "add", "erase"]), SHARES, SHARES), min_size=1, max_size=3)


@settings(max_examples=10)
@given(st.sampled_from([100, 250, 600]), SETTINGS, EDITS)
def test_repainting_gives_the_picture_that_painting_afresh_does(side, chosen, edits):
    photo, sketch = sitter(side, grain=2)
    canvas, shown = painting.canvas_for(photo, "cpu"), np.dstack([photo.rgb, np.full((side, side), 255, np.uint8)])
    steps = [replace(sketch, **chosen)]
    for edit in edits:
        steps.append(edited(steps[-1], *edit))
    for step in steps:
        box, pixels = canvas.repaint(step)
        shown[box.slices] = pixels
    fresh = painting.paint(photo, Sketch.from_json(steps[-1].to_json()), "cpu")
    assert np.array_equal(shown, fresh.picture) and np.array_equal(canvas.layer, fresh.layer)


def test_a_face_too_large_to_draw_at_full_size_repaints_alike():
    photo, sketch = sitter(2200, face=0.9)
    canvas, changed = painting.canvas_for(photo, "cpu"), edited(sketch, "stroke", 0.3, 0.6)
    canvas.repaint(sketch)
    assert canvas.repaint(changed)[0].width
    assert np.array_equal(canvas.picture[..., :3], painted(photo, changed))


def test_going_back_gives_the_earlier_pictures_down_to_the_photo():
    photo, sketch = sitter()
    canvas = painting.canvas_for(photo, "cpu")
    canvas.repaint(sketch)
    first = canvas.picture.copy()
    assert canvas.repaint(sketch)[0].width == 0
    for other in (replace(sketch, seed=1), replace(sketch, length=60), sketch.recolored((0.6, 0.5, 0.3))):
        assert canvas.repaint(other)[0].width and canvas.repaint(sketch)[0].width
        assert np.array_equal(canvas.picture, first)
    canvas.repaint(replace(sketch, cells=b""))
    assert np.array_equal(canvas.picture[..., :3], photo.rgb) and not canvas.layer.any()


@pytest.mark.parametrize("kind", ["stroke", "add", "erase"])
def test_a_local_edit_changes_only_its_surroundings(kind):
    photo, sketch = sitter(512)
    sketch = replace(sketch, strokes=fill_strokes(sketch))
    change = np.abs(painted(photo, edited(sketch, kind, 0.03, 0.4)) - painted(photo, sketch)).max(2)
    assert change.max() > 40 and not change[:, 250:].any() and change[:, 200:].max() < 10


@settings(max_examples=10)
@given(SETTINGS, st.floats(0.2, 1))
def test_pixels_over_32_from_the_mask_stay_identical(chosen, face):
    photo, sketch = sitter(512, grain=3, face=face)
    far = ndimage.distance_transform_edt(sketch.mask == 0) > 32
    assert np.array_equal(painted(photo, sketch, density=1, **chosen)[far], photo.rgb[far])


@pytest.mark.parametrize("degrees", [0, 40, 90, 125])
def test_hair_runs_along_the_strokes_and_extraction_finds_them_again(degrees):
    photo, sketch = sitter(512)
    picture = painted(photo, sketch, strokes=fill_strokes(sketch, at_angle(degrees)))
    down, across = (chin(ndimage.gaussian_filter(picture.mean(2), 0.7, order), sketch) for order in ((1, 0), (0, 1)))
    angles = np.angle(ndimage.gaussian_filter(-((across + 1j * down) ** 2), 5)) / 2
    assert degrees_between(np.dstack([np.cos(angles), np.sin(angles)]), at_angle(degrees)(np.zeros(2))).mean() < 10
    found = extract_strokes(picture.astype(np.uint8), sketch)
    assert np.median(degrees_between(found.samples(2)[1], at_angle(degrees)(np.zeros(2)))) < 10
    assert np.median(found.colors, 0) == pytest.approx([*sketch.color, 1], abs=0.1)


@pytest.mark.parametrize("skin", [SKIN, (90, 58, 42)])
@pytest.mark.parametrize("color", [(0.08, 0.07, 0.06), (0.5, 0.27, 0.14), (0.5, 0.5, 0.5)])
def test_the_hair_has_the_color_asked_for_and_shows_strands(skin, color):
    photo, sketch = sitter(skin=skin)
    layer = np.asarray(painting.paint(photo, replace(sketch, color=color, length=25, density=1), "cpu").layer) / 255
    assert layer[layer[..., 3] > 0.9].mean(0)[:3] == pytest.approx(color, rel=0.12, abs=0.04)
    assert np.diff(chin(layer[..., :3], sketch), axis=1).std() > 0.015


def test_hair_combed_across_the_jaw_is_as_thick_at_its_outline():
    photo, sketch = sitter(512)
    outline = (ndimage.distance_transform_edt(sketch.mask) // 6 == 2) & (np.arange(512)[:, None] > sketch.anchor.y + 30)
    across, down = (
        np.asarray(painting.paint(photo, replace(sketch, strokes=fill_strokes(sketch, way)), "cpu").layer)[outline, 3]
        for way in (at_angle(0), at_angle(90))
    )
    assert np.quantile(across, 0.2) > 0.9 * np.quantile(down, 0.2)


def test_blond_hair_turns_brown_in_the_shade_and_not_olive():
    photo, sketch = sitter(400)
    hair = chin(painted(photo, sketch, color=(0.78, 0.66, 0.44), length=30, density=1), sketch).reshape(-1, 3)
    red, green, _ = hair[hair[:, 1] < np.quantile(hair[:, 1], 0.2)].mean(0)
    assert green / red < 0.812


def test_skin_shows_through_sparse_hair_in_its_own_color():
    photo, sketch = sitter(512)
    clear = replace(fill_strokes(sketch), colors=np.tile([*sketch.color, 0.3], (len(fill_strokes(sketch)), 1)))
    for sparse in ({"length": 1.5}, {"density": 0.2}, {"strokes": clear}):
        pixels = chin(painted(photo, sketch, **sparse), sketch).reshape(-1, 3)
        between = pixels[pixels[:, 0] > np.quantile(pixels[:, 0], 0.7)].mean(0) / SKIN
        assert between.min() > 0.7 and np.ptp(between) < 0.05 and pixels[:, 0].min() < 0.7 * SKIN[0]


def test_the_settings_do_what_they_say():
    photo, sketch = sitter(400)

    def streakiness(**changes):
        gray = chin(painted(photo, sketch, color=(0.4, 0.3, 0.2), density=1, **changes), sketch).mean(2)
        return np.diff(gray, axis=1).std() / np.diff(gray, axis=0).std()

    assert streakiness(length=40, curl=0) > 1.3 * max(streakiness(length=40, curl=1), streakiness(length=1, curl=0))
    assert chin(painted(photo, sketch, gray=0.5), sketch).mean() > chin(painted(photo, sketch), sketch).mean() + 40


def test_the_hair_takes_the_photos_light():
    def right_over_left(slope):
        photo, sketch = sitter(slope=slope, skin=(170, 125, 100))
        left, right = np.array_split(chin(painted(photo, sketch, color=(0.4, 0.3, 0.2), length=25), sketch), 2, 1)
        return right.mean() / left.mean()

    assert right_over_left(1) > 1.3 * right_over_left(-1)


def test_the_hair_is_as_sharp_and_as_grainy_as_the_photo():
    photo, sketch = sitter(512)
    soft = replace(photo, rgb=cv2.GaussianBlur(photo.rgb, (0, 0), 2))

    def roughness(photo, **changes):
        return cv2.Laplacian(chin(painted(photo, sketch, **changes), sketch)[..., 1], cv2.CV_64F).std() / np.sqrt(20)

    assert roughness(soft) < 0.5 * roughness(photo)
    noisy = replace(
        soft, rgb=(soft.rgb + np.random.default_rng(0).normal(0, 6, (512, 512, 1))).clip(0, 255).astype(np.uint8)
    )
    assert roughness(noisy, density=1, length=30) == pytest.approx(6, rel=0.35)


def test_a_beard_that_is_there_already_is_hidden_by_the_new_one():
    photo, sketch = sitter(400)
    bearded = replace(photo, rgb=painted(photo, sketch, color=(0.1, 0.08, 0.06)).astype(np.uint8))
    hair = chin(painted(bearded, painting.following(sketch, bearded, "#b09060")), sketch)
    assert hair.mean((0, 1)) == pytest.approx([0xB0, 0x90, 0x60], rel=0.2)


def test_the_networks_add_detail_and_leave_the_color(monkeypatch):
    photo, sketch = sitter(400)
    refined = chin(painted(photo, sketch), sketch)
    monkeypatch.setattr(refining, "LARGEST", 0)
    change = refined - chin(painted(photo, sketch), sketch)
    assert change.std() > 1.5 and np.abs(change.mean((0, 1))).max() < 1.5


def test_the_baseline_is_two_whole_pix2pix_networks():
    with torch.device("meta"):
        networks = PaperNetworks().eval()
        assert networks(*(torch.empty(1, channels, 512, 512) for channels in (3, 1, 4))).shape == (1, 3, 512, 512)
    assert sum(parameter.numel() for parameter in networks.parameters()) == pytest.approx(2 * 54.4e6, rel=0.01)


@settings(max_examples=20)
@given(
    st.integers(1, 70), st.integers(1, 70), st.tuples(*[st.floats(-100, 200)] * 2, st.floats(0.3, 4)), SETTINGS, SHARES
)
def test_any_photo_and_anchor_paint(width, height, place, chosen, tone):
    photo = Photo(np.full((height, width, 3), round(255 * tone), np.uint8), None, "flat")
    anchor = Anchor(*place[:2], max(place[2] * max(width, height), 8))
    sketch = Sketch((width, height), anchor, color=(tone, 0, 1 - tone), **chosen).with_mask(np.ones((height, width)))
    assert painted(photo, sketch).shape == photo.rgb.shape


def test_a_mask_far_larger_than_the_face_and_a_sketch_of_another_photo_are_refused():
    photo, sketch = sitter()
    with pytest.raises(HairlightError, match="60 times"):
        painted(photo, sketch, anchor=Anchor(100, 100, 8))
    with pytest.raises(HairlightError, match="256 x 256 pixels, but this one is 64 x 64"):
        painted(sitter(64)[0], sketch)


@given(*[st.integers(-12, 12)] * 2, *[st.integers(1, 20)] * 2)
def test_beyond_an_image_its_rim_goes_on(left, top, width, height):
    image = np.arange(35, dtype=np.uint8).reshape(5, 7)
    expected = np.pad(image, 40, "edge")[Box(left + 40, top + 40, width, height).slices]
    assert np.array_equal(extended(image, Box(left, top, width, height)), expected)
