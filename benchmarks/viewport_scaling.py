"""The viewport, from small to large.

The add-on runs as in `viewport`, on generated hair with 12 points a strand. Opening runs from a new groom to its first
picture. A full frame runs from drawing the strands to receiving the picture. Memory is how far Blender's peak
rises, with software OpenGL's. Each size has some multiple of the last one's strands or pixels, and its
target is 1.1 times that multiple.
"""

import gc
import statistics
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import psutil
from artist import PROFILE, Artist, at_work, bpy, circling, open_strands
from figures import report, run

from hairlight.core.process import return_freed_memory

SUITE = "slow"
SERIES = {
    "strands": {f"{count:,} strands": (count, (512, 512)) for count in (1_000, 10_000, 100_000, 1_000_000)},
    "pixels": {"{} x {}".format(*size): (30_000, size) for size in ((455, 256), (1440, 810), (3840, 2160))},
}
UNITS = {"opening": "ms", "a move to the first picture": "ms", "a full frame": "ms", "memory": "MB"}


def peak_megabytes() -> float:
    """Linux's; it can be set back, unlike that of `getrusage`."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def forget(artist: Artist) -> None:
    artist.session.leave(bpy.context.scene)
    artist.session.viewports.clear()
    artist.viewport = None
    gc.collect()
    return_freed_memory()


def measure(artist: Artist, count: int, size: tuple[int, int], idle_megabytes: float = 0) -> tuple[float, ...]:
    forget(artist)
    open_strands(count)
    Path("/proc/self/clear_refs").write_text("5")
    opening = artist.look(circling(0, *size))
    moves = [artist.look(circling(5 * step, *size)) for step in (1, 2, 3)]
    time.sleep(artist.addon.viewport.REST)
    return opening, statistics.median(moves), artist.settle(), peak_megabytes() - idle_megabytes


def report_series(cases: dict[str, tuple[int, tuple[int, int]]]) -> None:
    with at_work() as artist:
        artist.preview()
        measure(artist, 5_000, (64, 64))  # compiles the shaders
        forget(artist)
        idle = psutil.Process().memory_info().rss / 1e6
        results = {name: measure(artist, *case, idle) for name, case in cases.items()}
    amounts = {name: count * width * height for name, (count, (width, height)) in cases.items()}
    for index, (what, unit) in enumerate(UNITS.items()):
        smallest = next(iter(cases))
        report(f"{smallest}: {what}", results[smallest][index], unit)
        for less, name in pairwise(cases):
            baseline, multiple = (less, results[less][index]), amounts[name] / amounts[less]
            report(f"{name}: {what}", results[name][index], unit, baseline, times_more=1.1 * multiple)


def main() -> None:
    """Each series has a process of its own, since one's freed memory would hide the next one's."""
    if sys.argv[1:]:
        return report_series(SERIES[sys.argv[1]])
    with PROFILE:
        for name in SERIES:
            subprocess.run([sys.executable, __file__, name], check=True)


if __name__ == "__main__":
    run(main)
