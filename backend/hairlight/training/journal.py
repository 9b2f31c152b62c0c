"""What a run shows of itself: a progress bar, TensorBoard curves and sample sheets."""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from ..core.files import replacing

STEPS_A_POINT = 20


class Journal:
    def __init__(self, folder: Path, step: int, is_kept: bool) -> None:
        self.folder, self.figures = folder, defaultdict[str, list[float]](list)
        # Points that an earlier sitting plotted after its last checkpoint are dropped.
        self.curves = SummaryWriter(str(folder / "curves"), purge_step=step + 1) if is_kept else None
        layout = "Training {percentage:3.0f}% |{bar}| {elapsed}<{remaining}{postfix}"
        self.bar = tqdm(total=1, bar_format=layout, leave=False, disable=None if is_kept else True)

    def __enter__(self) -> "Journal":
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()
        if self.curves:
            self.curves.close()

    def note(self, step: int, progress: float, figures: dict[str, float]) -> None:
        for name, figure in figures.items():
            self.figures[name].append(figure)
        self.bar.update(progress - self.bar.n)
        if step % STEPS_A_POINT == 0 or progress == 1:
            means = {name: fmean(values) for name, values in self.figures.items()}
            self.figures.clear()
            self.bar.set_postfix(means, refresh=False)
            self._plot("training", step, means)

    def show(self, step: int, sheet: NDArray[np.uint8], scores: dict[str, float]) -> None:
        with replacing(self.folder / "sheets" / f"{step:07}.jpg") as partial:
            Image.fromarray(sheet).save(partial, quality=90)
        self._plot("validation", step, scores)
        told = "".join(f", {name} {value:.4f}" for name, value in scores.items())
        tqdm.write(f"Saved step {step}{told}.", file=sys.stderr)

    def _plot(self, group: str, step: int, values: dict[str, float]) -> None:
        if self.curves:
            for name, value in values.items():
                self.curves.add_scalar(f"{group}/{name}", value, step)
