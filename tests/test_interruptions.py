"""What an artist may do while the add-on waits for its backend."""

import os
import signal
import tempfile
from contextlib import contextmanager
from pathlib import Path

import bpy
import bpy.utils.previews
import numpy as np
import psutil
import pytest
import scenes
from conftest import ADDON
from test_addon import BALD, artist, drawn_by_blender  # noqa: F401
from views import looking

# ruff: noqa: F811

PHOTO = Path(__file__).parent / "data" / "hairstyles" / "straight.jpg"


@contextmanager
def unanswered(artist):
    """The backend answers nothing that is asked in here until the end."""
    backend = artist.session.backend.process.pid
    os.kill(backend, signal.SIGSTOP)
    try:
        yield
        artist.step()
        assert artist.session.backend.is_busy
    finally:
        os.kill(backend, signal.SIGCONT)


def test_a_bug_in_the_timer_is_reported_once_and_the_timer_goes_on(addon, monkeypatch, capsys):
    live = addon.live
    assert bpy.app.timers.is_registered(live._timer)
    with monkeypatch.context() as patch:
        patch.setattr(live.session, "tick", lambda: 1 / 0)
        assert all(live._timer() > 0 for _ in range(3))
    assert capsys.readouterr().err.count("Traceback") == 1
    assert live._timer() > 0 and "ZeroDivisionError" in live.session.problem(None)


def look():
    return bpy.context.scene.hairlight.look


def test_undo_redo_deleting_and_loading_while_a_request_is_out(artist, tmp_path):
    artist.view = looking(size=(128, 128))
    bpy.ops.hairlight.use_built_in_look(name="indigo")
    first, indigo = artist.picture(), look().data
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "first.blend"), copy=True)
    bpy.ops.ed.undo_push()

    with unanswered(artist):
        hair = bpy.data.objects["Hair"].data
        hair.attributes["position"].data.foreach_set("vector", scenes.bob().points.ravel() * 1.2)
        hair.update_tag()
        bpy.ops.ed.undo_push()
        artist.step()
        bpy.ops.ed.undo()
    assert np.array_equal(artist.picture(), first)
    with unanswered(artist):
        bpy.context.scene.hairlight.exposure = 1
        artist.step()
        bpy.ops.ed.redo()
    assert artist.picture()[..., 3].sum() > 1.2 * first[..., 3].sum() and bpy.context.scene.hairlight.exposure == 0
    assert drawn_by_blender() == BALD
    bpy.ops.ed.undo()
    artist.picture()

    with unanswered(artist):
        bpy.ops.hairlight.open_photo(filepath=str(PHOTO))
        bpy.ops.ed.undo_push()
        artist.step()
        bpy.ops.ed.undo()
    assert np.array_equal(artist.picture(), first) and look().data == indigo
    bpy.ops.ed.redo()
    artist.until(lambda: look().encoded_photo)
    assert look().data != indigo
    artist.picture()

    with unanswered(artist):
        artist.view = looking((1, 0, 0), size=(128, 128))
        artist.step()
        bpy.data.objects.remove(bpy.data.objects["Hair"])
    assert artist.picture() is None and artist.session.scene_error

    with unanswered(artist):
        scenes.add_hair(location=(0, 0, 0.1))
        look().photo = bpy.data.images.load(str(PHOTO))
        artist.step()
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "first.blend"))
        artist.view = looking(size=(128, 128))
    assert np.array_equal(artist.picture(), first) and look().data == indigo
    assert not artist.session.problem(artist.viewport) and drawn_by_blender() == BALD


def test_a_reference_that_has_moved_on_disk(artist, tmp_path):
    artist.view, path = looking(size=(128, 128)), tmp_path / "portrait.jpg"
    path.write_bytes(PHOTO.read_bytes())
    artist.pick(path)
    expected, seen, unseen = artist.color(), bpy.data.images.load(str(path)), bpy.data.images.load(str(path))
    assert seen.size[0], "Blender has shown it, so it holds the pixels"
    path.rename(tmp_path / "elsewhere.jpg")

    look().photo = unseen
    assert np.array_equal(artist.color(), expected)
    assert artist.session.problem(artist.viewport).startswith(f"Cannot read {path}")

    bpy.ops.hairlight.use_built_in_look(name="indigo")
    look().photo = seen
    artist.until(lambda: not artist.session.references.pending())
    assert np.allclose(artist.color(), expected, atol=2) and not artist.session.problem(artist.viewport)


@pytest.fixture
def leftovers(monkeypatch, tmp_path):
    """Lists all that an add-on can leave behind."""
    timers, drawing, register = set(), set(), bpy.app.timers.register
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(bpy.app.timers, "register", lambda work, **named: (timers.add(work), register(work, **named)))
    for space in (bpy.types.SpaceView3D, bpy.types.SpaceImageEditor):

        def add(*arguments, add=space.draw_handler_add):
            drawing.add(handler := add(*arguments))
            return handler

        def remove(handler, region, remove=space.draw_handler_remove):
            drawing.discard(handler)
            remove(handler, region)

        monkeypatch.setattr(space, "draw_handler_add", add)
        monkeypatch.setattr(space, "draw_handler_remove", remove)

    def listed():
        kinds, process = [getattr(bpy.types, name) for name in dir(bpy.types)], psutil.Process()
        return {
            "timers": set(filter(bpy.app.timers.is_registered, timers)),
            "draw handlers": set(drawing),
            "handlers": [list(handlers) for handlers in bpy.app.handlers if isinstance(handlers, list)],
            "classes": dir(bpy.types),
            "menu entries": sum(len(getattr(getattr(kind, "draw", None), "_draw_funcs", ())) for kind in kinds),
            "properties": [len(kind.bl_rna.properties) for kind in kinds if hasattr(kind, "bl_rna")],
            "tools": len(bpy.types.IMAGE_PT_tools_active._tools["VIEW"]),
            "previews": len(bpy.utils.previews._uuid_open),
            "processes": {child.pid for child in process.children(recursive=True)},
            "open files": process.num_fds(),
            "temporary files": list(tmp_path.iterdir()),
        }

    return listed


def test_enabling_and_disabling_fifty_times_leaks_nothing(addon, program, leftovers, monkeypatch):
    monkeypatch.setattr(addon.live, "DYING_SECONDS", 120)
    scenes.add_hair()
    bpy.ops.preferences.addon_disable(module=ADDON)
    before = leftovers()
    for turn in range(50):
        bpy.ops.preferences.addon_enable(module=ADDON)
        bpy.context.preferences.addons[ADDON].preferences.executable = str(program)
        bpy.context.scene.hairlight.preview = True
        addon.live.tick()
        if not turn:
            running = leftovers()
            assert [name for name in before if running[name] == before[name]] == []
        bpy.ops.preferences.addon_disable(module=ADDON)
    assert leftovers() == before
