"""The viewport, from small to large.

The add-on runs as in `viewport`, on generated hair with 12 points a strand. Opening runs from a new groom to its first
picture. A full frame runs from drawing the strands to receiving the picture. Memory is the growth of Blender's peak,
which with software OpenGL includes the GPU's. Each size has some multiple of the last one's strands or pixels, and its
target is 1.1 times that multiple.
"""

import statistics
import time
from itertools import pairwise
from pathlib import Path

import psutil
from artist import Artist, at_work, bpy, circling, open_strands
from figures import report, run

from hairlight.core.process import return_freed_memory

SUITE = "slow"
STRANDS = 1_000, 10_000, 100_000, 1_000_000
SIZES = (455, 256), (1440, 810), (3840, 2160)
SIDE, SIZED_STRANDS = 512, 30_000
UNITS = {"opening": "ms", "a move to the first picture": "ms", "a full frame": "ms", "memory": "MB"}


def peak_megabytes() -> float:
    """Linux's; it can be set back, unlike that of `getrusage`."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def measure(artist: Artist, count: int, size: tuple[int, int]) -> tuple[float, ...]:
    open_strands(count)
    artist.session.leave(bpy.context.scene)
    artist.session.viewports.clear()
    artist.viewport = None
    return_freed_memory()
    Path("/proc/self/clear_refs").write_text("5")
    before = psutil.Process().memory_info().rss / 1e6
    opening = artist.look(circling(0, *size))
    moves = [artist.look(circling(5 * step, *size)) for step in (1, 2, 3)]
    time.sleep(artist.addon.viewport.REST)
    return opening, statistics.median(moves), artist.settle(), peak_megabytes() - before


def report_series(names: list[str], amounts: list[int], results: list[tuple[float, ...]]) -> None:
    for index, (what, unit) in enumerate(UNITS.items()):
        report(f"{names[0]}: {what}", results[0][index], unit)
        for (less, few, small), (name, many, large) in pairwise(zip(names, amounts, results, strict=True)):
            report(f"{name}: {what}", large[index], unit, (less, small[index]), times_more=1.1 * many / few)


def main() -> None:
    with at_work() as artist:
        artist.preview()
        measure(artist, STRANDS[1], (SIDE, SIDE))  # compiles the shaders
        results = [measure(artist, count, (SIDE, SIDE)) for count in STRANDS]
        report_series([f"{count:,} strands" for count in STRANDS], list(STRANDS), results)
        results = [measure(artist, SIZED_STRANDS, size) for size in SIZES]
        report_series([f"{width} x {height}" for width, height in SIZES], [w * h for w, h in SIZES], results)


if __name__ == "__main__":
    run(main)
