import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from portraits import portrait
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch import nn

from hairlight.cli import main
from hairlight.core.errors import HairlightError
from hairlight.segmenter.training import mask_loss
from hairlight.trainer import train
from hairlight.training.examples import Example
from hairlight.training.loop import Loop, Plan
from hairlight.training.recipe import Recipe
from hairlight.training.team import Team
from hairlight.weights import SHIPPED, load_weights, weights_path

CPU = torch.device("cpu")


class Duel(Recipe):
    """A tiny GAN that learns to double a number. `mishap` is called with the step's number and its loss."""

    name, batch_size = "duel", 512

    def __init__(self, mishap=lambda step, loss: loss):
        torch.manual_seed(0)
        self.network = nn.Sequential(nn.Linear(1, 8), nn.BatchNorm1d(8), nn.Linear(8, 1))
        self.critics, self.mishap, self.calls = nn.Linear(2, 1), mishap, 0
        self.optimizers = [torch.optim.Adam(part.parameters(), 0.03) for part in (self.network, self.critics)]

    def sampler(self, random, count, progress):
        return {"x": random.normal(size=(count, 1))}

    def step(self, batch, progress, update):
        self.calls += 1
        x = batch["x"].float()
        made = self.network(x + 0.05 * torch.randn_like(x))
        real, fake = (self.critics(torch.cat([x, y], 1)) for y in (2 * x, made.detach()))
        update((real - 1).square().mean() + fake.square().mean(), self.optimizers[1])
        loss = self.mishap(self.calls, (made - 2 * x).abs().mean())
        update(loss + 0.1 * (self.critics(torch.cat([x, made], 1)) - 1).square().mean(), self.optimizers[0])
        return {"loss": loss.detach()}

    def sheet(self, network, examples):
        return np.zeros((8, 8, 3), np.uint8)

    def scores(self, network, examples):
        return {"three": network(torch.tensor([[1.5]])).item()}


def duel(folder, recipe, **plan):
    examples = [Example(Path(), (), 1, Path())]
    return Loop(recipe, folder, Plan(**plan), Team(CPU)).run(examples, examples)


def interrupting(at):
    return lambda step, loss: (step == at and signal.raise_signal(signal.SIGINT)) or loss


def same_tensors(first, second):
    first, second = load_file(first), load_file(second)
    return first.keys() == second.keys() and all(torch.equal(first[name], second[name]) for name in first)


def curve(folder, name):
    return [(point.step, point.value) for point in EventAccumulator(str(folder / "curves")).Reload().Scalars(name)]


@pytest.fixture
def data(tmp_path):
    for index, slope in enumerate((-1, 0, 1)):
        photo, hair = portrait(160, slope)
        for place, pixels in (("images", photo.rgb), ("masks", hair)):
            (tmp_path / "données 髪" / place).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(tmp_path / "données 髪" / place / f"{index}.png")
    return tmp_path / "données 髪"


def test_a_gan_learns_and_leaves_curves_sheets_and_weights(tmp_path):
    outcome = duel(tmp_path, Duel(), steps=200)
    assert outcome.is_finished and outcome.scores["three"] == pytest.approx(3, abs=0.5)
    losses = curve(tmp_path / "duel", "training/loss")
    assert losses[-1][0] == 200 and losses[-1][1] < 0.4 * losses[0][1]
    assert (tmp_path / "duel/sheets/0000200.jpg").exists()
    assert load_file(outcome.weights)["0.weight"].dtype == torch.float16


def test_a_resumed_gan_equals_an_unbroken_one(tmp_path):
    duel(tmp_path / "whole", Duel(), steps=50)
    first = duel(tmp_path / "broken", Duel(interrupting(23)), steps=50)
    assert (first.steps, first.is_finished) == (23, False)
    assert duel(tmp_path / "broken", rest := Duel(), steps=50).is_finished and rest.calls == 27
    assert same_tensors(*(tmp_path / run / "duel/checkpoint.safetensors" for run in ("whole", "broken")))


def test_minutes_count_all_sittings(tmp_path):
    first = duel(tmp_path, Duel(), minutes=0.002)
    assert first.is_finished and duel(tmp_path, Duel(), minutes=0.002).steps == first.steps > 0


