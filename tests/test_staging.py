"""Cameras, lights and backgrounds."""

import json
from dataclasses import asdict, replace

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from PIL import Image

from hairlight.capture.lamps import SkyReader
from hairlight.core.errors import HairlightError
from hairlight.stills.opening import clear_scene
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.head.landmarks import CHIN, landmarks
from hairlight_dataset.scene.stage import set_stage
from hairlight_dataset.scene.staging import SETTINGS, draw_staging

STAGINGS = [draw_staging(np.random.default_rng(seed)) for seed in range(80)]
BY_BACKGROUND = {staging.background: staging for staging in STAGINGS}
BY_SETUP = {staging.setup: staging for staging in STAGINGS}


def render_ball(staging, yaw, folder):
    """A ball as pale as the palest skin, in place of the head: its pixels and the background's, from 0 to 1."""
    clear_scene()
    scene = bpy.context.scene
    set_stage(scene, staging, yaw)
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.11, location=staging.target)
    bpy.context.object.data.materials.append(material := bpy.data.materials.new("Pale"))
    material.use_nodes = True
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (0.6, 0.6, 0.6, 1)
    shader.inputs["Specular IOR Level"].default_value = 0
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 48, False
    scene.render.resolution_x = scene.render.resolution_y = 32
    scene.render.filepath = str(folder / "ball.png")
    bpy.ops.render.render(write_still=True)
    pixels = np.asarray(Image.open(folder / "ball.png").convert("L")) / 255
    radii = np.hypot(*np.mgrid[:32, :32] - 15.5)
    return pixels[radii < 6], pixels[radii > 13]


def save_hdri(path, brightness):
    """Dim all around, with a window."""
    pixels = np.ones((32, 64, 4), np.float32)
    pixels[..., :3] = brightness
    pixels[18:26, 8:16, :3] *= 40
    image = bpy.data.images.new("Room", 64, 32, float_buffer=True)
    image.pixels.foreach_set(pixels.ravel())
    image.file_format = "HDR" if path.suffix == ".hdr" else "OPEN_EXR"
    image.save(filepath=str(path))
    return path


def test_stagings_are_repeatable_varied_and_plain_data():
    assert draw_staging(np.random.default_rng(0)) == STAGINGS[0]
    assert len(set(STAGINGS)) == len(STAGINGS)
    assert set(BY_SETUP) == set(SETTINGS)
    assert len(BY_BACKGROUND) >= 8
    assert {np.sign(staging.lights[0].yaw) for staging in STAGINGS} == {-1, 1}
    json.dumps([asdict(staging) for staging in STAGINGS], allow_nan=False)


@pytest.mark.parametrize("number", range(8))
def test_the_head_and_a_long_beard_fill_the_frame_from_every_side(number):
    person = draw_identity(0, number)
    head = make_head(person.shape, subdivisions=0)
    tip = landmarks(head)[CHIN] - [0, 0, 0.12]
    wanted = [tip, *head.vertices[head.vertices[:, 2] > -0.1][::7]]
    hem = head.vertices[head.vertices[:, 2] < head.bottom + 1e-4] * [1, 1, 0] + [0, 0, person.clothes[0].hem]
    for yaw in (-90, -45, 0, 30, 90):
        clear_scene()
        scene = bpy.context.scene
        scene.render.resolution_x = scene.render.resolution_y
        set_stage(scene, STAGINGS[number], yaw)
        seen, cut = (
            np.array([world_to_camera_view(scene, scene.camera, Vector(point))[:2] for point in points])
            for points in (wanted, hem)
        )
        assert 0 < seen.min() < seen.max() < 1
        assert np.ptp(seen[:, 1]) > 0.72
        assert cut[:, 1].max() < 0
    assert scene.camera.location.x > 0.3  # the head's left


@pytest.mark.parametrize("setup", SETTINGS)
def test_each_light_is_neither_murky_nor_blown_out(setup, tmp_path):
    ball, _ = render_ball(BY_SETUP[setup], 40, tmp_path)
    assert 0.75 < ball.max() < 1
    assert ball.mean() > 0.55


@pytest.mark.parametrize("background", BY_BACKGROUND)
def test_a_background_is_not_flat_and_the_renderer_reads_the_light_behind_it(background, tmp_path):
    staging = BY_BACKGROUND[background]
    _, behind = render_ball(staging, 0, tmp_path)
    assert np.ptp(behind) > 0.02
    read = np.mean(SkyReader().read(bpy.context.scene.world), axis=0)
    assert read == pytest.approx(np.multiply(staging.ambient, 2**staging.exposure), rel=0.6)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_any_hdri_lights_the_scene_alone_and_as_brightly(scene, tmp_path, rotation):
    paths = [save_hdri(tmp_path / name, brightness) for name, brightness in (("dim é.hdr", 0.01), ("bright.exr", 300))]
    stagings = [replace(draw_staging(np.random.default_rng(1), [path]), rotation=rotation) for path in paths]
    (dim, _), (bright, _) = (
        render_ball(staging, yaw, tmp_path) for staging, yaw in zip(stagings, (0, 70), strict=True)
    )
    assert not bpy.data.lights
    assert 0.7 < dim.max() < 1
    assert dim == pytest.approx(bright, abs=0.08)


def test_an_unusable_hdri_is_named(scene, tmp_path):
    (tmp_path / "text.hdr").write_text("Not a picture")
    save_hdri(tmp_path / "black.exr", 0)
    for name in ("text.hdr", "black.exr", "missing.hdr"):
        with pytest.raises(HairlightError, match=name):
            set_stage(scene, draw_staging(np.random.default_rng(0), [tmp_path / name]), 0)
