"""The Image Editor's photo tools in a real Blender window."""

import shutil

import test_window

pytestmark = test_window.pytestmark[0]  # this Blender opens no file


def test_recolor_undo_and_groom_from_a_photo(addon_zip, program, photo, tmp_path):
    shutil.copy(photo, tmp_path / "photo.png")

    facts, shots = test_window.run_in_window("photos.py", tmp_path, addon_zip, program)

    assert facts["waiting"] == [1, 1, 1], "Blender goes on while the backend works"
    assert facts["shown"] == "photo recolored" and facts["undone"] == ["photo.png"]
    assert (shots["recolored"][..., 2] > shots["recolored"][..., 0] + 90).sum() > 10_000
    assert test_window.is_copper(shots["groom"]).sum() > 3000
