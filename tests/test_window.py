"""The zip in a real Blender window. `./run test` installs that Blender where it can: as root on Debian."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from itertools import product
from pathlib import Path

import bpy
import numpy as np
import psutil
import pytest
import scenes
from PIL import Image

TESTS = Path(__file__).parent
ROOT = Path(os.environ.get("HAIRLIGHT_BLENDER_ROOT", "/var/tmp/hairlight-blender"))
WIDTH, HEIGHT = 1400, 900

pytestmark = [
    pytest.mark.skipif(not (ROOT / ".ready").exists() and not os.environ.get("CI"), reason="no windowed Blender"),
    pytest.mark.skipif(bpy.app.version >= (5, 0), reason="the window's Blender 4.3 cannot open this bpy's files"),
]


def run_in_window(script, work, addon_zip, program):
    """Returns what the script found, and its screenshots by name: of the viewport, if it says where that is."""
    arguments = ["--python", TESTS / "window" / script, "--", work, shutil.copy(addon_zip, work), program]
    launcher = TESTS.parent / "tools" / "blender_window.sh"
    with (work / "log").open("w") as log:
        subprocess.run(
            [launcher, work, *arguments], stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=600, check=True
        )
    facts = json.loads((work / "facts.json").read_text())
    assert "error" not in facts, facts["error"]
    assert "Traceback" not in (work / "log").read_text()
    shots = {}
    for dump in work.glob("*.xwd"):
        screen = np.fromfile(dump, np.uint8)[-WIDTH * HEIGHT * 4 :].reshape(HEIGHT, WIDTH, 4)[..., [2, 1, 0]]
        Image.fromarray(screen).save(dump.with_suffix(".png"))
        shots[dump.stem] = screen.astype(int)
        if "viewport" in facts:  # clear of the toolbar and the headers, which change with the mode
            x, y, width, height = facts["viewport"]
            shots[dump.stem] = region_of(shots[dump.stem], x + 70, y + 60, width - 70, height - 140)
    return facts, shots


def region_of(screen, x, y, width, height):
    return screen[HEIGHT - y - height : HEIGHT - y, x : x + width]


def is_copper(pixels):
    return pixels[..., 0] > pixels[..., 2] + 30


def save_scene(work):
    head, hair = scenes.add_head(), scenes.add_hair(scenes.bob(4000))
    hair.data.surface, bpy.context.view_layer.objects.active = head, hair
    view = next(area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D").spaces[0].region_3d
    view.view_location, view.view_distance, view.view_rotation = (-0.05, 0, -0.02), 0.7, (0, 0, 0.7071, 0.7071)
    bpy.ops.wm.save_as_mainfile(filepath=str(work / "scene.blend"), copy=True)


def test_install_preview_and_comb(scene, addon_zip, program, photo, tmp_path):
    save_scene(tmp_path)
    shutil.copy(photo, tmp_path / "photo.png")

    facts, shots = run_in_window("comb.py", tmp_path, addon_zip, program)

    assert not is_copper(shots["off"]).any() and is_copper(shots["on"]).sum() > 20_000
    sent = np.fromfile(tmp_path / "sent.rgba", np.uint8).reshape(-1, 4).astype(int)
    on_screen = set(map(tuple, shots["on"].reshape(-1, 3).tolist()))
    # Near black, Blender's 8-bit overlay buffer has only the levels 0, 6 and 9.
    solid = sent[(sent[:, 3] == 255) & (sent[:, :3].min(axis=1) > 10), :3].tolist()
    steps = list(product((-1, 0, 1), repeat=3))  # the driver's sRGB conversion rounds
    is_shown = [any(tuple(np.add(color, step)) in on_screen for step in steps) for color in solid[::20]]
    assert len(is_shown) > 1000 and np.mean(is_shown) > 0.99, "no view transform changes the colors"
    assert facts["idle frames"] == 0
    assert (np.abs(shots["combed"] - shots["on"]).max(axis=2) > 40).sum() > 2000
    assert np.array_equal(np.fromfile(tmp_path / "undone.rgba", np.uint8), sent.ravel())
    with suppress(psutil.NoSuchProcess):
        psutil.Process(facts["backend"]).wait(10)


def test_paint_a_region_wipe_and_relight(scene, addon_zip, program, tmp_path):
    save_scene(tmp_path)
    flag = np.zeros((300, 300, 3), np.uint8)
    flag[:, :150], flag[:, 150:] = (190, 90, 40), (40, 170, 60)
    Image.fromarray(flag).save(tmp_path / "photo.png")

    facts, shots = run_in_window("compare.py", tmp_path, addon_zip, program)

    assert (np.abs(shots["painting"] - (190, 90, 40)).max(axis=2) <= 2).sum() > 8000, "the stroke, in true colors"
    assert is_copper(shots["live"]).sum() > 20_000
    left, right = np.s_[:, : facts["line"] - 74], np.s_[:, facts["line"] - 66 :]
    held = shots["held"]
    assert (held[left][..., 2] > held[left][..., 0] + 25).sum() > 5000 and not is_copper(held[left]).any()
    assert (held[:, facts["line"] - 70] == 255).all()
    assert np.array_equal(held[right], shots["live"][right])
    for side, expected in ((left, shots["off"]), (right, shots["live"])):
        assert (np.abs(shots["blender"][side] - expected[side]).max(axis=2) > 30).sum() < 500
    assert facts["relit"] == ["photo relit", 300, 300] and facts["backdrop rests"]


def test_layouts_and_view_transforms(scene, addon_zip, program, tmp_path):
    save_scene(tmp_path)

    facts, shots = run_in_window("arrange.py", tmp_path, addon_zip, program)

    def is_blue(pixels):
        return pixels[..., 2] > pixels[..., :2].max(axis=2) + 60

    def is_ours(pixels):
        return pixels[..., 0] > pixels[..., 1:].max(axis=2) + 4

    standard = region_of(shots["Standard"], *facts["Standard"][0])
    head = standard[..., 1] > standard[..., 0] + 100
    for transform in ("AgX", "Filmic"):
        change = np.abs(region_of(shots[transform], *facts[transform][0]) - standard).max(axis=2)
        assert np.median(change[head]) > 10 and (change[is_copper(standard)] <= 1).mean() > 0.8, transform

    areas = {}
    for name, count in (("quad", 4), ("two, one local", 2), ("resized, high DPI", 2)):
        assert len(facts[name]) == count
        for region in facts[name]:
            ours, own = region_of(shots[name], *region), is_blue(region_of(shots[f"{name} own"], *region))
            assert (is_ours(ours) & own).sum() > 0.85 * (is_ours(ours) | own).sum() > 1000, name
            assert not is_blue(ours).any(), "Blender's own hair is hidden"
            areas.setdefault(name, []).append(is_ours(ours).sum())
    assert max(areas["two, one local"]) > 1.2 * min(areas["two, one local"]), "no head hides the hair in local view"
    assert facts["pixel size"] == 2 and facts["resized, high DPI"] != facts["two, one local"]
    assert not any(facts["kept"]), "a closed viewport's preview is freed"
