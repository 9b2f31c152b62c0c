"""A 3840 x 2160 final frame: its time, its peak memory, and whether the tiles that the hair is drawn in show.

Usage: python benchmarks/large_frame.py GROOM [--samples N] [--suffix .png|.exr]. `hairlight demo` writes a groom.
The command runs on a copy of the file whose camera is so close that the hair spans the picture's width.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import bpy
import numpy as np
from numpy.typing import NDArray

from hairlight import api
from hairlight.capture import drawing
from hairlight.capture.final.optics import camera_view
from hairlight.capture.headless import during_render
from hairlight.capture.scene import SceneReader
from hairlight.core.view import Box
from hairlight.stills.opening import open_groom, quiet
from hairlight.stills.shot import stored_settings
from hairlight.stills.staging import stage_scene

SIZE = 3840, 2160
OTHER_TILE = 800


def save_close_up(groom: Path, samples: int, path: Path) -> Box:
    """Returns the part of the picture that is cut into tiles."""

    def tiled(depsgraph: bpy.types.Depsgraph) -> Box:
        view = camera_view(depsgraph, depsgraph.scene_eval.camera, SIZE)
        return drawing.screen_box(SceneReader().read(depsgraph).grooms[0], view)

    with quiet(), stored_settings():
        open_groom(groom, None, None, None)
        stage_scene(groom, lambda style: style, SIZE, 150, False, False, False)
        scene = bpy.context.scene
        scene.cycles.samples, scene.camera.data.lens = samples, 2.5 * scene.camera.data.lens
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
        return during_render(scene, tiled)


def hair_alone(path: Path) -> NDArray[np.float32]:
    pixels = np.array(api.render(api.shoot(path, SIZE, use_camera=True, hair_only=True)), np.float32)
    pixels[..., :3] *= pixels[..., 3:] / 255
    return pixels


def step_ratios(pixels: NDArray[np.float32], start: int) -> list[float]:
    """At each border between rows of tiles: the mean step across it, over that between the rows nearby."""
    steps = np.abs(np.diff(pixels, axis=0)).mean(axis=(1, 2))
    borders = range(start + drawing.TILE - 1, len(steps) - 8, drawing.TILE)
    nearby = {at: np.r_[steps[at - 8 : at], steps[at + 1 : at + 9]].mean() for at in borders}
    return [round(float(steps[at] / usual), 3) for at, usual in nearby.items() if usual > 0.1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groom", type=Path)
    parser.add_argument("--samples", type=int, default=1, help="of Cycles, which change its time but not its memory")
    parser.add_argument("--suffix", default=".png")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        blend, output = Path(folder) / "close.blend", Path(folder) / f"frame{options.suffix}"
        box, started = save_close_up(options.groom, options.samples, blend), time.perf_counter()
        arguments = ["render", str(blend), "--camera", "--size", "{}x{}".format(*SIZE), "-o", str(output)]
        subprocess.run([sys.executable, "-m", "hairlight", *arguments], check=True, stdout=subprocess.DEVNULL)
        seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
        cost = {"seconds": round(seconds), "cpu_seconds": round(usage.ru_utime + usage.ru_stime)}
        print(json.dumps({**cost, "peak_gb": round(peak, 2)}), flush=True)
        pixels = hair_alone(blend)
        with patch.object(drawing, "TILE", OTHER_TILE):
            change = np.abs(hair_alone(blend) - pixels)
    seams = {
        "hair_share": round(float(pixels[..., 3].mean() / 255), 2),
        "step_ratios": step_ratios(pixels, box.top) + step_ratios(pixels.swapaxes(0, 1), box.left),
        "mean_change_with_other_tiles": round(float(change.mean()), 3),
    }
    print(json.dumps(seams))


if __name__ == "__main__":
    main()
