"""A dataset's memory.

The resident memory and open files of `hairlight dataset` and its worker, over 1,000 `cycles` samples at 64 x 64. They
are of two identities, and the worker grows once it keeps both. Each figure is the median of a tenth of the run.
"""

import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import psutil
from commands import HAIRLIGHT
from figures import report, run

SUITE = "slow"
PLAN = ["--styles=25", "--lengths=2", "--colors=4", "--identities=2", "--size=64", "--quality=2"]


def main() -> None:
    readings, workers = {}, set()
    with tempfile.TemporaryDirectory() as folder:
        command = [*HAIRLIGHT, "dataset", "-o", folder, *PLAN, "--views=5", "--engine=cycles"]
        with psutil.Popen(command) as job:
            while job.poll() is None:
                with suppress(psutil.NoSuchProcess, ValueError):  # between two workers, or after the last
                    (worker,) = job.children()
                    reading = [each.memory_info().rss / 1e6 for each in (job, worker)] + [
                        job.num_fds(),
                        worker.num_fds(),
                    ]
                    if done := len(list(Path(folder, "records").glob("*"))):
                        readings[done] = reading
                        workers.add(worker.pid)
                time.sleep(0.1)
        if job.returncode:
            raise subprocess.CalledProcessError(job.returncode, command)
        report(f"Worker processes for {len(list(Path(folder, 'images').iterdir())):,} samples", len(workers))
    # The median, since a reading may fall in the middle of a render.
    tenths = np.array([np.median(part, axis=0) for part in np.array_split(np.array([*readings.values()]), 10)])
    names = product((("memory", "MB"), ("open files", "")), ("command", "worker"))
    for ((what, unit), whose), column in zip(names, tenths.T, strict=True):
        report(f"The {whose}'s {what}, in the last tenth", column[-1], unit, ("The first tenth", column[0]))


if __name__ == "__main__":
    run(main)
