"""Times the renderer beside the paper's networks, on one device and in one run."""

import copy
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from .core.frame import OVERVIEW_SIZE, Pixels, StrandFrame
from .core.look import DEFAULT, load_look
from .device import describe
from .engine import Engine
from .renderer.paper import PaperNetworks
from .renderer.pipeline import Renderer

SIDE = 512
ROUNDS, FRAMES_A_ROUND = 5, 10


def wall_of_hair(width: int, height: int, seed: int = 0) -> StrandFrame:
    """A frame that wavy strands cover from edge to edge."""
    random = np.random.default_rng(seed).integers(20, 256, 4096)

    def draw(columns: int, rows: int) -> Pixels:
        y, x = np.ogrid[:rows, :columns]
        wave = np.sin(y * 12 / rows + x * 3 / columns)
        strand = (x + wave * columns / 20).astype(int)
        shading = 130 + 40 * wave + random[strand // 6] / 8
        return np.dstack([random[strand], shading, random[-strand], np.full_like(strand, 255)]).astype(np.uint8)

    overview = draw(OVERVIEW_SIZE, OVERVIEW_SIZE)
    return StrandFrame(
        draw(width, height), (0, 0), overview, (width / 2, height / 2), max(width, height) / OVERVIEW_SIZE
    )


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def psnr(picture: Pixels, exact: Pixels) -> float:
    """Of the colors, in decibels."""
    return float(10 * np.log10(255**2 / (np.square(picture[..., :3] - exact[..., :3].astype(float)).mean() + 1e-9)))


@torch.inference_mode()
def bench_frame(engine: Engine) -> dict[str, Any]:
    """Medians, from host memory to host memory. All take turns, so that a busy moment slows each of them."""
    renderer, device, codes = engine.renderer, engine.device, engine.codes(load_look(DEFAULT))
    frames, wide = [wall_of_hair(SIDE, SIDE, seed) for seed in range(FRAMES_A_ROUND)], wall_of_hair(1920, 1080)
    paper, edges = PaperNetworks().eval().to(device), torch.randn(1, 1, SIDE, SIDE)
    works: dict[str, list[Callable[[], object]]] = {
        "frame_ms": [partial(renderer.render, frame, codes) for frame in frames],
        "paper_ms": [lambda: paper(edges.to(device)).cpu()],
        "frame_1080p_ms": [partial(renderer.render, wide, codes)] * 2,
    }
    if renderer.dtype != torch.float32:  # elsewhere bfloat16 is emulated, and slower
        halved = copy.deepcopy(paper).bfloat16()
        works["paper_bf16_ms"] = [lambda: halved(edges.to(device, torch.bfloat16)).cpu()]
    rounds = [{name: [*map(_milliseconds, some)] for name, some in works.items()} for _ in range(1 + ROUNDS)]
    # The first round warms them up.
    times = {name: statistics.median(took for each in rounds[1:] for took in each[name]) for name in works}
    exact = Renderer(torch.device("cpu"), torch.float32).render(frames[0], codes)
    return {
        **{name: round(took, 2) for name, took in times.items()},
        "speedup": round(times["paper_ms"] / times["frame_ms"], 1),
        "psnr_db": round(psnr(renderer.render(frames[0], codes), exact), 1),
        "size": [SIDE, SIDE],
        "device": describe(device),
        "precision": str(renderer.dtype).removeprefix("torch."),
        "threads": torch.get_num_threads(),
        "paper_parameters": sum(parameter.numel() for parameter in paper.parameters()),
    }
