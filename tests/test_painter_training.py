import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from portraits import portrait
from safetensors.torch import load_file
from sketches import sitter

from hairlight import painting
from hairlight.cli import main
from hairlight.core.errors import HairlightError
from hairlight.painter import sampling, training, trials
from hairlight.painter.losses import boundary_weights
from hairlight.painter.networks import Guides, Networks, painter
from hairlight.painter.rehearsal import rehearse
from hairlight.painter.retracing import retraced
from hairlight.painter.schedule import REAL, SCALP, SYNTHETIC, Schedule
from hairlight.trainer import Plan, train
from hairlight.training.examples import Wants, load_examples
from hairlight.weights import load_weights, weights_path

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def bearded():
    """As an example's pixels."""
    photo, sketch = sitter(200)
    rgb = np.asarray(painting.paint(photo, replace(sketch, color=(0.4, 0.28, 0.2), length=25), "cpu").picture)[..., :3]
    return np.dstack([rgb, np.zeros_like(sketch.mask), sketch.mask])


@pytest.fixture
def folders(tmp_path, bearded, monkeypatch):
    monkeypatch.setattr(sampling, "SIDE", 64)
    monkeypatch.setattr(training, "SIDE", 64)
    photo, hair = portrait(128)
    beard = bearded[..., :3], bearded[..., 4]
    for name, pictures in ((SYNTHETIC, beard), (REAL, beard), (SCALP, (photo.rgb, hair))):
        for place, pixels in zip(("images", "masks"), pictures, strict=True):
            (tmp_path / name / place).mkdir(parents=True)
            Image.fromarray(pixels).save(tmp_path / name / place / "0.png")
    (tmp_path / SYNTHETIC / "metadata.jsonl").touch()
    (tmp_path / REAL / "labels.toml").write_text('beard = "masks"')
    return {name: tmp_path / name for name in (SYNTHETIC, REAL, SCALP)}


def schedule_of(folders, *names):
    cache = folders[REAL].with_name("decoded")
    return Schedule(load_examples([folders[name] for name in names], Wants(640), cache, None, print))


def test_the_schedule_runs_from_synthetic_beards_to_scalps_and_keeps_the_beards(folders):
    schedule = schedule_of(folders, SCALP, REAL, SYNTHETIC)
    mixes = [schedule.mix(progress) for progress in (0, 0.1, 1)]
    assert [max(mix, key=mix.get) for mix in mixes] == [SYNTHETIC, REAL, SCALP]
    assert [len(mix) for mix in mixes] == [1, 2, 3]
    last = schedule.draw(np.random.default_rng(0), 200, 1)
    assert 60 < sum(subject.kind == "beard" for subject in last) < 100


@pytest.mark.parametrize("only", [SYNTHETIC, REAL, SCALP])
def test_phases_that_the_data_lacks_are_skipped(folders, only):
    schedule = schedule_of(folders, only)
    assert [schedule.mix(progress) for progress in (0, 0.5, 1)] == [{only: 1}] * 3


def test_the_painter_learns_afresh(folders, tmp_path):
    data = list(folders.values())
    plans = Plan(steps=1, batch=4), Plan(steps=24, batch=4, rate=3)
    before, after = (train("painter", data, tmp_path / "run", plan, validation=data, afresh=True) for plan in plans)
    assert after.scores["loss"] < 0.98 * before.scores["loss"]


