"""Final frames, from the command line and from the add-on, against what Cycles makes of the same scene."""

import json
import os
import struct
import tempfile
import time
import zlib
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import bpy
import numpy as np
import psutil
import pytest
import scenes
from conftest import ADDON
from PIL import Image

from hairlight.capture.final import bands, images
from hairlight.cli import main

SIDE = 96


@pytest.fixture
def stage(scene):
    """A head with a bob over a floor, in sunlight from above."""
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.render.dither_intensity = 0
    scenes.add_head().name = "Head"
    scenes.add_hair(scenes.bob(3000)).parent = bpy.data.objects["Head"]
    bpy.ops.mesh.primitive_plane_add(size=3, location=(0, 0, -0.2))
    bpy.ops.object.light_add(type="SUN")
    bpy.ops.object.camera_add(location=(0, -0.7, 0.1), rotation=(1.36, 0, 0))
    scene.camera = bpy.context.object
    return scene


@pytest.fixture
def render(tmp_path, capfd):
    """Runs the command on the open scene, which is opened again afterwards, and returns its JSON."""

    def run(output, *options):
        blend = tmp_path / "scène.blend"
        bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True)
        capfd.readouterr()
        code = main(["render", str(blend), "-o", str(tmp_path / output), "--json", *map(str, options)])
        out, error = capfd.readouterr()
        bpy.ops.wm.open_mainfile(filepath=str(blend))
        return json.loads(out) if code == 0 else error.splitlines()[-1]

    return run


@pytest.fixture
def still(render):
    def run(*options):
        return pixels(render("still.png", "--camera", "--size", SIDE, "--look", "copper", *options)["path"])

    return run


def pixels(path):
    return np.array(Image.open(path).convert("RGBA")).astype(int)


def by_cycles():
    bpy.ops.render.render()
    return (images.displayed(bpy.data.images["Render Result"], bpy.context.scene, "8") * 255).round()


def is_copper(picture):
    return picture[..., 0] > picture[..., 2] + 25


def slide(item, distance):
    for frame, x in ((0, -distance), (2, distance)):
        item.location.x = x
        item.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)


