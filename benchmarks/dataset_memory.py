"""Memory and open files of `hairlight dataset` and its worker over 1,000 small samples.

Usage: python benchmarks/dataset_memory.py [cycles|neural] [VIEWS]. A view is 200 samples in 2 sittings; 5 by default.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

PLAN = ["--styles=25", "--lengths=2", "--colors=4", "--identities=2", "--size=64", "--quality=2"]


def main(engine: str = "cycles", views: str = "5") -> None:
    readings, workers = {}, set()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "hairlight", "dataset", "-o", folder, *PLAN, "--engine", engine]
        with psutil.Popen([*command, "--views", views]) as job:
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
        print(f"{len(list(Path(folder, 'images').iterdir()))} samples by {len(workers)} worker process(es).")
    # The median, since a reading may fall in the middle of a render.
    tenths = np.array([np.median(part, axis=0) for part in np.array_split(np.array([*readings.values()]), 10)])
    for name, column in zip(("MB, command", "MB, worker", "Files, command", "Files, worker"), tenths.T, strict=True):
        print(f"{name}, in each tenth of the run:", column.round().astype(int).tolist())


if __name__ == "__main__":
    main(*sys.argv[1:])