def test_a_resumed_painter_equals_an_unbroken_one_and_fits_the_product(folders, tmp_path, capsys, monkeypatch):
    def run(name, steps):
        options = ["-o", str(tmp_path / name), "--steps", str(steps), "--batch", "3", "--device", "cpu", "--json"]
        assert main(["train", "painter", "--data", *map(str, folders.values()), *options]) == 0
        assert json.loads(capsys.readouterr().out)["steps"] == steps
        return load_file(tmp_path / name / "painter/checkpoint.safetensors")

    # The first step of any run is the same, so a run of one step is one that was stopped there.
    whole, begun, resumed = run("whole", 3), run("broken", 1), run("broken", 3)
    assert whole.keys() == resumed.keys() and all(torch.equal(whole[name], resumed[name]) for name in whole)
    shipped = load_file(weights_path("painter"))

    def has_learnt(checkpoint, stage):
        name = f"{stage}.head.weight"
        return not torch.equal(checkpoint[f"networks/network.{name}"], shipped[name].float())

    assert has_learnt(begun, "synthesis") and not has_learnt(begun, "compositing") and has_learnt(whole, "compositing")
    monkeypatch.setenv("HAIRLIGHT_WEIGHTS", str(tmp_path / "whole"))
    load_weights(Networks(), "painter")


def test_the_boundary_weighs_most():
    mask = (torch.arange(32) >= 16).float().expand(1, 1, 32, 32)
    assert boundary_weights(mask)[0, 0, 9, [5, 14, 17, 28]].tolist() == [1, 1.5, 2, 1.5]


def test_tiles_go_back_to_their_places():
    shapes = {"stroked": 9, "plain": 4, "drafted": 7}
    batch = {name: torch.randint(256, (2, 64, 64, channels), dtype=torch.uint8) for name, channels in shapes.items()}
    tried = rehearse(lambda guides, noise: (guides.photo, guides.photo), batch)
    assert torch.allclose(tried.stages[1][2:], tried.given[2:], atol=1e-5)


def test_the_networks_paint_alike_in_training_and_in_use(bearded):
    planes = torch.from_numpy(bearded[72:200, 36:164]).permute(2, 0, 1)[None].contiguous() / 255
    draft, cover, noise, color = planes[:, :3], planes[:, 4:], torch.randn(1, 1, 128, 128), (0.4, 0.28, 0.2)
    load_weights(networks := Networks(), "painter")
    trained = networks(Guides.of_draft(draft, cover, torch.tensor(color).view(1, 3, 1, 1)), noise)
    for ours, used in zip(trained, painter(CPU).redraw(draft, cover, noise, color), strict=True):
        assert (ours.clamp(0, 1) - used).abs().mean() < 0.002 < (ours - draft).abs().mean()


def test_only_the_strokes_of_a_retraced_sketch_come_from_under_the_mask(bearded):
    rgb, mask = np.ascontiguousarray(bearded[..., :3]), bearded[..., 4] > 0
    other = np.where(mask[..., None], rgb[..., ::-1], rgb)
    (bare, sketch), (other_bare, other_sketch) = (retraced(each, mask, "beard") for each in (rgb, other))
    assert np.array_equal(bare.rgb, other_bare.rgb) and np.array_equal(bare.rgb[~mask], rgb[~mask])
    assert replace(other_sketch, strokes=sketch.strokes, color=sketch.color).to_json() == sketch.to_json()
    assert other_sketch.color[2] > other_sketch.color[0] and sketch.color[0] > sketch.color[2]


def test_each_variant_paints_the_beard_again_in_its_own_way(bearded):
    results = [trials.repaint(CPU, bearded, variant) for variant in trials.VARIANTS]
    assert len({painted.tobytes() for _, painted, _ in results}) == len(results)
    for truth, painted, mask in results:
        assert np.array_equal(truth, results[0][0]) and mask.sum() == np.count_nonzero(bearded[..., 4])
        assert painted[mask].mean(0) == pytest.approx(truth[mask].mean(0), abs=30)
    with pytest.raises(HairlightError, match="empty"):
        trials.repaint(CPU, bearded * np.uint8([1, 1, 1, 0, 0]), "full")


def test_strokes_alone_give_strands(bearded):
    truth, painted, mask = trials.repaint(CPU, bearded, "wash and weave off")
    inside = cv2.erode(mask.astype(np.uint8), np.ones((5, 5))) > 0
    theirs, ours = (np.abs(cv2.Laplacian(picture[..., 1], cv2.CV_32F))[inside].mean() for picture in (truth, painted))
    assert ours > 0.5 * theirs, (ours, theirs)
