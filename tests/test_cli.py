import json
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest
import scenes
from PIL import Image

from hairlight.cli import main
from hairlight.core import __version__
from hairlight.core.look import built_in_looks, load_look
from hairlight.stills.shot import stored_settings

ROOT = Path(__file__).parent.parent


def write_hair(path, strands):
    header = np.array([len(strands), len(strands.points)], "<u4")
    path.write_bytes(header.tobytes() + strands.counts.astype("<u2").tobytes() + strands.points.tobytes())
    return path


@pytest.fixture
def groom(tmp_path):
    return write_hair(tmp_path / "coiffure 髪.hair", scenes.bob())


def render(groom, *options):
    output = groom.with_name("out.png")
    assert main(["render", str(groom), "-o", str(output), "--size", "160x160", *map(str, options)]) == 0
    return np.array(Image.open(output)).astype(int)


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path


def test_the_demo_has_every_look_and_a_groom_to_open(demo):
    assert {path.stem for path in demo.iterdir()} == {*built_in_looks(), "contact-sheet", "demo"}
    black, platinum = (np.array(Image.open(demo / f"{name}.png")).astype(int) for name in ("black", "platinum"))
    assert 0.1 < ((platinum - black).min(axis=2) > 60).mean() < 0.5
    bpy.ops.wm.open_mainfile(filepath=str(demo / "demo.blend"))
    assert len(bpy.data.objects["Hair"].data.curves) >= 30_000


@pytest.mark.parametrize("size", [(1920, 1080), (333, 517)])
def test_the_hair_is_framed_at_exactly_the_size_asked_for(groom, size):
    alpha = render(groom, "--transparent", "--size", "{}x{}".format(*size))[..., 3]
    assert alpha.shape == size[::-1]
    left, top, right, bottom = Image.fromarray(alpha > 32).getbbox()
    assert min(left, top) > 0 and right < size[0] and bottom < size[1]
    assert max((right - left) / size[0], (bottom - top) / size[1]) > 0.8


def test_a_reference_and_its_saved_look_give_one_picture(program, groom, photo, tmp_path):
    result = subprocess.run(
        [program, "look", photo, "-o", tmp_path / "look.json", "--json"], capture_output=True, check=True
    )
    assert json.loads(result.stdout)["name"] == "copper" and not result.stderr
    assert np.array_equal(render(groom, "--look", tmp_path / "look.json"), render(groom, "--reference", photo))


def test_json_output_is_not_mixed_with_blenders(program, groom, tmp_path):
    result = subprocess.run(
        [program, "render", groom, "-o", tmp_path / "a.jpg", "--json"], capture_output=True, check=True
    )
    assert json.loads(result.stdout)["size"] == [768, 768] and not result.stderr


def test_scene_formats_agree(scene, tmp_path):
    scenes.add_head()
    scenes.add_hair()
    paths = [save(tmp_path / "a.blend"), tmp_path / "a.abc", tmp_path / "a.usdc"]
    bpy.ops.wm.alembic_export(filepath=str(paths[1]), start=1, end=1, as_background_job=False)
    bpy.ops.wm.usd_export(filepath=str(paths[2]))
    blend, *others = (render(path, "--hair-only", "--yaw", 70) for path in paths)
    assert blend[..., 3].mean() > 40
    for other in others:
        assert np.abs(other[..., 3] - blend[..., 3]).mean() < 2


def test_a_blend_is_rendered_with_its_render_settings_and_its_own_look(scene, tmp_path):
    scene.render.engine = "BLENDER_WORKBENCH"
    settings = scenes.add_particle_hair(scenes.add_head(), 200, children=1)
    scenes.add_hair(location=(1, 0, 0)).hide_render = True
    with stored_settings():
        scene.hairlight.look.data = load_look("indigo").to_json()
        sparse = save(tmp_path / "sparse.blend")
        settings.rendered_child_count = 30
        dense = save(tmp_path / "dense.blend")
    blue = [(p[..., 2] > p[..., 0] + 20).mean() for p in map(render, (sparse, dense))]
    assert blue[1] > 0.25 and blue[1] > 1.5 * blue[0]


def test_the_hair_fits_the_head_that_blender_renders(scene, tmp_path):
    scene.render.engine = "BLENDER_WORKBENCH"
    scenes.add_head()
    scenes.add_hair(scenes.bob(6000))
    bpy.ops.object.camera_add(location=(0.02, -0.9, 0), rotation=(np.pi / 2, 0, 0))
    scene.camera, bpy.context.object.data.shift_x = bpy.context.object, 0.1
    path = save(tmp_path / "a.blend")
    for options in (["--camera", "--size", "300x200"], ["--size", "200x300"]):
        hair, both = (render(path, flag, *options)[..., 3] for flag in ("--hair-only", "--transparent"))
        rows, columns = np.nonzero((both > 250) & (hair < 5))
        row = both[round(rows.mean()), columns.min() - 4 : columns.max() + 5]
        assert len(rows) > 1000 and row.min() > 150, "no gap between the face and the hair beside it"


def test_bare_alembic_curves_are_stood_upright_like_a_strand_file(scene, groom, tmp_path):
    scenes.add_hair().rotation_euler.y = np.pi / 2
    bpy.ops.wm.alembic_export(filepath=str(tmp_path / "a.abc"), start=1, end=1, as_background_job=False)
    expected, alpha = (render(path, "--hair-only")[..., 3] > 32 for path in (groom, tmp_path / "a.abc"))
    assert (alpha ^ expected).mean() < 0.05


