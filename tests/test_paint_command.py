import json
import re
from pathlib import Path

import numpy as np
import pytest
from calibrate_faces import render_sitter
from PIL import ExifTags, Image, ImageDraw
from sketches import degrees_between, sitter

from hairlight import painting
from hairlight.cli import main
from hairlight.core.sketch import load_sketch
from hairlight.faces.finding import find_faces
from hairlight.faces.mouth import mouth_mask

PHOTO, SKETCH = sitter(200, grain=2)
MASK = SKETCH.mask
BROWN = "--color", "#402a1a"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(PHOTO.rgb).save("写真 1.png")
    Image.fromarray(MASK).save("mask.png")


@pytest.fixture(scope="module")
def face():
    return Image.fromarray(render_sitter(100, 0)[0])


def paint(*options, photo="写真 1.png"):
    assert main(["paint", photo, "-o", "out.png", "--device", "cpu", *options]) == 0
    return np.asarray(Image.open("out.png")).astype(int)


def rgba(rgb, alpha):
    return Image.fromarray(np.dstack([np.broadcast_to(np.uint8(rgb), (*MASK.shape, 3)), alpha]))


def test_a_photo_with_no_face_takes_a_mask_but_no_style(capsys):
    Image.new("RGB", (200, 200), "tan").save("wall.png")
    assert main(["paint", "wall.png", "--style", "full", "-o", "out.png"]) == 1
    assert "No face was found in wall.png" in capsys.readouterr().err
    result = paint("--mask", "mask.png", photo="wall.png")
    assert result[MASK > 0].mean() < 0.6 * result[0].mean()


def test_the_layer_and_the_sketch_each_give_the_result_again(capsys):
    result = paint("--mask", "mask.png", *BROWN, "--layer", "layer.png", "--save-sketch", "mine.json", "--json")
    assert json.loads(capsys.readouterr().out).items() >= {"path": "out.png", "color": "#402a1a", "length": 14}.items()
    assert result[MASK > 0].mean() < 0.7 * PHOTO.rgb[MASK > 0].mean() and np.array_equal(result[:70], PHOTO.rgb[:70])
    laid = Image.alpha_composite(Image.fromarray(PHOTO.rgb).convert("RGBA"), Image.open("layer.png"))
    assert np.array_equal(laid.convert("RGB"), result) and np.array_equal(paint("--sketch", "mine.json"), result)
    assert paint("--sketch", "mine.json", "--color", "#d0b070")[MASK > 0].mean() > result[MASK > 0].mean() + 30


