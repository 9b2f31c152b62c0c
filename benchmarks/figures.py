"""How a benchmark reports. It is a script in this folder with a docstring, a `SUITE`, and a call of `run`:

    '''A title.

    The method, in Markdown, for docs/benchmarks.md.
    '''

    SUITE = "speed"  # in the default set, so about a minute at most; or "slow", which runs by name or with `all`

    def main() -> None:
        report("A frame", milliseconds(ours), "ms", ("Cycles", milliseconds(cycles)), times_less=60)

    if __name__ == "__main__":
        run(main)

It takes its files from inputs.py, and needs no arguments.
"""

import json
import os
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NoReturn, SupportsFloat

import psutil

# The runner's options reach a benchmark's process in these variables.
RECORD, CPU_TIME = "HAIRLIGHT_BENCH_RECORD", "HAIRLIGHT_BENCH_CPU_TIME"
clock = time.process_time if os.environ.get(CPU_TIME) else time.perf_counter


class NotRun(Exception):
    """This machine, or this run, lacks something that a benchmark needs."""


@dataclass(frozen=True)
class Figure:
    measure: str
    value: float
    unit: str = ""
    baseline: float | None = None
    against: str = ""  # what the baseline is
    target: str = ""
    met: bool | None = None

    @property
    def cells(self) -> list[str]:
        """The measure, the result, the baseline and the target."""
        beside = "" if self.baseline is None else f"{self.against}: {amount(self.baseline, self.unit)}"
        if self.baseline and self.value > 0 < self.baseline and self.unit != "dB":
            ratio = self.baseline / self.value
            beside += f" ({amount(ratio, 'x')} ours)" if ratio > 1 else f" (ours is {amount(1 / ratio, 'x')} that)"
        verdict = f"{self.target}: {'met' if self.met else 'MISSED'}" if self.target else ""
        return [self.measure, amount(self.value, self.unit), beside, verdict]


def amount(value: float, unit: str = "") -> str:
    """To three digits, or to a whole number."""
    digits = f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4):.3g}"
    return digits + (unit if unit in ("", "%", "°", "x") else f" {unit}")


def report(
    measure: str,
    value: SupportsFloat,
    unit: str = "",
    baseline: tuple[str, SupportsFloat] | None = None,
    *,
    at_most: float | None = None,
    at_least: float | None = None,
    times_less: float | None = None,
    times_more: float | None = None,
) -> None:
    """`baseline` is a name and a value in the same unit, from the same run.

    The target bounds the value, or says that it is at least `times_less` or at most `times_more` than the baseline.
    """
    ours, (against, theirs) = float(value), (baseline[0], float(baseline[1])) if baseline else ("", None)
    targets = {}
    if at_most is not None:
        targets[f"{amount(at_most, unit)} or less"] = ours <= at_most
    if at_least is not None:
        targets[f"{amount(at_least, unit)} or more"] = ours >= at_least
    if times_less is not None:
        targets[f"The baseline {amount(times_less, 'x')} ours or more"] = (
            theirs is not None and ours * times_less <= theirs
        )
    if times_more is not None:
        targets[f"{amount(times_more, 'x')} the baseline or less"] = theirs is not None and ours <= theirs * times_more
    figure = Figure(
        measure, ours, unit, theirs, against, ", ".join(targets), all(targets.values()) if targets else None
    )
    _record({"figure": asdict(figure)}, "; ".join(filter(None, figure.cells)))


def skip(reason: str) -> None:
    """Says that a part of a benchmark is left out. Raise NotRun to leave out all the rest."""
    _record({"not_run": reason}, f"Not run: {reason}")


def note(key: str, value: str) -> None:
    """Tells the runner of an `option` that was used, or of `hardware` besides the processor."""
    _record({key: value}, f"{key}: {value}")


def _record(entry: dict[str, object], line: str) -> None:
    if path := os.environ.get(RECORD):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")
    else:
        print(line, flush=True)


def now(backend: int | None = None) -> float:
    """`backend` is the id of a process that shares the work, whose CPU time counts too."""
    return clock() + (sum(psutil.Process(backend).cpu_times()[:2]) if backend and os.getenv(CPU_TIME) else 0)


def milliseconds(work: Callable[[], object], rounds: int = 5, warm_up: int = 1, backend: int | None = None) -> float:
    """The median."""

    def once() -> float:
        start = now(backend)
        work()
        return 1000 * (now(backend) - start)

    return statistics.median([once() for _ in range(warm_up + rounds)][warm_up:])


def run(main: Callable[[], object]) -> NoReturn:
    """Ends the process at once afterwards, since bpy can hang in its own teardown."""
    status = 0
    try:
        main()
    except NotRun as reason:
        skip(str(reason))
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
