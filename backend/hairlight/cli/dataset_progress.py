"""A dataset's progress on the standard error: a bar on a terminal, a line now and then in a log, or JSON."""

import json
import sys
import time
from typing import TYPE_CHECKING

from tqdm import tqdm

from ..core.amounts import duration

if TYPE_CHECKING:
    from hairlight_dataset.job.generating import Progress

JSON_SECONDS, LOG_SECONDS = 0.5, 30  # between lines


class Meter:
    def __init__(self, as_json: bool) -> None:
        self._as_json, self._step, self._next_line = as_json, "", 0.0
        self._bar = tqdm(bar_format="{bar:24} {desc}", total=1) if sys.stderr.isatty() and not as_json else None

    def show(self, progress: "Progress") -> None:
        failed = f", {progress.failed:,} failed" if progress.failed else ""
        left = f", about {duration(progress.seconds_left)} left" if progress.seconds_left else ""
        line = f"{progress.step}: {progress.done:,} of {progress.samples:,} done{failed}{left}"
        if self._bar is not None:
            self._bar.n = progress.done / max(progress.samples, 1)
            self._bar.set_description_str(line)
        elif progress.step != self._step or time.monotonic() > self._next_line:
            print(json.dumps(vars(progress)) if self._as_json else line, file=sys.stderr, flush=True)
            self._step = progress.step
            self._next_line = time.monotonic() + (JSON_SECONDS if self._as_json else LOG_SECONDS)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
