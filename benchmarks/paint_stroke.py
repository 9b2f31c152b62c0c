"""From a move of a brush to the changed picture, through a real socket. The target is 150 ms on two cores.

Usage: python benchmarks/paint_stroke.py PORTRAIT...
"""

import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from serving import connected

from hairlight.core import sketch_editing as editing
from hairlight.core.client import Client
from hairlight.core.gestures import Gesture
from hairlight.core.painting_messages import FitStyle, OpenPhoto, Paint, PhotoKey

MOVES = 12
# Each goes from the cheek toward the chin, with a radius in millimeters.
BRUSHES = ((editing.draw_stroke, 2), (editing.comb, 10), (editing.paint_color, 10), (editing.erase_mask, 10))
START, END = (-40, 5), (-5, 35)  # millimeters from the mouth


def measure(path: Path, client: Client, server: psutil.Process) -> None:
    def call(request: Any) -> Any:
        return client.call(request, 600)

    opened = call(OpenPhoto(PhotoKey(path.name, file=path.read_bytes())))
    key = PhotoKey(path.name, opened.digest)
    beard = call(FitStyle(key, "full", opened.blank.color)).sketch
    anchor, picture, version = beard.anchor, opened.pixels.copy(), ""
    print("{}: {} x {}, face {:.0f} pixels wide".format(path.name, *beard.size, anchor.width))
    for brush, radius in BRUSHES:
        version = call(Paint(key, beard, version)).version
        sketch, gesture, edits, totals = beard, Gesture(beard, (0.7, 0.35, 0.15, 1)), [], []
        used = sum(server.cpu_times()[:2])
        for x, y in np.linspace(START, END, MOVES) * anchor.millimeter + (anchor.x, anchor.y):
            start = time.perf_counter()
            gesture.touch(x, y, radius * anchor.millimeter)
            sketch = brush(sketch, gesture)
            edits.append(time.perf_counter() - start)
            reply = call(Paint(key, sketch, version))
            (left, top), (height, width), version = reply.origin, reply.pixels.shape[:2], reply.version
            picture[top : top + height, left : left + width] = reply.pixels
            totals.append(time.perf_counter() - start)
        total, edit = (1000 * statistics.median(times[1:]) for times in (totals, edits))
        used = 1000 * (sum(server.cpu_times()[:2]) - used) / MOVES
        print(
            f"  {brush.__name__}: {total:.0f} ms (slowest {1000 * max(totals):.0f}), of which the brush {edit:.1f} ms;"
            f" the backend's CPU time {used:.0f} ms"
        )


if __name__ == "__main__":
    with connected() as (connection, pid):
        for name in sys.argv[1:]:
            measure(Path(name), connection, psutil.Process(pid))
