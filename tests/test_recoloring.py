"""Recoloring: drawn portraits with exact mattes, then the segmenter's on a rendered one."""

import json
import re
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from portraits import portrait
from scipy import ndimage
from test_videos import write_video

from hairlight.cli import main
from hairlight.core.errors import HairlightError
from hairlight.core.look import BLACK, load_look
from hairlight.photos import Photo, open_photo
from hairlight.recoloring.hair import Tile
from hairlight.recoloring.memory import Memory
from hairlight.recoloring.pipeline import Recolorer
from hairlight.recoloring.tones import with_room
from hairlight.segmenter.mattes import Mattes
from hairlight.videos import read_video

BROWN, HAIR = portrait()
DEPTH = ndimage.distance_transform_edt(HAIR) - ndimage.distance_transform_edt(~HAIR)
MATTE = (ndimage.gaussian_filter(HAIR * 255.0, 1.5) + 0.5).astype(np.uint8)
WALL, BLOND, DARK = np.array([190, 205, 215]), (184, 150, 110), (28, 24, 23)


def sitter(color):
    """The drawn portrait, with hair of this mean color and a soft edge."""
    shading = BROWN.rgb[..., :1] / BROWN.rgb[HAIR, 0].mean()
    hair = np.where(HAIR[..., None], shading ** (1 if max(color) < 100 else 0.5), 1) * color
    return Photo((WALL + MATTE[..., None] / 255 * (hair - WALL)).round().clip(0, 255).astype(np.uint8), None, "a.png")


def recolored(engine, photo, color=None, mattes=None, **options):
    recolorer = Recolorer(engine, color and tuple(np.divide(color, 255)), **options)
    return np.asarray(recolorer.photo(photo, mattes or Mattes(MATTE, 0 * MATTE))).astype(float)


def strands(pixels):
    gray = np.log(pixels[..., :3].mean(axis=2) + 15)
    return (gray - ndimage.gaussian_filter(gray, 1.5))[DEPTH > 8]


@pytest.mark.parametrize("method", ["network", "table"])
@pytest.mark.parametrize(("old", "new"), [(DARK, BLOND), (BLOND, DARK), ((95, 62, 40), (40, 70, 160))])
def test_the_color_is_the_one_asked_for_up_to_the_edge_and_no_farther(engine, method, old, new):
    photo = sitter(old)
    result = recolored(engine, photo, new, method=method)
    assert result[DEPTH > 3].mean(axis=0) == pytest.approx(new, abs=4)
    assert np.array_equal(result[MATTE == 0], photo.rgb[MATTE == 0])
    for edge in ((MATTE > 0) & (MATTE < 128), (MATTE >= 128) & (MATTE < 255)):
        mixed = WALL + MATTE[edge].mean() / 255 * (new - WALL)
        assert result[edge].mean(axis=0) == pytest.approx(mixed, abs=16), "no halo"
    assert np.corrcoef(strands(result), strands(photo.rgb))[0, 1] > 0.85
    assert strands(result).std() > 0.5 * strands(photo.rgb).std()


def test_the_network_varies_the_hue_where_the_table_does_not(engine):
    def hues(method):
        red, _, blue = recolored(engine, BROWN, reference="golden", method=method)[DEPTH > 6].T
        return red / blue

    assert 0.002 < np.abs(hues("network") - hues("table")).mean() < 0.15


def test_bleaching_makes_no_colors_of_noise_and_blocks(engine):
    noisy = sitter(DARK).rgb + np.random.default_rng(0).normal(0, 4, (*HAIR.shape, 3))
    file = BytesIO()
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=40)
    result = recolored(engine, open_photo(file.getvalue()), BLOND)
    red, green, blue = result[DEPTH > 8].T
    assert (red > green).all() and (green > blue).all()
    steps, inner = np.abs(np.diff(result[..., 1], axis=0))[170:250], DEPTH[170:250] > 8  # along the strands
    on_border = (np.arange(170, 250) % 8 == 7)[:, None]
    assert steps[inner & on_border].mean() < 8