@pytest.mark.parametrize(
    "mask",
    [
        Image.fromarray(MASK > 0),
        Image.fromarray(MASK).convert("RGB"),
        Image.fromarray(MASK).convert("P"),
        Image.fromarray(MASK // 255),
        Image.fromarray(MASK * np.uint16(257)),
        Image.fromarray(MASK // 255 * 14),
        Image.fromarray(255 - MASK),
        Image.fromarray(np.dstack([np.full_like(MASK, 255), 255 - MASK, 255 - MASK])),
        rgba(0, MASK),
        rgba(255, MASK),
        rgba((0, 120, 0), MASK),
        rgba(0, 255 - MASK),
        rgba(MASK[..., None], np.full_like(MASK, 255)),
        rgba(MASK[..., None], np.pad(np.full_like(MASK[5:-5, 5:-5], 255), 5)),
    ],
)
def test_a_mask_works_however_it_was_saved(mask):
    mask.save("other.png")
    assert painting.sketch_from_mask(PHOTO, "other.png").cells == painting.sketch_from_mask(PHOTO, "mask.png").cells


def test_gray_on_white_is_thin_hair_there_and_none_elsewhere():
    Image.fromarray(255 - MASK // 3).save("gray.png")
    assert np.array_equal(painting.sketch_from_mask(PHOTO, "gray.png").mask, MASK // 3)


def test_a_rough_mask_spares_the_lips_but_a_moustache_may_hang_over_one(face):
    face.save("face.png")
    (found,) = find_faces(np.asarray(face))
    lips, mask = mouth_mask(found, face.size), np.zeros(face.size[::-1], np.uint8)
    x, y = round(found.anchor.x), round(found.anchor.y)
    for bottom, is_spared in ((y, False), (y + 50, True)):
        mask[y - 20 : bottom, x - 45 : x + 45] = 255
        Image.fromarray(mask).save("rough.png")
        kept = painting.sketch_from_mask("face.png", "rough.png", "#000").mask
        assert np.array_equal(kept[lips == 0], mask[lips == 0]) and (kept[lips > 0.9].max() < 30) == is_spared


def test_the_ripples_of_a_jpeg_mask_grow_no_hair():
    Image.fromarray(MASK).save("mask.jpg", quality=60)
    clean, rippled = (paint("--mask", name, *BROWN) for name in ("mask.png", "mask.jpg"))
    assert np.abs(rippled - clean).mean() < 1.5 and np.array_equal(rippled[:70], PHOTO.rgb[:70])


def test_drawn_strokes_give_the_hair_their_directions_and_colors():
    drawing = Image.new("RGBA", (200, 200))
    for y in range(125, 160, 6):
        ImageDraw.Draw(drawing).line([(70, y), (95, y)], (200, 40, 30, 255))
        ImageDraw.Draw(drawing).line([(105, y), (130, y)], (30, 40, 200, 128), 3)
    drawing.save("strokes.png")
    result = paint("--mask", "mask.png", "--strokes", "strokes.png", "--save-sketch", "mine.json")
    strokes = load_sketch("mine.json").strokes
    assert np.median(degrees_between(strokes.samples(1)[1], np.array([1, 0]))) < 3
    assert set((strokes.colors[:, 3] * 10).round()) == {5, 10}
    (red, _, blue), bluish = result[130:150, 75:90].mean((0, 1)), result[130:150, 110:125].mean((0, 1))
    assert red > 2 * blue and bluish[2] > bluish[0]


def test_saved_strokes_can_be_painted_from():
    first = paint("--mask", "mask.png", *BROWN, "--save-strokes", "strokes.png")
    second = paint("--mask", "mask.png", "--strokes", "strokes.png")
    assert second[MASK > 0].mean(0) == pytest.approx(first[MASK > 0].mean(0), abs=8)


def test_a_turned_photo_with_alpha_comes_out_upright_with_its_alpha():
    alpha, exif = np.full_like(MASK, 255), Image.Exif()
    alpha[:20], alpha[20:40], exif[ExifTags.Base.Orientation] = 0, 90, 6
    rgba(PHOTO.rgb, alpha).transpose(Image.Transpose.ROTATE_90).save("turned.png", exif=exif)
    result = paint("--mask", "mask.png", *BROWN, photo="turned.png")
    assert np.array_equal(result[..., 3], alpha) and np.array_equal(result[20:70, :, :3], PHOTO.rgb[20:70])


def test_a_style_is_fitted_in_a_natural_color_and_its_result_serves_as_a_reference(face):
    face.save("face.png")
    result = paint("--style", "full", "--save-sketch", "full.json", photo="face.png")
    sketch = load_sketch("full.json")
    changed = np.argwhere((result != np.asarray(face)).any(2))[:, ::-1]
    assert np.abs(changed.mean(0) - (sketch.anchor.x, sketch.anchor.y)).max() < 0.2 * sketch.anchor.width
    assert sketch.color[0] >= sketch.color[2] and np.ptp(sketch.color) < 0.25
    paint("--sketch", "full.json", "--color", "#201814", "--density", "1", photo="face.png")
    assert painting.color_of("out.png", device="cpu") == pytest.approx(np.array([0x20, 0x18, 0x14]) / 255, abs=0.08)


def test_the_examples_in_the_manual_run(face):
    face.save("photo.jpg")
    mask = Image.new("L", face.size)
    ImageDraw.Draw(mask).ellipse((130, 190, 190, 240), 255)
    mask.save("mask.png")
    manual = (Path(__file__).parent.parent / "docs/painting-api.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert Image.open("bearded.png").size == face.size and load_sketch("beard.json").strokes


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--mask empty.png", "mask empty.png is empty"),
        ("--mask clear.png", "mask clear.png is empty"),
        ("--mask small.png", "small.png is 50 x 40 pixels, but must have the photo's size, 200 x 200"),
        ("--mask absent.png", "Cannot read absent.png"),
        ("--style full --scalp", "styles are beards"),
        ("--mask mask.png --color brown", "not a color"),
        ("--mask mask.png --length nan", "length must be from 0.5 to 200"),
        ("--mask mask.png --strokes mask.png", "no transparency"),
        ("--mask mask.png --strokes clear.png", "No strokes"),
        ("--mask mask.png --reference empty.png", "No hair was found in empty.png"),
        ("--sketch mask.png", "not UTF-8 or UTF-16 text"),
        ("--mask mask.png -o PHOTO", "it is an input"),
        ("--mask mask.png --layer mask.png", "it is an input"),
        ("--mask mask.png --layer out.png", "same name"),
        ("--mask mask.png --layer layer.jpg", "no transparency"),
    ],
)
def test_a_mistake_gets_one_sentence_and_writes_nothing(options, cause, capsys):
    for name, mode, size in (("empty", "L", (200, 200)), ("clear", "RGBA", (200, 200)), ("small", "L", (50, 40))):
        Image.new(mode, size).save(f"{name}.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    words = [word.replace("PHOTO", "写真 1.png") for word in options.split()]
    assert main(["paint", "写真 1.png", "-o", "out.png", *words]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and before == {path: path.read_bytes() for path in Path().iterdir()}


def test_a_black_and_white_photo_stays_so(face):
    face.convert("L").save("gray.png")
    result = paint("--style", "goatee", "--gray", "0.3", photo="gray.png")
    assert (result[..., 0] != np.asarray(face.convert("L"))).sum() > 200 and np.ptp(result, axis=2).max() <= 6
