"""What a GPU's frames and batches go through, on the CPU, with stand-ins for CUDA's streams and graphs."""

import subprocess
import sys
import weakref
from dataclasses import replace
from functools import partial
from unittest.mock import MagicMock

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from hairlight.bench import psnr, wall_of_hair
from hairlight.core.frame import STAGES
from hairlight.core.look import load_look
from hairlight.renderer import launching

CODES = load_look("copper").codes
NUMBERS, PIXELS = np.zeros(1, np.float32), np.full((8, 8, 4), 7, np.uint8)


@pytest.fixture
def launch(monkeypatch):
    inputs = launching._Inputs
    monkeypatch.setattr(launching, "_Inputs", lambda numbers, sizes, _: inputs(numbers, sizes, False))
    for name in ("stream", "current_stream"):
        monkeypatch.setattr(torch.cuda, name, MagicMock())
    launcher = launching.Launcher(torch.device("cpu"))
    launcher._stream = MagicMock()
    return launcher


class Recording:
    def __init__(self, work, inputs, device, _pool):
        self.work, self.inputs, self.device = work, inputs, device

    @property
    def graph(self):
        return self

    def pool(self):
        return None

    def replay(self):
        self.picture, self.is_finite = self.inputs.run(self.work, self.device)


def add(amount, _numbers, images):
    return images[0] + amount, torch.tensor(True)


def test_a_failed_recording_still_gives_pictures_and_is_not_repeated(launch, monkeypatch):
    failing, work = MagicMock(side_effect=RuntimeError("not permitted when stream is capturing")), partial(add, 1)
    monkeypatch.setattr(launching, "_Recording", failing)
    with pytest.warns(UserWarning, match="A CUDA graph could not be recorded"):
        pictures = [launch(work, NUMBERS, [PIXELS + step]) for step in range(5)]
    assert [picture[0, 0, 0] for picture in pictures] == [8, 9, 10, 11, 12] and failing.call_count == 1


def test_no_graph_outlives_one_that_was_dropped(launch, monkeypatch):
    alive, counts = weakref.WeakSet(), []
    monkeypatch.setattr(launching, "_Recording", lambda *given: alive.add(made := Recording(*given)) or made)
    for amount in range(launching.KEPT_GRAPHS + 2):
        work = partial(add, amount)
        for step in range(3):
            assert np.array_equal(launch(work, NUMBERS, [PIXELS + step]), PIXELS + step + amount)
        counts.append(len(alive))
    assert counts == [*range(1, launching.KEPT_GRAPHS + 1), 1, 2]


def test_a_bucket_leaves_no_line_where_the_pictures_edge_cuts_hair(engine, launch, monkeypatch):
    frame = wall_of_hair(224, 160)
    plain = engine.renderer.render(frame, CODES)
    monkeypatch.setattr(engine.renderer, "_launch", launch)
    padded = engine.renderer.render(frame, CODES)
    assert np.array_equal(padded[..., 3], plain[..., 3]) and psnr(padded, plain) > 30


@pytest.mark.parametrize("stage", STAGES)
def test_a_frames_work_neither_waits_for_the_device_nor_sends_to_it(engine, monkeypatch, stage):
    used, frame = set(), wall_of_hair(64, 64)
    frame = replace(frame, dye=frame.pixels // 4, light_color=frame.pixels, brightness=1.0)

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operator, _types, args=(), kwargs=None):
            used.add(operator.overloadpacket.__name__)
            return operator(*args, **kwargs or {})

    def watched(work, numbers, images):
        inputs = launching._Inputs(numbers, [image.shape[:2] for image in images], False).fill(numbers, images)
        work(inputs.numbers, inputs.images)  # the first run makes the constants
        with Watch():
            work(inputs.numbers, inputs.images)

    monkeypatch.setattr(engine.renderer, "_launch", watched)
    engine.renderer.render(frame, CODES, stage)
    waits = {"item", "_local_scalar_dense", "is_nonzero", "nonzero", "masked_select", "index", "index_put_", "bincount"}
    assert "stack" in used and not used & (waits | {"lift_fresh", "quantile", "equal"})


SIGNALLED = """
import itertools, os, signal, torch
from hairlight.training.feeding import feed

os.cpu_count = lambda: 2
signal.signal(signal.SIGTERM, lambda *_: None)
batches = feed(lambda *_: {}, itertools.repeat(([0], 1, 0.0)), torch.device("meta"), 1)
next(batches)
os.killpg(0, signal.SIGTERM)
print(len([*itertools.islice(batches, 20)]))
batches.close()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the workers must be forked")
def test_the_workers_outlive_a_sigterm_to_the_runs_process_group():
    ended = subprocess.run([sys.executable, "-c", SIGNALLED], capture_output=True, text=True, start_new_session=True)
    assert (ended.returncode, ended.stdout) == (0, "20\n"), ended.stderr