@pytest.mark.parametrize("factor", [float("nan"), 1e4])
def test_a_diverged_run_keeps_its_last_good_checkpoint(tmp_path, factor):
    duel(tmp_path / "good", Duel(interrupting(30)), steps=60)
    with pytest.raises(HairlightError, match="diverged at step 30 and the checkpoint of step 30 is kept"):
        duel(tmp_path / "bad", Duel(lambda step, loss: loss * factor if step > 30 else loss), steps=60, save_seconds=0)
    for file in ("duel.safetensors", "duel/checkpoint.safetensors"):
        assert same_tensors(tmp_path / "good" / file, tmp_path / "bad" / file)


def test_a_pickled_checkpoint_is_refused(tmp_path):
    (tmp_path / "duel").mkdir()
    torch.save({"step": 1}, tmp_path / "duel/checkpoint.safetensors")
    with pytest.raises(HairlightError, match="Cannot resume"):
        duel(tmp_path, Duel(), steps=1)


def test_an_unlabelled_class_adds_no_loss():
    logits = torch.randn(2, 2, 8, 8, requires_grad=True)
    labelled = torch.tensor([[True, False], [False, True]])
    mask_loss(logits, torch.ones(2, 2, 8, 8), labelled).backward()
    assert torch.equal(logits.grad.abs().sum((2, 3)) > 0, labelled)


def test_the_segmenter_learns_afresh(data, tmp_path):
    plans = Plan(steps=1, batch=2), Plan(steps=30, batch=2, rate=3)
    before, after = (train("segmenter", [data], tmp_path, plan, validation=[data], afresh=True) for plan in plans)
    assert before.scores["hair IoU"] < 0.4 and after.scores["hair IoU"] > 0.7
    losses = curve(tmp_path / "segmenter", "training/loss")
    assert losses[-1][1] < 0.6 * losses[0][1]


def test_a_resumed_segmenter_equals_an_unbroken_one_and_is_then_used(data, tmp_path, monkeypatch, capsys):
    def run(name, steps):
        options = ["--data", str(data), "-o", str(tmp_path / name), "--steps", str(steps), "--batch", "1", "--json"]
        assert main(["train", "segmenter", "--device", "cpu", *options]) == 0
        return json.loads(capsys.readouterr().out)

    # The first step of any run is the same, so a run of one step is one that was stopped there.
    assert [run("whole", 3)["steps"], run("broken", 1)["steps"], run("broken", 3)["steps"]] == [3, 1, 3]
    assert same_tensors(*(tmp_path / name / "segmenter/checkpoint.safetensors" for name in ("whole", "broken")))
    assert not same_tensors(tmp_path / "whole/segmenter.safetensors", weights_path("segmenter"))
    monkeypatch.setenv("HAIRLIGHT_WEIGHTS", str(tmp_path / "whole"))
    assert (weights_path("segmenter").parent, weights_path("renderer").parent) == (tmp_path / "whole", SHIPPED)
    with pytest.raises(HairlightError, match="not those of this version's segmenter"):
        load_weights(nn.Linear(1, 1), "segmenter")
    monkeypatch.setenv("HAIRLIGHT_WEIGHTS", str(data))
    with pytest.raises(HairlightError, match="no weights in"):
        weights_path("renderer")


def test_weights_with_no_run_are_not_overwritten(data, tmp_path):
    (tmp_path / "segmenter.safetensors").write_bytes(b"mine")
    with pytest.raises(HairlightError, match="choose another folder"):
        train("segmenter", [data], tmp_path, Plan(steps=1))


TEAMMATE = """
import os, sys
from pathlib import Path
from hairlight import trainer
from hairlight.cli import main
from hairlight.training.checkpoints import save_weights

class Watched(trainer.Loop):
    def run(self, *examples):
        outcome = super().run(*examples)
        save_weights(Path(f"rank{os.environ['RANK']}.safetensors"), self.recipe.network)
        return outcome

trainer.Loop = Watched
status = main(sys.argv[1:])
sys.exit(status or bool({"bpy", "zmq"} & sys.modules.keys()))
"""


def test_two_processes_train_one_network_without_bpy_or_zmq(data, tmp_path):
    (tmp_path / "teammate.py").write_text(TEAMMATE)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    options = ["--data", data, "-o", "run", "--steps", "2", "--batch", "1", "--rate", "20", "--device", "cpu", "--json"]
    command = [*torchrun, f"--master-port={port}", "teammate.py", "train", "segmenter", *options]
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | loopback, capture_output=True, timeout=900)
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout)["steps"] == 2
    assert same_tensors(tmp_path / "rank0.safetensors", tmp_path / "rank1.safetensors")
    assert not same_tensors(tmp_path / "rank0.safetensors", weights_path("segmenter"))
