import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketches import at_angle, degrees_between, sitter

from hairlight.core.errors import HairlightError
from hairlight.core.polylines import Strokes
from hairlight.core.sketch import Anchor, Sketch, load_sketch, parse_color
from hairlight.core.strokes import Fields, draw_strokes, fill_strokes, natural_direction, stroke_spacing, trace_strokes

STORED = Path(__file__).parent / "data/sketch-v1.json"
RED = (0.8, 0.1, 0.1, 1)
PLACES = st.tuples(st.floats(-20, 280), st.floats(-20, 280))
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["x", "points", "width"]), inner),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def sketch():
    return sitter()[1]


def test_a_sketch_of_the_first_version_opens():
    stored = load_sketch(STORED)
    assert (stored.size, stored.anchor, stored.kind) == ((96, 96), Anchor(48, 52.8, 48), "beard")
    assert (stored.color, stored.length, stored.curl, stored.gray, stored.seed) == ((0.4, 0.2, 0.1), 20, 0.3, 0.1, 7)
    assert stored.mask_at(np.array([[48.0, 66], [48, 20]])).tolist() == [1, 0]
    assert stored.strokes.lines()[0].tolist() == [[40, 60], [42, 66], [46, 70]]
    assert stored.strokes.colors.tolist() == [[0.5, 0.25, 0.125, 0.75]]


@given(st.lists(st.lists(PLACES, min_size=2, max_size=5), max_size=5), st.floats(0.5, 200), st.integers(0, 2**31 - 1))
def test_a_sketch_is_stored_to_the_last_bit(sketch, lines, length, seed):
    first = replace(sketch, strokes=Strokes.of(lines, RED), length=length, seed=np.int64(seed))
    second = Sketch.from_json(first.to_json())
    assert (second.cells, second.length, second.seed, second.anchor) == (first.cells, length, seed, first.anchor)
    assert np.array_equal(second.strokes.points, first.strokes.points) and len(second.strokes) == len(lines)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_sketch_saved_again_by_a_text_editor_opens(encoding, tmp_path):
    path = tmp_path / "髭 1.json"
    path.write_bytes(json.dumps(json.loads(STORED.read_text()), indent=2).replace("\n", "\r\n").encode(encoding))
    assert load_sketch(path).to_json() == load_sketch(STORED).to_json()


@given(st.sampled_from(list(json.loads(STORED.read_text()))), JSON)
def test_a_damaged_sketch_opens_sound_or_gets_a_message(key, value):
    with suppress(HairlightError):
        opened = Sketch.from_json(json.dumps({**json.loads(STORED.read_text()), key: value}))
        assert opened.mask.shape == opened.mask_shape and np.isfinite(Fields(opened).direction(np.ones((1, 2)))).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer"),
        ({"format": "x"}, "not a Hairlight"),
        ({"curl": 3}, "curl"),
        ({"mask": "AA"}, "damaged"),
    ],
)
def test_the_message_names_the_file_and_the_cause(change, cause):
    with pytest.raises(HairlightError, match=f"mine.json: .*{cause}"):
        Sketch.from_json(json.dumps(json.loads(STORED.read_text()) | change), "mine.json")


def test_a_sketch_of_a_large_photo_is_small():
    mask = np.zeros((4000, 6000), np.uint8)
    mask[2000:3000, 2200:3800] = 255
    large = Sketch((6000, 4000), Anchor(3000, 2200, 1600)).with_mask(mask)
    assert len(large.cells) < 2e6 and len(replace(large, strokes=fill_strokes(large)).to_json()) < 60_000
    assert large.mask_at(np.array([[2206.0, 2500], [2194, 2500]])).tolist() == [1, 0]
    with pytest.raises(HairlightError, match="30 x 20 pixels, but the photo is 6000 x 4000"):
        large.with_mask(np.ones((20, 30)))


def test_recoloring_keeps_a_light_streak_light(sketch):
    lines = [[(0, 0), (1, 1)]] * 2
    streaked = replace(sketch, strokes=Strokes.of(lines, [(*sketch.color, 1), (0.5, 0.4, 0.3, 0.5)]))
    plain, streak = streaked.recolored(parse_color(" #A50")).strokes.colors
    assert (
        plain == pytest.approx([2 / 3, 1 / 3, 0, 1], abs=1e-6) and (streak[:3] > plain[:3]).all() and streak[3] == 0.5
    )


def test_hair_grows_down_the_face_and_parts_under_the_nose():
    left, right, chin = natural_direction(Anchor(0, 0, 100), "beard", np.array([[-12.0, -6], [12, -6], [0, 30]]))
    assert left[0] < -0.4 and right[0] > 0.4 and chin[1] > 0.99
    assert natural_direction(Anchor(0, 0, 100, np.pi / 2), "beard", np.array([-30.0, 0]))[0] < -0.99


@settings(max_examples=30)
@given(PLACES, st.floats(0, 360))
def test_a_stroke_rules_the_fields_along_it_and_leaves_those_far_off(sketch, start, degrees):
    filled = replace(sketch, strokes=fill_strokes(sketch))
    way, start = at_angle(degrees)(np.zeros(2)), np.clip(start, 20, 236)
    before, after = (
        Fields(filled),
        Fields(replace(filled, strokes=filled.strokes + Strokes.of([[start, start + 20 * way]], RED))),
    )
    assert degrees_between(after.direction(start + 10 * way), way) < 10
    assert after.color(start + 10 * way) == pytest.approx(RED, abs=0.15)
    points = np.random.default_rng(0).uniform(0, 256, (500, 2))
    far = points[np.abs(points - start).max(1) > 20 + after.reach]
    assert all(np.array_equal(a, b) for a, b in zip(before.at(far), after.at(far), strict=True))


@settings(max_examples=30)
@given(st.floats(0, 360))
def test_traced_strokes_fill_the_mask_evenly_along_the_field(sketch, degrees):
    strokes, spacing = fill_strokes(sketch, at_angle(degrees)), stroke_spacing(sketch.anchor)
    points, ways, owners, _ = strokes.samples(2)
    assert (ways @ at_angle(degrees)(np.zeros(2))).min() > 0.999 and sketch.mask_at(strokes.points).min() > 0.15
    inside = np.argwhere(sketch.mask)[::23, ::-1]
    assert np.quantile(np.linalg.norm(inside[:, None] - points, axis=2).min(1), 0.98) < 1.2 * spacing
    apart = np.linalg.norm(points[::7, None] - points, axis=2)
    assert apart[owners[::7, None] != owners].min() > 0.3 * spacing


def test_tracing_keeps_clear_of_the_strokes_that_stay(sketch):
    kept = Strokes.of([[(100, 120), (100, 200)]], RED)
    traced = trace_strokes(at_angle(90), Fields(sketch).color, sketch.mask_at, (80, 160, 120, 180), 6, kept)
    assert len(traced) > 3 and np.abs(traced.points[:, 0] - 100).min() > 3


def test_strokes_are_drawn_in_their_colors_with_the_later_on_top():
    strokes = Strokes.of([[(-5, 10), (40, 10)], [(10, 0), (10, 30)]], [(1, 0, 0, 1), (0, 0, 1, 0.2)])
    pixels = draw_strokes(strokes, (30, 20))
    assert pixels[[10, 10, 2], [25, 10, 2]].tolist() == [[255, 0, 0, 255], [0, 0, 255, 51], [0, 0, 0, 0]]
