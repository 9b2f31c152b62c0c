"""The Dataset panel in a real Blender window, where its timer runs and it is drawn."""

import bpy
import test_window
from dataset_jobs import rows

pytestmark = test_window.pytestmark


def test_estimate_preview_start_and_cancel(scene, addon_zip, program, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"), copy=True)

    facts, _ = test_window.run_in_window("dataset.py", tmp_path, addon_zip, program)

    assert facts["samples"] == 30_400 and facts["previewed"] == ["Hairlight Sample 9", "CAMERA", ""]
    assert facts["done"] == len(rows(tmp_path / "beards")) > 2
    assert facts["left"] == [["Scene"], "PERSP"]
