"""One job at sizes that grow tenfold, in a process of its own, so that its peak of memory is its own."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from itertools import pairwise
from pathlib import Path
from typing import Any

from commands import peak_megabytes
from figures import milliseconds, report

from hairlight import cli

MOST = 11  # times the cost, for ten times the job
Job = Callable[[Any, Path], object]  # takes an input, and a folder for its output


def climb(name: str, job: Job, rungs: Mapping[str, Any]) -> None:
    """Reports each size against the one before it. The smallest is done twice, the first time to warm up."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        first = next(iter(rungs.values()))
        _, *costs = (process.submit(_cost, job, given).result() for given in (first, *rungs.values()))
    steps = list(pairwise(zip(rungs, costs, strict=True)))
    for (smaller, (before, _)), (size, (seconds, _)) in steps:
        report(f"{name}, {size}", seconds, "s", (smaller, before), times_more=MOST)
    (smaller, (_, before)), (size, (_, peak)) = steps[-1]
    report(f"{name}, {size}: peak memory", peak, "MB", (smaller, before), times_more=MOST)


def _cost(job: Job, given: Any) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        return milliseconds(partial(job, given, Path(folder)), 1, 0) / 1000, peak_megabytes()


def command(words: str, given: object, folder: Path) -> None:
    """A job: a command of `hairlight`, in which {} stands for the input, and DIR for the folder."""
    arguments = [word.replace("DIR", os.fspath(folder)).replace("{}", str(given)) for word in words.split()]
    with redirect_stdout(StringIO()):
        if cli.main(arguments):
            raise RuntimeError(f"`hairlight {words}` failed.")