def test_a_wall_edit_mode_and_a_second_view_layer_do_not_lose_the_hair(scene, tmp_path):
    scene.render.engine = "BLENDER_WORKBENCH"
    bpy.ops.mesh.primitive_plane_add(location=(0, -0.7, 0), rotation=(np.pi / 2, 0, 0))
    emitter, collection = scenes.add_head(), bpy.data.collections.new("Character")
    scenes.add_particle_hair(emitter, 300)
    bpy.ops.object.mode_set(mode="EDIT")
    edited = save(tmp_path / "edited.blend")
    bpy.ops.object.mode_set(mode="OBJECT")
    scene.collection.children.link(collection)
    scene.collection.objects.unlink(emitter)
    collection.objects.link(emitter)
    scene.view_layers.new("Hair")
    scene.view_layers[0].layer_collection.children[0].exclude = True
    for path in (edited, save(tmp_path / "layers.blend")):
        assert render(path, "--hair-only")[..., 3].mean() > 30


def test_an_alembic_file_that_is_cut_short_gets_a_sentence(scene, program, tmp_path):
    scenes.add_hair()
    path = tmp_path / "cut.abc"
    bpy.ops.wm.alembic_export(filepath=str(path), start=1, end=1, as_background_job=False)
    path.write_bytes(path.read_bytes()[:-20])
    result = subprocess.run([program, "render", path, "-o", tmp_path / "a.png"], capture_output=True, check=False)
    assert result.returncode == 1 and result.stderr.decode().startswith(f"Cannot read {path}: it is empty or damaged")


def test_a_head_mesh_hides_a_strand_files_hair(scene, groom, tmp_path):
    scenes.add_head()
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "head.obj"), up_axis="Z", forward_axis="Y")
    alone, with_head = (render(groom, "--hair-only", *more)[..., 3] for more in ([], ["--head", tmp_path / "head.obj"]))
    assert alone[60:80, 70:90].mean() > 200 and not with_head[60:80, 70:90].any()


@pytest.mark.parametrize(
    ("arguments", "named", "cause"),
    [
        ("render cut.hair", "cut.hair", ""),
        ("render missing.abc", "missing.abc", "no such file"),
        ("render junk.blend", "junk.blend", "damaged"),
        ("render junk.abc", "junk.abc", "damaged"),
        ("render junk.usd", "junk.usd", "damaged"),
        ("render wall.png", "wall.png", "ends in one of"),
        ("render bald.blend", "bald.blend", "no hair"),
        ("render bald.blend --camera", "bald.blend", "no active camera"),
        ("render good.hair --reference wall.png", "wall.png", "No hair was found"),
        ("render good.hair --reference junk.abc", "junk.abc", "not a JPEG"),
        ("render good.hair --look junk.abc", "junk.abc", "not a Hairlight look"),
        ("render good.hair --head junk.obj", "junk.obj", "no faces"),
        ("render good.hair --light scene", "good.hair", "no lamp"),
        ("render unlit.blend", "unlit.blend", "no lamp"),
        ("render good.hair --size 0x5", "0x5", "out of range"),
        ("render good.hair --size 99999x99999", "99999", "out of range"),
        ("render good.hair --device cuda:99", "cuda:99", "not available"),
        ("render good.hair --transparent -o out.jpg", "out.jpg", "no transparency"),
        ("render good.hair --size 8x8 -o wall.png/out.png", "out.png", "Cannot write"),
        ("render good.hair --reference wall.png -o wall.png", "wall.png", "is an input"),
        ("relight wall.png -o wall.png", "wall.png", "is an input"),
        ("relight wall.png -o out.exr", "out.exr", "ends in one of"),
        ("look wall.png -o out.json", "wall.png", "No hair was found"),
    ],
)
def test_a_mistake_gets_one_sentence_and_leaves_no_file(scene, tmp_path, monkeypatch, capfd, arguments, named, cause):
    monkeypatch.chdir(tmp_path)
    Path("cut.hair").write_bytes(write_hair(Path("good.hair"), scenes.bob(50)).read_bytes()[:-100])
    for suffix in ("blend", "abc", "usd", "obj"):
        Path(f"junk.{suffix}").write_bytes(b"junk" * 100)
    Image.new("RGB", (64, 64), "teal").save("wall.png")
    scenes.add_head()
    save(tmp_path / "bald.blend")
    with stored_settings():
        scenes.add_hair()
        scene.hairlight.light = "scene"
        save(tmp_path / "unlit.blend")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    capfd.readouterr()
    assert main([*arguments.split(), *([] if " -o " in arguments else ["-o", "out.png"])]) == 1
    out, error = capfd.readouterr()
    assert not out and error.count("\n") == 1 and error.endswith(".\n") and named in error and cause in error
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_bench_reports_both_times(capfd):
    assert main(["bench", "frame", "--json"]) == 0
    result = json.loads(capfd.readouterr().out)
    assert result["speedup"] == pytest.approx(result["paper_ms"] / result["frame_ms"], abs=0.1)
    assert round(result["paper_parameters"] / 1e6) == 163


def test_help_loads_no_heavy_library():
    code = "import sys, hairlight.cli; sys.exit(bool({'torch', 'bpy', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_wheel_renders_outside_the_checkout(groom, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "site", ROOT], check=True
    )
    code = (
        "import sys, hairlight.cli, hairlight_dataset as d; assert 'site' in d.__file__; sys.exit(hairlight.cli.main())"
    )
    subprocess.run([sys.executable, "-c", code, "render", groom, "-o", "a.png"], cwd=tmp_path / "site", check=True)
    assert Image.open(tmp_path / "site" / "a.png").size == (768, 768)


def test_the_zip_has_the_packages_version_and_its_wheels(addon_zip):
    with zipfile.ZipFile(addon_zip) as archive:
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
        assert manifest["version"] == __version__ and len(manifest["wheels"]) == 2
        assert {wheel.removeprefix("./") for wheel in manifest["wheels"]} <= set(archive.namelist())
