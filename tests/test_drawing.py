"""The shortcuts of the strand camera, each against the long way."""

from dataclasses import replace

import numpy as np
import pytest
import scenes
from test_capture import blender, overlap, read, strand  # noqa: F401
from views import looking, placed

from hairlight.capture import passes, shaders
from hairlight.capture.drawing import DRAFT, FULL, StrandCamera
from hairlight.capture.grooms import Snapshot
from hairlight.core.frame import COVERAGE, SHADING
from hairlight.core.strands import concatenate

VIEW = looking((1, 1, 0.2), size=(160, 160), distance=0.6)


def drawn(snapshot, view=VIEW, detail=FULL, camera=None):
    ((_, frame),) = (camera or StrandCamera()).capture(snapshot, view, detail)
    return placed(frame.box, frame.pixels, view).astype(float)


@pytest.mark.parametrize("view", [VIEW, looking(half=0.03, size=(160, 160), distance=0.2)])
def test_skipping_hidden_strands_changes_next_to_nothing(view, monkeypatch):
    scenes.add_head()
    # Both ends of these are hidden, and their middles are not.
    chords = [strand([(x, 0, 0.1), (x + 0.01, 0.3, 0), (x, 0, -0.1)], 0.0003) for x in np.linspace(-0.02, 0.02, 12)]
    scenes.add_hair(concatenate([scenes.bob(5000), *chords]))
    quick = drawn(read(), view)
    monkeypatch.setattr(passes, "FIRST_ROUND", np.inf)
    assert np.abs(quick - drawn(read(), view)).mean() < 0.05


def test_a_draft_has_the_outline_and_the_shading_of_the_full_frame():
    head = scenes.add_head()
    head.modifiers.new("Smooth", "SUBSURF").levels = 3
    scenes.add_hair(scenes.bob(5000))
    snapshot, view = read(), looking((1, -1, 0.2), size=(160, 160), distance=0.6)
    full, draft = (drawn(snapshot, view, detail) for detail in (FULL, replace(DRAFT, most_points=12_000)))
    assert len(snapshot.solids[0].shape.coarse(0.015).triangles) < len(snapshot.solids[0].shape.triangles) / 10
    assert overlap(full[..., COVERAGE], draft[..., COVERAGE]) > 0.88
    both = np.minimum(full, draft)[..., COVERAGE] == 255
    assert draft[both, SHADING].mean() == pytest.approx(full[both, SHADING].mean(), rel=0.05)


def test_a_draft_that_skips_points_reaches_the_tips():
    lines = [
        strand(np.linspace((x, 0, 0.1), (x, 0, -0.1), count), 0.003) for x, count in ((-0.1, 2), (0, 9), (0.1, 44))
    ]
    scenes.add_hair(concatenate(lines))
    full, draft = (drawn(read(), looking(), detail)[..., COVERAGE] for detail in (FULL, DRAFT))
    assert np.array_equal(full.any(axis=1), draft.any(axis=1)) and overlap(full, draft) > 0.85


@pytest.mark.parametrize("view", [VIEW, looking(half=0.04, size=(96, 96))])
def test_a_full_frame_owes_nothing_to_the_drafts_before_it(view):
    scenes.add_head()
    scenes.add_hair()
    snapshot, camera = read(), StrandCamera()
    camera.capture(snapshot, view, DRAFT)
    ours, fresh = (each.capture(snapshot, view)[0][1] for each in (camera, StrandCamera()))
    assert np.array_equal(ours.pixels, fresh.pixels) and np.array_equal(ours.overview, fresh.overview)


def test_only_a_style_that_shows_in_the_strands_draws_them_again(monkeypatch):
    scenes.add_hair()
    snapshot, camera, draws, draw = read(), StrandCamera(), [], shaders.draw
    drawn(snapshot, camera=camera)
    monkeypatch.setattr(shaders, "draw", lambda *given, **named: (draws.append(1), draw(*given, **named)))
    changes = {"exposure": 1, "contrast": 2, "gloss": 2, "turn": 40, "tip": (1, 0, 0, 1), "light": "world"}
    needs_drawing = []
    for name, value in changes.items():
        snapshot = Snapshot([(part, replace(style, **{name: value})) for part, style in snapshot.hair])
        draws.clear()
        drawn(snapshot, detail=DRAFT, camera=camera)
        needs_drawing += [name] * bool(draws)
    assert needs_drawing == ["gloss", "turn", "tip", "light"]
