"""Running out of memory, and overflowing half precision. test_cuda_recovery.py has the same on a real GPU."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from hairlight.bench import wall_of_hair
from hairlight.core.errors import HairlightError
from hairlight.core.look import load_look
from hairlight.device import is_out_of_memory
from hairlight.recovery import SteadyRenderer
from hairlight.renderer.pipeline import Renderer

CODES = load_look("copper").codes


def with_room_for(monkeypatch, pixels):
    """Larger frames make the real allocator fail. Returns the list of the sizes tried."""
    render, tried = Renderer.render, []

    def cramped(self, frame, *rest):
        tried.append(frame.box.width * frame.box.height)
        if tried[-1] > pixels:
            torch.empty(2**60, dtype=torch.uint8)
        return render(self, frame, *rest)

    monkeypatch.setattr(Renderer, "render", cramped)
    return tried


def test_a_frame_too_large_for_memory_comes_out_the_same_in_tiles(engine, monkeypatch):
    frame = replace(wall_of_hair(650, 530), origin=(64, 32), centre=(389, 297))
    frame = replace(frame, dye=frame.pixels // 4)
    whole, steady = engine.renderer.render(frame, CODES), SteadyRenderer(engine.renderer)
    tried = with_room_for(monkeypatch, 200_000)
    difference = np.abs(steady.render(frame, CODES, "final").astype(int) - whole)
    for profile in (difference.mean(axis=(axis, 2)) for axis in (0, 1)):
        assert profile.mean() < 4 and np.abs(np.diff(profile)).max() < 1, "no seam"

    tried.clear()
    steady.render(frame, CODES, "strands")
    assert len(tried) == 4 and max(tried) <= 200_000
    steady.release()
    steady.render(frame, CODES, "strands")
    assert tried[4] == 650 * 530


def test_with_no_memory_at_all_it_says_so_and_the_next_frame_works(engine, monkeypatch):
    steady, frame = SteadyRenderer(engine.renderer), wall_of_hair(600, 40)
    with monkeypatch.context() as patch, pytest.raises(HairlightError, match="too little free memory on the CPU"):
        with_room_for(patch, 0)
        steady.render(frame, CODES, "final")
    assert np.array_equal(steady.render(frame, CODES, "final"), engine.renderer.render(frame, CODES))


def test_an_overflow_is_rendered_again_in_float32(monkeypatch):
    device, frame, render = torch.device("cpu"), wall_of_hair(64, 48), Renderer.render
    half, used = Renderer(device, torch.bfloat16), []

    def overflowing(self, *arguments):
        used.append(self.dtype)
        if self is half:
            raise FloatingPointError
        return render(self, *arguments)

    exact, steady = Renderer(device, torch.float32).render(frame, CODES), SteadyRenderer(half)
    monkeypatch.setattr(Renderer, "render", overflowing)
    for _ in range(2):
        assert np.array_equal(steady.render(frame, CODES, "final"), exact)
    assert used == [torch.bfloat16, torch.float32, torch.float32]


def test_output_that_is_never_finite_gets_a_sentence_and_the_next_frame_works(engine):
    frame = wall_of_hair(64, 48)
    with pytest.raises(HairlightError, match="no finite colors"):
        engine.render_frame(frame, replace(CODES, lighting=CODES.lighting * np.nan))
    assert np.array_equal(engine.render_frame(frame, CODES), engine.renderer.render(frame, CODES))


def test_other_errors_are_not_taken_for_a_lack_of_memory():
    assert is_out_of_memory(RuntimeError("MPS backend out of memory (MPS allocated: 5 GB)"))
    assert is_out_of_memory(RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"))
    assert not is_out_of_memory(RuntimeError("CUDA error: an illegal memory access was encountered"))
