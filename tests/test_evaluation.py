import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
import scenes
from PIL import Image
from portraits import portrait

from hairlight.cli import main
from hairlight.core.frame import COVERAGE, SHADING
from hairlight.painter.trials import VARIANTS
from hairlight.photos import open_photo

STYLED = Path(__file__).parent / "data" / "hairstyles"


@pytest.fixture
def groom(scene, tmp_path):
    scenes.add_head()
    scenes.add_hair(scenes.bob(3000))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "髪 bob.blend"), copy=True)
    return tmp_path / "髪 bob.blend"


def portraits(folder, slopes, side):
    for kind in ("images", "masks"):
        (folder / kind).mkdir(parents=True)
    for number, slope in enumerate(slopes):
        photo, hair = portrait(side, slope)
        Image.fromarray(photo.rgb).save(folder / "images" / f"{number}.png")
        Image.fromarray(hair).save(folder / "masks" / f"{number}.png")
    return folder


def evaluate(capsys, *arguments):
    """The tables, and what was said on the way."""
    assert main(["evaluate", "--json", "--device", "cpu", *map(str, arguments)]) == 0
    printed = capsys.readouterr()
    return json.loads(printed.out)["tables"], printed.err


def test_frames_show_a_groom_from_several_sides_and_a_rerun_keeps_them(groom, tmp_path):
    command = ["frames", str(groom), "-o", str(tmp_path / "out"), "--count", "2"]
    assert main(command) == 0
    paths = sorted((tmp_path / "out" / "strands").iterdir())
    first, second = (np.array(Image.open(path)) for path in paths)
    for pixels in (first, second):
        hair = pixels[..., COVERAGE] > 127
        assert pixels.shape == (512, 512, 4) and pixels[hair, SHADING].std() > 5
        assert 200 < max(np.count_nonzero(hair.any(axis)) for axis in (0, 1)) < 512
    assert (first != second).mean() > 0.1
    written = [path.stat().st_mtime_ns for path in paths]
    assert main(command) == 0 and [path.stat().st_mtime_ns for path in paths] == written


def test_frames_grow_their_own_hair(tmp_path):
    assert main(["frames", "-o", str(tmp_path), "--count", "1"]) == 0
    assert (np.array(Image.open(tmp_path / "strands" / "00000.png"))[..., COVERAGE] > 127).mean() > 0.05


def test_the_renderer_is_scored_beside_cycles_and_a_rerun_draws_nothing(groom, tmp_path, capsys, monkeypatch):
    data, output = portraits(tmp_path / "data", [0.5] * 8, 480), tmp_path / "out"
    options = ["renderer", "--data", data, "-o", output, "--grown", 0, "--samples", 1, "--photos", 1]
    tables, _ = evaluate(capsys, *options, *["--groom", groom] * 4)
    kids = {name: row["KID x 1000"]["value"] for name, row in tables["CG grooms"].items()}
    assert kids.pop("Real against real") == pytest.approx(0, abs=0.1)  # the photos are all the same
    assert list(kids) == ["Hairlight", "Guides off", "Cheap shading", "Cycles, denoised", "Cycles, noisy"]
    assert min(kids.values()) > 1 and len(set(kids.values())) == 5
    assert tables["Photos from their own edges"]["Hairlight"]["L1"]["value"] < 0.06
    assert {path.stem for path in output.glob("*.png")} == {f"renderer-{x}" for x in ("grooms", "windows", "photos")}
    assert json.loads((output / "renderer.json").read_text())["tables"] == tables

    monkeypatch.setattr("hairlight.evaluation.scenes.opened", lambda _: pytest.fail("It drew again."))
    assert evaluate(capsys, *options, *["--groom", groom] * 4)[0]["CG grooms"] == tables["CG grooms"]


def test_the_painter_is_scored_in_each_variant(tmp_path, capsys):
    data = portraits(tmp_path / "data", np.linspace(-1, 1, 8), 112)
    tables, _ = evaluate(capsys, "painter", "--data", data, "-o", tmp_path / "out")
    assert list(tables["The hair alone"]) == list(VARIANTS) and (tmp_path / "out" / "painter.png").exists()
    hair, whole = (tables[name][next(iter(VARIANTS))] for name in ("The hair alone", "Whole pictures"))
    assert 0 < whole["L1"]["value"] < hair["L1"]["value"] < 0.15 and whole["FID"]["spread"] > 0


def test_the_segmenter_is_scored_on_the_photos_that_have_masks(engine, tmp_path, capsys):
    shutil.copytree(STYLED, images := tmp_path / "data" / "images")
    (masks := images.with_name("masks")).mkdir()
    for name, is_right in (("curly", True), ("short", False)):
        hair = engine.segmenter.mattes(open_photo(images / f"{name}.jpg"), True).hair > 127
        Image.fromarray(hair == is_right).save(masks / f"{name}.png")
    Image.new("L", (320, 320)).save(masks / "straight.png")
    (masks / "kinky.png").write_bytes(b"damaged")
    tables, said = evaluate(capsys, "segmenter", "--data", images.parent)
    overlaps = {name: row["IoU"]["value"] for name, row in tables["Overlap"].items()}
    assert overlaps == pytest.approx({"hair": 0.5, "hair, curly": 1, "hair, short": 0}, abs=0.01)
    counts = {name: [cell["value"] for cell in row.values()] for name, row in tables["Presence"].items()}
    assert counts == {"hair found": [2, 2], "hair invented": [1, 1]}
    assert "2 of 6 photos that have no mask" in said and "kinky.png" in said


def test_the_recognizers_mistakes_are_counted(tmp_path, capsys):
    (data := tmp_path / "data").mkdir()
    for true, name in (("curly", "curly"), ("braids", "wavy"), ("short", "holiday")):
        shutil.copy(STYLED / f"{true}.jpg", data / f"{name}.jpg")
    tables, said = evaluate(capsys, "recognizer", "--data", data, "-o", tmp_path / "out")
    confusion = tables["True \\ found"]
    counted = {(true, found) for true, row in confusion.items() for found, cell in row.items() if cell["value"]}
    assert counted == {("curly", "curly"), ("wavy", "braids")} and "1 of 3 photos" in said
    assert tables["Styles"]["All seven styles"]["Accuracy"]["value"] == 0.5
    assert (tmp_path / "out" / "recognizer-mistakes.png").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("segmenter --data data/images", "No photo has a mask"),
        ("recognizer --data data", "has a style"),
        ("renderer --data data", "takes 18 photos"),
        ("renderer --data data --grown 2", "at least 4 grooms"),
        ("painter --data data --samples 4", "--samples is for the renderer"),
        ("segmenter --data data -o data/out", "outside data"),
        ("segmenter --data nowhere", "does not exist"),
    ],
)
def test_what_cannot_be_scored_is_refused(arguments, cause, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(portraits(tmp_path / "data", [0], 160).parent)
    assert main(["evaluate", *arguments.split()]) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]