def read_exr(path):
    data = Path(path).read_bytes()
    at, header = 8, {}
    while data[at]:
        name, kind, _ = data[at : at + 99].split(b"\0", 2)
        at += len(name) + len(kind) + 6
        (size,) = struct.unpack_from("<i", data, at - 4)
        header[name], at = data[at : at + size], at + size
    width, height = np.frombuffer(header[b"dataWindow"], "<i4")[2:] + 1
    row, rest = [], header[b"channels"]
    while rest != b"\0":
        name, rest = rest.split(b"\0", 1)
        row, rest = [*row, (name.decode(), {1: "<f2", 2: "<f4"}[rest[0]], width)], rest[16:]
    raw = b""
    for offset in np.frombuffer(data, "<u8", -(-height // 16), at + 1).tolist():
        steps = np.frombuffer(zlib.decompress(data[offset + 8 :]), np.uint8) - np.uint8(128)
        raw += (steps.cumsum(dtype=np.uint8) + np.uint8(128)).reshape(2, -1).T.tobytes()
    return {name: np.frombuffer(raw, row)[name].astype(np.float32) for name, *_ in row}


def read_video(path):
    """Its number of frames, and the first."""
    movie = bpy.data.images.load(str(path))
    movie.colorspace_settings.is_data = True
    first = np.array(movie.pixels).reshape(movie.size[1], movie.size[0], 4)[::-1] * 255
    return movie.frame_duration, first


@pytest.mark.parametrize("kind", ["curves", "particles", "nodes"])
def test_the_hair_casts_its_shadow_and_blenders_own_does_not_show(stage, render, kind):
    head, hair = bpy.data.objects["Head"], bpy.data.objects["Hair"]
    head.scale = (0.5,) * 3 if kind == "nodes" else head.scale
    if kind == "curves":
        hair.scale = 1.5, 1.5, 1
    else:
        bpy.data.objects.remove(hair)
    if kind == "particles":
        scenes.add_particle_hair(head, 300).radius_scale = 0.004
    if kind == "nodes":
        if bpy.app.version < (4, 5):
            pytest.skip("curves on a mesh are read since Blender 4.5")
        tree, (ring, lines, join) = scenes.add_nodes(
            head, "GeometryNodeTransform", "GeometryNodeMeshToCurve", "GeometryNodeJoinGeometry"
        )
        ring.inputs["Scale"].default_value = 3.5, 3.5, 1
        radius = tree.nodes.new("GeometryNodeSetCurveRadius")
        radius.inputs["Radius"].default_value = 0.01
        tree.links.remove(lines.outputs[0].links[0])
        tree.links.new(lines.outputs[0], radius.inputs[0])
        for source in (radius, tree.nodes["Group Input"]):
            tree.links.new(source.outputs[0], join.inputs[0])
    layers = read_exr(render("a.exr", "--camera", "--size", SIDE)["path"])
    head = bpy.data.objects["Head"]
    bpy.data.batch_remove([item for item in bpy.data.objects if item.type == "CURVES"])
    head.modifiers.clear()
    bpy.ops.render.render()
    bald = images.linear(bpy.data.images["Render Result"], bpy.context.scene)[..., 1]
    floor, sky = np.s_[SIDE * 3 // 4 :], np.s_[: SIDE // 4]
    assert layers["Hair.Combined.A"].mean() > 0.05
    assert (layers["Scene.Combined.G"][floor] < 0.7 * bald[floor]).sum() > 100
    assert not layers["Scene.Combined.G"][sky][bald[sky] == 0].max() > 0.01


@pytest.mark.parametrize("blur", ["lens", "orthographic lens", "shutter"])
def test_the_hair_blurs_as_it_does_in_cycles(stage, still, blur):
    bpy.data.objects.remove(bpy.data.objects["Plane"])
    bpy.data.objects["Head"].hide_render, stage.render.film_transparent, stage.cycles.samples = True, True, 48
    bpy.data.objects.remove(bpy.data.objects["Hair"])
    few = scenes.bob(300)  # and thick, since each is drawn many times
    scenes.add_hair(replace(few, radii=few.radii * 10)).parent = bpy.data.objects["Head"]
    camera = stage.camera.data
    if blur == "orthographic lens":
        camera.type, camera.ortho_scale = "ORTHO", 0.5
    slide(bpy.data.objects["Head"], 0.1)
    sharp = still("--hair-only")[..., 3]
    scene = bpy.context.scene
    dof = scene.camera.data.dof
    dof.use_dof, dof.focus_distance, dof.aperture_fstop = blur != "shutter", 0.3, 1 if blur == "lens" else 20
    scene.render.use_motion_blur, scene.render.motion_blur_position = blur == "shutter", "START"
    scene.render.motion_blur_shutter = 0.3
    ours, expected = still("--hair-only")[..., 3], by_cycles()[..., 3]
    assert np.abs(ours - expected).mean() < 0.3 * np.abs(sharp - expected).mean()


def test_an_exr_shows_the_pngs_colors_through_the_view_transform(stage, render, still):
    stage.view_settings.look, stage.view_settings.exposure = "AgX - Medium High Contrast", 1
    bpy.ops.mesh.primitive_cube_add(size=0.06, location=(0.07, -0.25, 0))
    layers = read_exr(render("a.exr", "--camera", "--size", SIDE, "--look", "copper")["path"])
    whole, hair, behind = (
        np.dstack([layers[p + c] for c in "RGBA"]) for p in ("", "Hair.Combined.", "Scene.Combined.")
    )
    assert np.allclose(whole, hair + (1 - hair[..., 3:]) * behind, rtol=0.01, atol=0.002)
    assert not hair[hair[..., 3] == 0].any() and not hair[44:52, 64:74].any(), "premultiplied, and behind the cube"
    solid, depth = hair[..., 3] > 0.99, layers["Hair.Depth.Z"]
    assert solid.sum() > 150 and 0.6 < depth[solid].min() < depth[solid].max() < 0.86 and depth[0, 0] == 1e10
    with images.image_of(whole) as image:
        shown = images.displayed(image, bpy.context.scene, "16") * 255
    assert np.abs(shown - still())[solid | (hair[..., 3] == 0)].max(axis=1).mean() < 1
    assert np.abs(shown - still())[solid].mean() < 1.5


def test_a_picture_rendered_in_bands_is_the_whole_one(stage, monkeypatch):
    stage.cycles.use_denoising, stage.render.resolution_y = True, 151
    whole = by_cycles()
    monkeypatch.setattr(bands, "MOST_PIXELS", SIDE * 60)
    monkeypatch.setattr(bands, "MARGIN", 24)
    banded = bands.render_in_bands(stage, lambda result: images.displayed(result, stage, "8")) * 255
    assert 0 < np.abs(banded - whole).mean(axis=(1, 2)).max() < 1.5 and not stage.render.use_border


def test_a_rerun_skips_only_what_is_finished_and_unchanged(stage, render, tmp_path):
    stage.render.resolution_percentage, stage.cycles.samples = 50, 1
    slide(bpy.data.objects["Head"], 0.1)
    material = bpy.data.materials.new("Skin")
    material.use_nodes = True
    bpy.data.objects["Head"].data.materials.append(material)

    def rendered(frames="1-2", *options):
        return render("out/f_##.png", "--frames", frames, *options)["rendered"]

    assert rendered() == [1, 2]
    first, second = (pixels(tmp_path / f"out/f_0{frame}.png") for frame in (1, 2))
    assert first.shape == (SIDE // 2, SIDE // 2, 4)
    assert np.nonzero(is_copper(second))[1].mean() > np.nonzero(is_copper(first))[1].mean() + 5
    bpy.context.scene.frame_set(7)
    bpy.data.objects["Hair"].select_set(True)
    assert rendered("0-2") == [0]
    (tmp_path / "out/f_01.png").write_bytes((tmp_path / "out/f_01.png").read_bytes()[:-20])
    assert rendered() == [1] and np.array_equal(pixels(tmp_path / "out/f_01.png"), first)
    bpy.data.lights["Sun"].keyframe_insert("energy", frame=1)
    bpy.data.lights["Sun"].energy = 5
    bpy.data.lights["Sun"].keyframe_insert("energy", frame=2)
    assert rendered() == [2]
    bpy.data.materials["Skin"].node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.1
    assert rendered("1") == [1]
    bpy.data.objects["Plane"].data.vertices[0].co.z = 0.01
    assert rendered("1") == [1] and rendered("1", "--look", "rose") == [1]
    assert rendered("1", "--look", "rose") == [] and rendered("1", "--look", "rose", "--redo") == [1]


def test_a_turntable_keeps_its_framing_and_makes_a_video(scene, render, tmp_path):
    scenes.add_hair().scale = 2, 1, 1
    options = "--turntable", 4, "--size", 64, "--look", "copper"
    masks = [is_copper(pixels(path)) for path in render("turn", *options)["files"]]
    boxes = np.array([Image.fromarray(mask).getbbox() for mask in masks])
    assert boxes.min() > 0 and boxes.max() < 64
    assert boxes[0, 2] - boxes[0, 0] > 2 * (boxes[1, 2] - boxes[1, 0]), "the side is not framed anew"
    assert np.abs(boxes[0, ::2] - (64 - boxes[2, 2::-2])).max() <= 3
    assert render("turn.mp4", *options)["rendered"] == [1, 2, 3, 4]
    assert render("turn.mp4", *options)["rendered"] == [] and not (tmp_path / "turn.mp4.frames").exists()
    assert (tmp_path / "turn.mp4").read_bytes()[4:8] == b"ftyp", "the container is the one asked for"
    count, first = read_video(tmp_path / "turn.mp4")
    assert count == 4 and np.abs(first - pixels(tmp_path / "turn/0001.png")).mean() < 2.5


def test_mistakes_are_refused_before_the_first_frame(stage, render, tmp_path):
    Image.new("RGB", (4, 4), "teal").save(tmp_path / "plate0002.png")
    texture = bpy.data.textures.new("Plate", "IMAGE")
    texture.image, texture.use_fake_user = bpy.data.images.load(str(tmp_path / "plate0002.png")), True
    assert render("plate.png", "--frames", "1-2").endswith("plate0002.png: it is an input of this job.")
    assert render("a.mp4", "--frames", "1-2", "--size", 33).endswith("even width and height, not 33x33.")
    assert render("a.mp4").endswith("a video needs a range of frames or a turntable.")
    assert render("a.mp4", "--turntable", 2, "--transparent").endswith("H.264 has no transparency.")
    assert {path.name for path in tmp_path.iterdir() if ".blend" not in path.name} == {"plate0002.png"}


def state():
    scene = bpy.context.scene
    owners = scene, scene.render, scene.render.image_settings, *scene.objects
    plain = [[getattr(o, p.identifier) for p in o.bl_rna.properties if p.type in {"BOOLEAN", "ENUM"}] for o in owners]
    return repr(plain), scene.frame_current, bpy.data.filepath, sorted(block.name for block in bpy.data.user_map())


def test_the_operator_follows_the_scene_waits_for_its_photo_and_changes_nothing(addon, stage, tmp_path):
    swatch = Image.open(BytesIO(addon.core.look.load_look("copper").swatch))
    swatch.save(tmp_path / "photo.png")
    stage.frame_start, stage.frame_end, stage.frame_step, stage.cycles.samples = 2, 6, 3, 1
    stage.render.filepath, stage.render.resolution_percentage = "//out 髪/f", 50
    stage.render.image_settings.file_format = "JPEG"
    bpy.ops.hairlight.use_built_in_look(name="indigo")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.hairlight.open_photo(filepath=str(tmp_path / "photo.png"))
    before = state()
    assert bpy.ops.hairlight.render(animation=True) == {"FINISHED"} and state() == before
    files = sorted((tmp_path / "out 髪").glob("f*"))
    assert [path.name for path in files] == ["f0002.jpg", "f0005.jpg"] and Image.open(files[0]).format == "JPEG"
    assert pixels(files[0]).shape == (SIDE // 2, SIDE // 2, 4) and is_copper(pixels(files[0])).sum() > 50

    written = files[0].stat().st_mtime_ns
    files[1].write_bytes(b"another render")
    stage.render.use_overwrite = False
    stage.frame_set(4)
    before = state()
    with pytest.raises(RuntimeError, match=r"f0005\.jpg: it is of another scene or look, and Overwrite is off"):
        bpy.ops.hairlight.render(animation=True)
    assert state() == before and files[0].stat().st_mtime_ns == written and files[1].read_bytes() == b"another render"


def test_stopping_a_render_leaves_whole_frames_and_no_process(addon, stage, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    stage.render.filepath, stage.render.resolution_percentage = str(tmp_path / "out") + os.sep, 50
    others, deadline = set(psutil.Process().children(recursive=True)), time.monotonic() + 120
    running = addon.finals._Render(stage, True, False)
    while running.step().share == 0:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    started = set(psutil.Process().children(recursive=True)) - others
    bpy.ops.preferences.addon_disable(module=ADDON)
    assert len(started) == 2 and not psutil.wait_procs(started, 20)[1]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert all(pixels(path).any() for path in (tmp_path / "out").glob("*.png")) and (tmp_path / "out/0001.png").exists()
