"""Colors from melanin, as numbers and as Cycles renders them."""

import json
from dataclasses import asdict, replace

import bpy
import numpy as np
import pytest

from hairlight.capture.hair_shading import add_hair, hair_material, set_hair_color
from hairlight.capture.meshes import enable_nodes
from hairlight.core.errors import HairlightError
from hairlight.core.pigment import COLORS, HairColor, graying, hair_colors
from hairlight_dataset.beard.growing import grow_beard
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.head.heads import STANDARD_MAN, make_head

SHEEN = 0.06


@pytest.fixture(scope="module")
def beard():
    return grow_beard(make_head(STANDARD_MAN), BEARDS["garibaldi"], 0)


def test_any_number_of_colors_starts_with_the_named_ones():
    colors = hair_colors(64)
    assert colors[:8] == COLORS
    assert all(hair_colors(count) == colors[:count] for count in range(1, 65))
    assert len({color.name for color in colors}) == len({tuple(color.mixed_albedo) for color in colors}) == 64
    assert all(HairColor(**json.loads(json.dumps(asdict(color)))) == color for color in colors)


def test_what_is_out_of_range_is_refused():
    for count in (0, 65):
        with pytest.raises(HairlightError, match="from 1 to 64"):
            hair_colors(count)
    with pytest.raises(HairlightError, match="melanin"):
        HairColor("too dark", 1.5, 0)


def test_the_gray_share_is_exact_and_the_chin_turns_first(beard):
    is_white = graying(beard) < 0.3
    assert is_white.mean() == pytest.approx(0.3, abs=0.001)
    x, _, z = beard.points[beard.starts].T
    assert is_white[(np.abs(x) < 0.03) & (z < -0.1)].mean() > 2 * is_white[np.abs(x) > 0.05].mean()


def test_cycles_shows_each_colors_albedo(beard, scene, tmp_path):
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.render.resolution_x = scene.render.resolution_y = 16
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(tmp_path / "hair.exr")
    scene.cycles.max_bounces = scene.cycles.glossy_bounces = 8
    scene.world = bpy.data.worlds.new("White")
    enable_nodes(scene.world).nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 0.05
    scene.camera.location, scene.camera.rotation_euler = (0, -1, -0.125), (np.pi / 2, 0, 0)
    material = hair_material("Beard", COLORS[-1])
    add_hair("Beard", beard, material, scene.collection)
    on_chin = np.abs(beard.points[beard.starts, 0]) < 0.025
    for color in COLORS:
        set_hair_color(material, color)
        bpy.ops.render.render(write_still=True)
        shown = np.array(bpy.data.images.load(scene.render.filepath).pixels).reshape(-1, 4)[:, :3].mean(axis=0)
        # The chin, which is what the camera sees, is grayer than the whole.
        seen = replace(color, gray=float(np.mean(graying(beard)[on_chin] < color.gray)))
        assert shown == pytest.approx(seen.mixed_albedo + SHEEN, rel=0.25), color.name
