"""Times the renderer beside the paper's networks, on one device and in one run."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from .core.frame import OVERVIEW_SIZE, Pixels, StrandFrame
from .core.look import DEFAULT, load_look
from .device import describe
from .engine import Engine
from .renderer.paper import PaperNetworks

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


def bench_frame(engine: Engine) -> dict[str, Any]:
    """Medians, from host memory to host memory. The two take turns, so that a busy moment slows both."""
    frame, codes = wall_of_hair(SIDE, SIDE), engine.codes(load_look(DEFAULT))
    paper, edges = PaperNetworks().eval().to(engine.device), torch.randn(1, 1, SIDE, SIDE)

    @torch.inference_mode()
    def run_paper() -> None:
        paper(edges.to(engine.device)).cpu()

    ours: list[float] = []
    theirs: list[float] = []
    for _ in range(1 + ROUNDS):  # the first round warms both up
        theirs.append(_milliseconds(run_paper))
        ours += [_milliseconds(lambda: engine.renderer.render(frame, codes)) for _ in range(FRAMES_A_ROUND)]
    frame_ms, paper_ms = statistics.median(ours[FRAMES_A_ROUND:]), statistics.median(theirs[1:])
    return {
        "frame_ms": round(frame_ms, 2),
        "paper_ms": round(paper_ms, 2),
        "speedup": round(paper_ms / frame_ms, 1),
        "size": [SIDE, SIDE],
        "device": describe(engine.device),
        "precision": str(engine.renderer.dtype).removeprefix("torch."),
        "threads": torch.get_num_threads(),
        "paper_parameters": sum(parameter.numel() for parameter in paper.parameters()),
    }