def test_hair_and_beard_are_recolored_separately_and_alpha_is_kept(engine):
    is_low = (np.arange(len(MATTE)) > 200)[:, None]
    mattes, alpha = Mattes(MATTE * ~is_low, MATTE * is_low), np.where(HAIR, 255, 90).astype(np.uint8)
    rgb = np.where(is_low[..., None], sitter(BLOND).rgb, sitter(DARK).rgb)
    for part in ("hair", "beard", "both"):
        result = recolored(engine, Photo(rgb, alpha, "a.png"), (130, 60, 30), mattes, part=part)
        assert np.array_equal(result[..., 3], alpha)
        assert np.array_equal(result[mattes.of(part) == 0, :3], rgb[mattes.of(part) == 0])
        for matte in mattes if part == "both" else [mattes.of(part)]:
            assert result[matte == 255, :3].mean(axis=0) == pytest.approx((130, 60, 30), abs=6)


def test_each_person_gets_the_color(engine):
    pair = Photo(np.hstack([sitter(DARK).rgb, sitter(BLOND).rgb]), None, "pair.png")
    result = recolored(engine, pair, (130, 60, 30), Mattes(np.tile(MATTE, 2), np.tile(0 * MATTE, 2)))
    for half in np.hsplit(result, 2):
        assert half[DEPTH > 3].mean(axis=0) == pytest.approx((130, 60, 30), abs=5)


def test_a_cut_out_has_the_color_in_its_faintest_edge(engine):
    rgb = np.where(MATTE[..., None] > 0, BLOND, 0).astype(np.uint8)
    result = recolored(engine, Photo(rgb, MATTE, "cut.png"), DARK)
    assert result[(MATTE > 0) & (MATTE < 200), :3].mean(axis=0) == pytest.approx(DARK, abs=8)


def test_a_look_is_a_reference_by_name_or_as_a_file(engine, tmp_path):
    look = load_look("cherry")
    look.save(tmp_path / "mine.json")
    result = recolored(engine, BROWN, reference="cherry")
    assert result[DEPTH > 3].mean(axis=0) == pytest.approx(255 * (np.exp(look.codes.tones).mean(axis=0) - BLACK), abs=4)
    assert np.array_equal(result, recolored(engine, BROWN, reference=tmp_path / "mine.json"))


@settings(max_examples=15)
@given(*[st.tuples(*[st.sampled_from([0, 1, 128, 255])] * 3)] * 2, st.integers(1, 30), st.booleans())
@pytest.mark.filterwarnings("error")
def test_flat_hair_of_any_color_and_shape_takes_any_color(engine, old, new, height, is_all):
    matte = np.full((height, 700), 255, np.uint8)
    matte[:, : 60 * is_all] = 0
    photo = Photo(np.full((height, 700, 3), old, np.uint8), None, "flat.png")
    result = recolored(engine, photo, new, Mattes(matte, 0 * matte))
    assert result[matte > 0].mean(axis=0) == pytest.approx(255 * with_room(np.divide(new, 255)), abs=12)


@pytest.mark.parametrize("new", [(0, 0, 0), (255, 255, 255), (255, 0, 0)])
def test_the_purest_colors_keep_the_strands(engine, new):
    photo = sitter((95, 62, 40))
    result = recolored(engine, photo, new)
    assert result[DEPTH > 8].mean(axis=0) == pytest.approx(new, abs=35) and result[DEPTH > 8, 0].std() > 5
    assert np.corrcoef(strands(result), strands(photo.rgb))[0, 1] > 0.6


@given(st.integers(1, 40), st.integers(1, 40), st.integers(40, 400))
def test_tiles_enlarge_a_map_without_seams(rows, columns, side):
    small = np.random.default_rng(0).random((rows, columns), np.float32)
    halves = [Tile((5, 9, 5 + side, 9 + side), (slice(*y), slice(5, 5 + side))) for y in ((9, 30), (30, 9 + side))]
    joined = np.vstack([tile.enlarged(small)[0] for tile in halves])
    assert np.allclose(joined, cv2.resize(small, (side, side)), atol=1e-3)


