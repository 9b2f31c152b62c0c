"""A 4K frame.

`hairlight render` writes a 3840 x 2160 PNG of the demo over denoised Cycles at one sample, from so close that the hair
spans the picture's width. The hair is drawn in tiles: the step is the mean change across a tile's border, over that
between the rows nearby.
"""

import resource
import tempfile
from pathlib import Path
from unittest.mock import patch

import bpy
import inputs
import numpy as np
from commands import HAIRLIGHT, peak_megabytes, seconds
from figures import report, run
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

SUITE = "slow"
SIZE = 3840, 2160
OTHER_TILE = 800


def save_close_up(groom: Path, path: Path) -> Box:
    """Returns the part of the picture that is cut into tiles."""

    def tiled(depsgraph: bpy.types.Depsgraph) -> Box:
        view = camera_view(depsgraph, depsgraph.scene_eval.camera, SIZE)
        return drawing.screen_box(SceneReader().read(depsgraph).grooms[0], view)

    with quiet(), stored_settings():
        open_groom(groom, None, None, None)
        stage_scene(groom, lambda style: style, SIZE, 150, False, False, False)
        scene = bpy.context.scene
        scene.cycles.samples, scene.camera.data.lens = 1, 2.5 * scene.camera.data.lens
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
    with tempfile.TemporaryDirectory() as folder:
        blend, output = Path(folder) / "close.blend", Path(folder) / "frame.png"
        box = save_close_up(inputs.demo(), blend)
        size = "{}x{}".format(*SIZE)
        report("Time", seconds(*HAIRLIGHT, "render", blend, "--camera", "--size", size, "-o", output), "s")
        report("Peak memory", peak_megabytes(resource.RUSAGE_CHILDREN), "MB")
        pixels = hair_alone(blend)
        with patch.object(drawing, "TILE", OTHER_TILE):
            change = np.abs(hair_alone(blend) - pixels)
    steps = step_ratios(pixels, box.top) + step_ratios(pixels.swapaxes(0, 1), box.left)
    report("The hair's share of the picture", pixels[..., 3].mean() / 2.55, "%")
    report("The least step", min(steps))
    report("The greatest step", max(steps))
    report("The mean change with other tiles", change.mean(), "levels")


if __name__ == "__main__":
    run(main)
