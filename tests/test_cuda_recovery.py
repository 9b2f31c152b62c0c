"""Memory and precision on a real GPU."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from hairlight.bench import wall_of_hair
from hairlight.core.errors import HairlightError
from hairlight.core.look import load_look
from hairlight.engine import Engine
from hairlight.renderer.pipeline import Renderer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs an NVIDIA GPU")
CODES = load_look("copper").codes


@pytest.fixture
def gpu():
    engine = Engine("cuda")
    engine.render_frame(wall_of_hair(64, 64), CODES)  # the libraries take their workspaces
    engine.release()
    yield engine
    torch.cuda.set_per_process_memory_fraction(1.0)
    engine.release()


def allow(size):
    torch.cuda.set_per_process_memory_fraction(size / torch.cuda.get_device_properties(0).total_memory)


def difference(a, b):
    return np.abs(a.astype(int) - b).mean()


def test_release_gives_back_what_frames_took(gpu):
    before, frame = torch.cuda.memory_reserved(), wall_of_hair(1920, 1080)
    pictures = [gpu.render_frame(frame, CODES) for _ in range(5)]  # enough for a CUDA graph
    taken = torch.cuda.memory_reserved() - before
    gpu.release()
    assert torch.cuda.memory_reserved() - before < 0.25 * taken
    assert difference(gpu.render_frame(frame, CODES), pictures[0]) < 0.5


def test_a_frame_comes_out_the_same_in_half_of_the_memory(gpu):
    before, frame = torch.cuda.memory_reserved(), wall_of_hair(2560, 1440)
    torch.cuda.reset_peak_memory_stats()
    whole = gpu.render_frame(frame, CODES)
    needed = torch.cuda.max_memory_allocated() - before
    gpu.release()
    allow(before + needed / 2)
    failures = torch.cuda.memory_stats()["num_ooms"]
    for _ in range(4):
        assert difference(gpu.render_frame(frame, CODES), whole) < 4
    assert torch.cuda.memory_stats()["num_ooms"] > failures


def test_with_no_memory_it_says_so_and_the_next_frame_works(gpu):
    frame = wall_of_hair(1024, 1024)
    allow(1)
    with pytest.raises(HairlightError, match="too little free memory"):
        gpu.render_frame(frame, CODES)
    torch.cuda.set_per_process_memory_fraction(1.0)
    assert difference(gpu.render_frame(frame, CODES), gpu.renderer.render(frame, CODES)) < 0.5


def test_an_overflow_of_half_precision_is_rendered_in_float32(gpu):
    frame, exact = wall_of_hair(128, 128), Renderer(gpu.device, torch.float32)
    for factor in 2.0 ** np.arange(2, 24):
        codes = replace(CODES, lighting=CODES.lighting * np.float32(factor))
        try:
            gpu.renderer.render(frame, codes)
        except FloatingPointError:
            break
    else:
        pytest.fail("no look overflowed")
    assert difference(gpu.render_frame(frame, codes), exact.render(frame, codes)) < 0.5
    assert difference(gpu.render_frame(frame, CODES), gpu.renderer.render(frame, CODES)) < 2