def test_mistakes_are_named(engine):
    for message, options in {
        r"^No beard was found in portrait\.png\.$": {"color": BLOND, "part": "beard"},
        "either a color or a reference": {"color": BLOND, "reference": "rose"},
        "each from 0 to 1": {"color": (300, 0, 0)},
        "not one of network, table": {"color": BLOND, "method": "magic"},
        "neither a file nor one of the built-in looks": {"reference": "mauve"},
        "of its size": {"color": BLOND, "mattes": Mattes(MATTE[1:], MATTE[1:])},
    }.items():
        with pytest.raises(HairlightError, match=message):
            recolored(engine, BROWN, **options)


def test_measurements_are_steadied_but_for_a_cut():
    memory = Memory()
    for tint, value, steadied in ((0, 5, 5), (0.1, 6, 5.1), (1, 9, 9)):
        memory.watch_for_cut(np.full(3, tint))
        assert memory.steadied("size", value) == pytest.approx(steadied)


@pytest.fixture
def small(photo, tmp_path):
    Image.open(photo).convert("RGB").resize((256, 256)).save(tmp_path / "髪 one.png")
    return tmp_path / "髪 one.png"


def test_a_folder_finishes_past_a_bad_file_and_a_bare_wall(engine, small, tmp_path, capsys):
    (tmp_path / "cut.jpg").write_bytes(b"\xff\xd8")
    Image.new("RGB", (200, 150), "teal").save(tmp_path / "wall.jpg")
    out = tmp_path / "out"
    assert main(["recolor", str(tmp_path), "--color", "#2846a0", "-o", str(out), "--json", "--device", "cpu"]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)["output"] == str(out / small.name) and len(list(out.iterdir())) == 1
    assert "No hair was found in wall.jpg." in printed.err and "cut.jpg" in printed.err
    matte = engine.segmenter.mattes(open_photo(small), thorough=True).hair
    before, after = open_photo(small).rgb, open_photo(out / small.name).rgb
    assert after[matte > 240].mean(axis=0) == pytest.approx((40, 70, 160), abs=6)
    assert np.array_equal(after[matte == 0], before[matte == 0])

    back = ["recolor", str(out / small.name), "--reference", str(small), "--device", "cpu", "-o"]
    assert main([*back, str(tmp_path / "back.webp")]) == 0
    again = open_photo(tmp_path / "back.webp").rgb
    assert again[matte > 240].mean(axis=0) == pytest.approx(before[matte > 240].mean(axis=0), abs=14)
    assert main([*back, str(small)]) == 1 and "is an input" in capsys.readouterr().err
    assert main(["recolor", str(tmp_path), "--color", "#fff", "-o", str(out / "all.png")]) == 1
    assert "the output is a folder" in capsys.readouterr().err


def test_the_example_in_the_docs_runs(small, tmp_path, monkeypatch):
    page = (Path(__file__).parent.parent / "docs/photos.md").read_text()
    monkeypatch.chdir(tmp_path)
    Image.open(small).save("photo.jpg")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
    assert {"hair.png", "blond.png", "cherry.jpg"} <= {path.name for path in tmp_path.iterdir()}


def test_a_video_is_steady_and_a_frame_without_hair_stays(engine, small, tmp_path):
    rgb, random = open_photo(small).rgb, np.random.default_rng(0)
    frames = [(rgb + random.normal(0, 2, rgb.shape)).clip(0, 255).astype(np.uint8) for _ in range(5)]
    wall = np.full_like(rgb, (0, 128, 128))
    source, output = write_video(tmp_path / "in.mp4", [*frames, wall]), tmp_path / "out.mp4"
    assert main(["recolor", str(source), "--color", "#b8966e", "-o", str(output), "--device", "cpu"]) == 0
    *results, last = (frame.rgb.astype(float) for frame in read_video(output))
    hair = engine.segmenter.mattes(open_photo(small)).hair > 240
    means = np.array([frame[hair].mean(axis=0) for frame in results])
    assert means[0] == pytest.approx(BLOND, abs=8) and np.ptp(means, axis=0).max() < 2
    assert np.abs(np.diff(results, axis=0))[:, hair].mean() < 3 and np.abs(last - wall).mean() < 3

    with pytest.raises(HairlightError, match=r"^No hair was found in wall\.mp4\.$"):
        Recolorer(engine, "#000").video(write_video(tmp_path / "wall.mp4", [wall] * 2), tmp_path / "none.mp4")
    assert not (tmp_path / "none.mp4").exists()
