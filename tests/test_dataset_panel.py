"""The Dataset panel's buttons, on the installed add-on and the real command. Tests stand in for the timer."""

import json
import subprocess
import time

import bpy
import pytest
from dataset_jobs import FAKE_ENGINE, SMALL, rows, until


@pytest.fixture
def work(addon, scene):
    for name, value in SMALL.items():
        setattr(scene.hairlight_dataset, name, value)
    return addon.datasets.work


@pytest.fixture
def fake_backend(addon, program, tmp_path):
    """The add-on hides PYTHONPATH from the backend, so a script sets it. Stubble hangs until `go` exists."""
    script = tmp_path / "hairlight"
    faults = f"""[ -e '{tmp_path}/go' ] || export FAKE_FAULTS='{{"stubble": "hang"}}'"""
    script.write_text(f"#!/bin/sh\n{faults}\nPYTHONPATH='{FAKE_ENGINE}' exec '{program}' \"$@\"\n")
    script.chmod(0o755)
    bpy.context.preferences.addons[addon.__name__].preferences.executable = str(script)


def settle(work):
    while work.advance():
        time.sleep(0.01)


def test_start_cancel_and_resume_leave_the_file_alone(work, fake_backend, scene, tmp_path):
    settings, folder = scene.hairlight_dataset, tmp_path / "ひげ set"
    with pytest.raises(RuntimeError, match="Choose a folder"):
        bpy.ops.hairlight.start_dataset()
    settings.folder = "//ひげ set"
    with pytest.raises(RuntimeError, match="save the file first"):
        bpy.ops.hairlight.start_dataset()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mine.blend"))
    saved, blocks = (tmp_path / "mine.blend").read_bytes(), set(bpy.data.user_map())

    bpy.ops.hairlight.estimate_dataset()
    bpy.ops.hairlight.start_dataset()
    until(lambda: work.advance() and work.progress and len(list(folder.glob("records/*"))) == 4)
    assert work.progress["samples"] == 8 and not bpy.ops.hairlight.start_dataset.poll()
    bpy.ops.hairlight.cancel_dataset()
    settle(work)
    assert work.news.text.startswith("Cancelled") and work.estimate["done"] == len(rows(folder)) == 4
    assert set(bpy.data.user_map()) == blocks and (tmp_path / "mine.blend").read_bytes() == saved

    (tmp_path / "go").touch()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "mine.blend"))
    bpy.ops.hairlight.start_dataset(wait=True)
    assert len(rows(folder)) == 8 and work.news.text == "The dataset is complete, with 8 samples."

    bpy.context.scene.hairlight_dataset.seed = 3
    bpy.ops.hairlight.estimate_dataset()
    settle(work)
    assert work.estimate.is_error and "seed 0 there, 3 here" in work.estimate.text


def test_the_panels_defaults_are_the_commands(addon, program):
    bpy.ops.hairlight.estimate_dataset()
    settle(addon.datasets.work)
    typed = json.loads(subprocess.check_output([program, "dataset", "--dry-run", "--json"]))
    assert addon.datasets.work.estimate | {"free_bytes": 0} == typed | {"free_bytes": 0}


def test_a_preview_replaces_the_last_and_leaves_nothing_behind(work, scene):
    blocks, settings = set(bpy.data.user_map()), scene.hairlight_dataset
    settings.sample = 8
    bpy.ops.hairlight.preview_sample()
    settle(work)
    assert work.preview_error == "The plan has no sample 8: its samples are 0 to 7."

    for settings.sample in (1, 4):
        bpy.ops.hairlight.preview_sample()
        settle(work)
        (shown,) = (other for other in bpy.data.scenes if other != scene)
        assert shown.name == f"Hairlight Sample {settings.sample}" and shown.camera and not work.preview_error
        assert bpy.context.window_manager.windows[0].scene == shown
    assert set(bpy.data.objects) == set(shown.objects) and not bpy.data.libraries
    beard = next(each for each in shown.objects if each.name.startswith("Beard"))
    assert len(beard.data.curves) > 1000

    scene.collection.objects.link(beard)
    bpy.ops.hairlight.remove_sample()
    assert list(bpy.data.scenes) == [scene]
    assert set(bpy.data.user_map()) - blocks == {beard, beard.data, *beard.data.materials}, "only what was put to use"
