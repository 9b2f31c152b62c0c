import json
from itertools import chain
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.torch import load_file

from hairlight.cli import main
from hairlight.core.errors import HairlightError
from hairlight.photos import Photo, open_photo
from hairlight.recognition import recognize, recognize_video
from hairlight.recognizer.backbone import GRID
from hairlight.recognizer.classifier import PATCH_STYLES, STYLES
from hairlight.recognizer.framing import SIDE, frame
from hairlight.recognizer.labels import GROWN, style_of
from hairlight.recognizer.pipeline import merge_windows
from hairlight.trainer import Plan, train
from hairlight_dataset import Plan as DatasetPlan
from hairlight_dataset.job.catalog import Catalog
from hairlight_dataset.job.records import describe, file_columns
from hairlight_dataset.scalp.styles import SCALP_STYLES

# Our own renders, each named after its style.
STYLED = {path.stem: path for path in (Path(__file__).parent / "data" / "hairstyles").iterdir()}


def classify(capfd, *arguments):
    capfd.readouterr()
    status = main(["classify", *map(str, arguments), "--json", "--device", "cpu"])
    out, error = capfd.readouterr()
    return status, [json.loads(line) for line in out.splitlines()], error


def test_each_photo_gets_a_line_with_its_style(capfd):
    status, lines, _ = classify(capfd, *STYLED.values())
    assert status == 0 and [(line["path"], line["style"]) for line in lines] == [(str(p), s) for s, p in STYLED.items()]
    for line in lines:
        assert tuple(line["scores"]) == STYLES and sum(line["scores"].values()) == pytest.approx(1, abs=1e-3)


def test_braids_are_marked_and_other_hair_is_not(capfd, tmp_path):
    assert classify(capfd, STYLED["braids"], STYLED["curly"], "-o", tmp_path)[0] == 0
    shares = {}
    for name in ("braids", "curly"):
        photo, overlay = open_photo(STYLED[name]).rgb, open_photo(tmp_path / f"{name}.png").rgb
        regions = np.array(Image.open(tmp_path / "regions" / f"{name}.png"))
        assert regions.shape == photo.shape[:2] and not regions[:, :10].any()
        assert np.bincount(regions.ravel())[1:].argmax() == PATCH_STYLES.index(name)
        shares[name] = (overlay != photo).any(axis=2).mean()
    assert shares["braids"] > 0.03 and shares["curly"] < shares["braids"] / 10


def test_an_overlay_keeps_its_alpha_and_its_regions_are_visible_under_its_name(capfd, tmp_path):
    cut_out = Image.open(STYLED["braids"]).convert("RGBA")
    cut_out.paste((0, 0, 0, 0), (0, 0, 8, cut_out.height))
    cut_out.save(tmp_path / "a.png")
    assert classify(capfd, tmp_path, "-o", tmp_path)[0] == 0
    assert np.array_equal(open_photo(tmp_path / "a-2.png").alpha, cut_out.getchannel("A"))
    assert (40, 255, 90) in dict(Image.open(tmp_path / "regions" / "a-2.png").convert("RGB").getcolors()).values()


def test_a_small_head_in_a_wide_shot_keeps_its_style_and_its_place():
    head = open_photo(STYLED["curly"]).rgb
    wide = np.tile(head[0, 0], (1200, 1800, 1))
    wide[-len(head) :, 1200 : 1200 + head.shape[1]] = head
    found = recognize(Photo(wide, None, "wide"), "cpu")
    rows, columns = np.nonzero(found.regions)
    assert found.style == "curly" and rows.min() > 1200 - len(head) and columns.min() > 1200


def test_a_batch_goes_on_past_bad_files(capfd, tmp_path):
    (tmp_path / "junk.jpg").write_bytes(b"junk")
    Image.new("RGB", (200, 200), "teal").save(tmp_path / "wall.png")
    status, lines, error = classify(capfd, tmp_path, STYLED["curly"])
    assert status == 1 and [line["style"] for line in lines] == ["curly"]
    assert "junk.jpg" in error and "No hair was found in wall.png" in error


