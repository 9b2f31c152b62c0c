"""From a camera move or a comb stroke to the picture, as the add-on does it: draw, send, render, receive.

Usage: python benchmarks/viewport.py GROOM...
"""

import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

import bpy
from rig import opened, orbit
from serving import connected

from hairlight.capture.drawing import DRAFT, FULL, StrandCamera
from hairlight.capture.geometry import Hair
from hairlight.capture.scene import SceneReader
from hairlight.core.client import Client
from hairlight.core.protocol import Layer, Render

SIZE, ROUNDS = 512, 5


def measure(depsgraph: bpy.types.Depsgraph, client: Client) -> str:
    snapshot, camera = SceneReader().read(depsgraph), StrandCamera()
    hair = snapshot.grooms[0].parts[0].shape
    figures = [f"{len(hair.strands):,} strands"]
    for name, detail in (("full", FULL), ("draft", DRAFT)):
        drawing, backend = [], []
        for turn in range(1 + ROUNDS):
            start = time.perf_counter()
            frames = camera.capture(snapshot, orbit(snapshot.grooms[0], 20 + 5 * turn, SIZE), detail)
            drawing.append(time.perf_counter() - start)
            client.call(Render([Layer(frame, groom.style) for groom, frame in frames]))
            backend.append(time.perf_counter() - start - drawing[-1])
        drawn, rendered = (1000 * statistics.median(times[1:]) for times in (drawing, backend))
        figures.append(f"{name}: {drawn:.0f} ms drawing + {rendered:.0f} ms backend")
    moved, start = replace(hair.strands, points=hair.strands.points * 1.01), time.perf_counter()
    assert Hair(moved.drawable(), hair).points
    return "; ".join([*figures, f"uploading an edit: {1000 * (time.perf_counter() - start):.0f} ms"])


if __name__ == "__main__":
    with connected() as (connection, _):
        for name in sys.argv[1:]:
            print(f"{Path(name).name}:", opened(Path(name), lambda depsgraph: measure(depsgraph, connection)))
