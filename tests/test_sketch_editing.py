"""The brushes and samples, as pure functions."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hairlight.core import sketch_editing as editing
from hairlight.core.gestures import Gesture
from hairlight.core.polylines import Strokes
from hairlight.core.sketch import Anchor, Sketch
from hairlight.core.sketch_samples import LIBRARY, Pose, Sample, library_sample, mask_bounds, paste
from hairlight.core.strokes import Fields, fill_strokes, stroke_spacing

RED = (0.9, 0.1, 0.1, 0.5)
BLANK = Sketch((300, 240), Anchor(150, 60, 210))
MASKED = BLANK.with_mask(np.pad(np.ones((200, 260)), 20))
FILLED = replace(MASKED, strokes=fill_strokes(MASKED))
PIXELS = np.stack(np.meshgrid(np.arange(300), np.arange(240)), -1).astype(np.float32) + 0.5
BRUSHES = [
    editing.paint_mask,
    editing.erase_mask,
    editing.draw_stroke,
    editing.erase_strokes,
    editing.recolor_strokes,
    editing.comb,
    editing.paint_color,
]

places = st.integers(-100, 400).map(float)
touches = st.lists(st.tuples(places, places, st.floats(0, 40), st.floats(0, 1)), min_size=1, max_size=5)


def brushed(sketch, brush, path):
    gesture = Gesture(sketch, RED)
    for touch in path:
        gesture.touch(*touch)
        sketch = brush(sketch, gesture)
    return sketch, gesture


def along(start, end, radius=25, strength=1, moves=12):
    return [(x, y, radius, strength) for x, y in np.linspace(start, end, moves + 1)]


def lines(strokes):
    return {line.tobytes() + color.tobytes() for line, color in zip(strokes.lines(), strokes.colors, strict=True)}


def degrees_off(sketch, points, direction):
    cosines = Fields(sketch).direction(np.asarray(points, np.float32)) @ direction / np.hypot(*direction)
    return np.degrees(np.arccos(cosines.clip(-1, 1)))


@pytest.mark.parametrize("brush", BRUSHES)
@settings(max_examples=15)
@given(path=touches, before=st.sampled_from([BLANK, MASKED, FILLED]))
def test_a_brush_changes_only_its_surroundings_and_repeats(brush, path, before):
    after, gesture = brushed(before, brush, path)

    assert after.to_json() == brushed(before, brush, path)[0].to_json()
    assert Sketch.from_json(after.to_json()).to_json() == after.to_json()
    assert not (after.mask != before.mask)[~gesture.whole.covers(PIXELS)].any()
    is_near = gesture.whole.covers(before.strokes.points, stroke_spacing(before.anchor))
    is_far = np.bincount(before.strokes.owners[is_near], minlength=len(before.strokes)) == 0
    assert lines(before.strokes.where(is_far)) <= lines(after.strokes)


@settings(max_examples=25)
@given(path=touches)
def test_the_mask_brush_only_adds_and_the_eraser_only_removes(path):
    half = BLANK.with_mask(np.full(BLANK.mask_shape, 0.5))
    painted, gesture = brushed(half, editing.paint_mask, path)
    erased, _ = brushed(half, editing.erase_mask, path)

    assert (painted.mask >= half.mask).all() and (erased.mask <= half.mask).all()
    assert np.abs(erased.mask - half.mask * (1 - gesture.whole.weight(PIXELS))).max() <= 1


def test_the_speed_of_the_mouse_does_not_matter():
    slow, fast = (brushed(BLANK, editing.paint_mask, along((50, 99), (250, 99), 25, 0.4, n))[0] for n in (60, 1))

    assert np.abs(slow.mask.astype(int) - fast.mask).max() <= 1
    assert slow.mask[99, 150] == round(0.4 * 255) and 0 < slow.mask[119, 150] < slow.mask[99, 150]


def test_a_large_photo_is_masked_in_the_right_place():
    large = Sketch((6000, 4001), Anchor(3000, 2000, 1500))

    painted, _ = brushed(large, editing.paint_mask, [(5900, 3950, 200, 1)])

    assert painted.mask_at(np.array([(5900, 3950), (5999, 4000), (5690, 3950)])).tolist() == [1, 1, 0]


def test_strokes_go_with_their_mask():
    erased, _ = brushed(FILLED, editing.erase_mask, along((0, 120), (300, 120), 40))
    thinned, _ = brushed(FILLED, editing.erase_mask, along((0, 120), (300, 120), 40, 0.5))

    assert (np.abs(erased.strokes.points[:, 1] - 120) > 22).all() and len(erased.strokes) > len(FILLED.strokes) / 2
    assert len(thinned.strokes) > 0.95 * len(FILLED.strokes)


def test_draw_recolor_and_erase_one_stroke():
    drawn, _ = brushed(FILLED, editing.draw_stroke, along((40, 232), (260, 232), 3, 0.5))
    assert len(drawn.strokes) == len(FILLED.strokes) + 1
    assert drawn.strokes.lines()[-1][[0, -1]].tolist() == [[40, 232], [260, 232]]
    assert drawn.strokes.colors[-1] == pytest.approx((*RED[:3], 0.25))

    recolored, _ = brushed(drawn, editing.recolor_strokes, along((150, 230), (155, 234), 3, 0.5))
    assert recolored.strokes.colors[-1, 3] == pytest.approx(0.375)
    assert np.array_equal(recolored.strokes.colors[:-1], FILLED.strokes.colors)

    assert lines(brushed(drawn, editing.erase_strokes, [(150, 233, 3, 1)])[0].strokes) == lines(FILLED.strokes)


@pytest.mark.parametrize("before", [MASKED, FILLED], ids=["no strokes", "strokes"])
@pytest.mark.parametrize("turn", [0, 45, 180, 270])
def test_the_comb_turns_the_hair_under_it_and_no_other(before, turn):
    direction = np.array([math.cos(math.radians(turn)), math.sin(math.radians(turn))])
    middle, beside = np.array([150, 130]), np.array([-direction[1], direction[0]])

    combed, _ = brushed(before, editing.comb, along(middle - 60 * direction, middle + 60 * direction))

    assert degrees_off(combed, middle + np.linspace(-45, 45, 10)[:, None] * direction, direction).max() < 10
    for place in (middle + 45 * beside, middle - 45 * beside):
        assert degrees_off(combed, [place], Fields(before).direction(place[None])[0]) < 10


def test_a_weak_comb_turns_it_part_of_the_way():
    combed, _ = brushed(FILLED, editing.comb, along((90, 170), (210, 170), strength=0.5))

    assert degrees_off(combed, [(150, 170)], np.array([1, 1])) < 10


@pytest.mark.parametrize("before", [MASKED, FILLED], ids=["no strokes", "strokes"])
def test_the_color_brush_keeps_the_direction_and_does_not_leak(before):
    colored, _ = brushed(before, editing.paint_color, along((150, 110), (150, 200)))

    inside, outside = Fields(colored).color(np.array([(150, 150), (190, 150)], np.float32))
    assert inside == pytest.approx(RED, abs=0.05) and outside == pytest.approx((*before.color, 1), abs=0.03)
    assert degrees_off(colored, [(150, 150)], np.array([0, 1])) < 5


@pytest.mark.parametrize("name", LIBRARY)
def test_a_sample_is_pasted_at_the_scale_of_the_face(name):
    sample = library_sample(name)

    pasted = paste(BLANK, sample, Pose(150, 120), keeps_colors=True)

    assert len(pasted.strokes) >= 15 and np.array_equal(pasted.strokes.colors, sample.sketch.strokes.colors)
    assert np.ptp(mask_bounds(pasted), axis=0) == pytest.approx(1.5 * np.ptp(sample.bounds, axis=0), abs=3)
    assert (pasted.mask_at(pasted.strokes.points) > 0.3).all()


@settings(max_examples=20)
@given(places, places, st.floats(-4, 4), st.floats(0.3, 3), st.booleans())
def test_a_pasted_mask_follows_its_strokes(x, y, turn, size, is_mirrored):
    pasted = paste(BLANK, library_sample("handlebar"), Pose(x, y, turn, size, is_mirrored), keeps_colors=False)

    points = pasted.strokes.points
    assert (pasted.mask_at(points[((points > 1) & (points < (299, 239))).all(1)]) > 0.2).all()
    assert np.allclose(pasted.strokes.colors, (*BLANK.color, 1))


def test_pasting_replaces_the_strokes_under_it():
    patch = BLANK.with_mask(np.pad(np.ones((80, 80)), [(0, 160), (0, 220)]))
    rightward = Strokes.of([[(0, y), (80, y)] for y in range(4, 80, 6)], RED)

    pasted = paste(FILLED, Sample(replace(patch, strokes=rightward)), Pose(150, 120, math.pi), keeps_colors=True)

    assert degrees_off(pasted, [(150, 120), (125, 140)], np.array([-1, 0])).max() < 3
    assert degrees_off(pasted, [(150, 200)], np.array([0, 1])) < 5