def test_a_video_gets_one_style_and_a_marked_copy(capfd, tmp_path):
    picture = open_photo(STYLED["braids"]).rgb
    with av.open(tmp_path / "clip.mp4", "w") as video:
        stream = video.add_stream("libx264", 25, {"crf": "10"}, width=picture.shape[1], height=picture.shape[0])
        video.mux([packet for _ in range(2) for packet in stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24"))])
        video.mux(stream.encode())
    status, lines, _ = classify(capfd, tmp_path / "clip.mp4", "-o", tmp_path / "out")
    assert status == 0 and lines[0]["style"] == classify(capfd, tmp_path / "clip.mp4")[1][0]["style"] == "braids"
    with av.open(tmp_path / "out" / "clip.mp4") as video:
        greens = [
            (frame.to_ndarray(format="rgb24")[..., 1] > picture[..., 1] + 30.0).mean() for frame in video.decode()
        ]
    assert len(greens) == 2 and min(greens) > 0.02
    assert recognize_video(str(tmp_path / "clip.mp4"), device="cpu")["braids"] > 0.5


def test_the_highest_score_over_a_place_wins_if_it_passes_the_threshold():
    scores = np.zeros((GRID - 1, GRID - 1, 4), np.float32)
    scores[0, 0, 0], scores[0, 1, 2], scores[5, 5, 1] = 0.95, 0.9, 0.87
    merged = merge_windows(scores)
    assert merged.shape == (GRID, GRID) and merged[:2, :3].tolist() == [[1, 1, 3]] * 2 and np.count_nonzero(merged) == 6


@given(*[st.integers(1, 700)] * 2, *[st.floats(0, 0.99)] * 2, *[st.floats(0.01, 1)] * 2)
def test_the_square_holds_the_hair_wherever_it_lies(width, height, x, y, across, down):
    hair, (left, top) = np.zeros((height, width), np.uint8), (int(x * width), int(y * height))
    hair[top : top + 1 + int(down * height), left : left + 1 + int(across * width)] = 255
    if (framed := frame(np.dstack([hair] * 3), hair)) is None:
        assert min(np.count_nonzero(hair.any(axis)) for axis in (0, 1)) < 3
        return
    assert framed.rgb.shape == (SIDE, SIDE, 3) and framed.rgb.mean() / 255 == pytest.approx(
        framed.hair.mean(), abs=1e-3
    )
    if min(np.count_nonzero(hair.any(axis)) for axis in (0, 1)) > 40:
        assert framed.hair.mean() * framed.box[2] ** 2 == pytest.approx(np.count_nonzero(hair), rel=0.1)


def test_a_style_comes_from_the_name_or_the_folder():
    named = ("Curly (3).jpg", "x/braids_007.webp", "Dreadlocks/IMG_1.jpg", "short/wavy-2.png")
    assert [STYLES[style_of(Path(name))] for name in named] == ["curly", "braids", "dreadlocks", "wavy"]
    assert style_of(Path("cakes/shortbread.jpg")) is None


def test_photos_with_no_style_are_refused_before_training(tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "me.jpg").write_bytes(STYLED["curly"].read_bytes())
    with pytest.raises(HairlightError, match=r"None of the 1 photos has a style: .* straight, wavy"):
        train("recognizer", [data], tmp_path / "run", Plan(steps=1), device="cpu")
    assert not (tmp_path / "run").exists()


def test_every_grown_scalp_style_but_balding_has_a_name():
    assert tuple(GROWN) == STYLES
    assert sorted([*chain(*GROWN.values()), "balding"]) == sorted(SCALP_STYLES)


def test_training_takes_styles_from_the_generators_metadata(tmp_path):
    (images := tmp_path / "data" / "images").mkdir(parents=True)
    row, lines = describe(Catalog(DatasetPlan(), [Path("a.exr")]), 0), []
    for index, grown in enumerate(("bob", "box-braids", "", "balding")):
        Image.open(STYLED["curly"]).save(images.parent / (files := file_columns(index))["file_name"])
        lines.append(json.dumps(files | row | {"person": row["person"] | {"scalp_style": grown}}))
    (images.parent / "metadata.jsonl").write_text("\r\n".join(lines), "utf-8-sig")
    assert [style_of(path) for path in sorted(images.iterdir())] == [0, STYLES.index("braids"), None, None]
    said = []
    train("recognizer", [images.parent], tmp_path / "run", Plan(steps=1, batch=2), device="cpu", say=said.append)
    assert "2 of 4 photos" in said[0] and said[1].startswith("Using 2 ")


def test_training_learns_new_names_and_a_resumed_run_equals_an_unbroken_one(tmp_path):
    (data := tmp_path / "data").mkdir()
    for true, taught in (("curly", "short"), ("straight", "kinky")):
        (data / f"{taught}.jpg").write_bytes(STYLED[true].read_bytes())
    train("recognizer", [data], tmp_path / "b", Plan(steps=1, batch=8, rate=5), device="cpu")
    runs = [
        train("recognizer", [data], tmp_path / run, Plan(steps=60, batch=8, rate=5), validation=[data], device="cpu")
        for run in "ab"
    ]
    first, second = (load_file(run.weights) for run in runs)
    assert runs[0].scores == {"accuracy": 1} and all(first[name].equal(second[name]) for name in first)
