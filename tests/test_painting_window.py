"""Painting with the mouse in a real Blender window."""

import numpy as np
import pytest
import test_window
from PIL import ExifTags, Image

pytestmark = test_window.pytestmark[0]  # this Blender opens only the file that it saved
SKY = (60, 120, 220)


def test_paint_undo_save_and_reopen(addon_zip, program, tmp_path):
    upright, exif = np.full((420, 320, 3), (214, 170, 146), np.uint8), Image.Exif()
    upright[:60], exif[ExifTags.Base.Orientation] = SKY, 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "photo.jpg", exif=exif, quality=95)
    saved = (tmp_path / "photo.jpg").read_bytes()

    facts, _ = test_window.run_in_window("paint.py", tmp_path, addon_zip, program)

    seen = {path.stem: np.load(path)[..., :3].astype(int) for path in tmp_path.glob("*.npy")}
    assert np.abs(seen["plain"] - upright).mean() < 2
    assert facts["stored while pressed"] == "", "the hair showed before the gesture was over"
    assert seen["masked"][320:340, 90:240].mean() < 110 and np.array_equal(seen["masked"][:250], seen["plain"][:250])
    for name in ("drawn", "combed"):
        red, _, blue = seen[name][327:333, 105:155].mean((0, 1))
        assert red > blue + 50
    assert np.abs(seen["combed"] - seen["drawn"])[320:340, 215:235].mean() > 1
    assert np.array_equal(seen["escaped"], seen["combed"])
    assert [np.array_equal(seen[name], seen[name.split()[-1]]) for name in seen if " to " in name] == [True] * 6
    assert facts["picked"] == pytest.approx(np.divide(SKY, 255), abs=0.02)
    assert np.abs(seen["pasted"] - seen["combed"])[150:170, 140:160].mean() > 30
    assert np.array_equal(seen["reopened"], seen["pasted"])
    assert (tmp_path / "photo.jpg").read_bytes() == saved and not facts["dirty"]

    (left, top), (right, bottom) = facts["corners"]
    box = left, test_window.HEIGHT - top, right, test_window.HEIGHT - bottom
    on_screen = Image.open(tmp_path / "reopened.png").resize((16, 21), Image.Resampling.BOX, box)
    expected = Image.fromarray(seen["reopened"].astype(np.uint8)).resize((16, 21), Image.Resampling.BOX)
    errors = np.abs(np.asarray(on_screen, int) - np.asarray(expected))
    assert np.median(errors) <= 1 and np.percentile(errors, 98) < 12, "upright, and with no view transform"
