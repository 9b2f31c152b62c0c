"""Commands from a cold start, and what they cost."""

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from figures import CPU_TIME

HAIRLIGHT = [sys.executable, "-m", "hairlight"]


def seconds(*command: str | Path, rounds: int = 1) -> float:
    """The median."""

    def now() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) if os.getenv(CPU_TIME) else time.perf_counter()

    def once() -> float:
        start = now()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return now() - start

    return statistics.median(once() for _ in range(rounds))


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    """Of this process so far, or with RUSAGE_CHILDREN of the largest command that it has run."""
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
