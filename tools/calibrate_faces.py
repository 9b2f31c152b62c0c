"""Finds where on our head each of the face mesh's landmarks lies, by running it on renders from several sides."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from hairlight.faces.finding import find_faces
from hairlight.faces.warping import PLACES_FILE
from hairlight.photos import open_photo
from hairlight.stills.opening import clear_scene, quiet
from hairlight_dataset.engines.building import set_up_cycles
from hairlight_dataset.head.fitting.poses import transformed
from hairlight_dataset.head.fitting.template import template
from hairlight_dataset.head.heads import Head
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.scene.figure import build_figure
from hairlight_dataset.scene.stage import set_stage
from hairlight_dataset.scene.staging import SENSOR, Light, Staging

SIZE = 320
VIEWS = [(yaw, pitch) for yaw in (0, 0, 8, 18, 30, 40) for pitch in (-8, 0, 10)]
STAGING = Staging("softbox", 85, 0.95, 0, (Light("Key", 20, 25, 35, 0.7, (1, 1, 1)),), (0.4, 0.4, 0.4), "plain")


def render_sitter(number: int, yaw: float, pitch: float = 0) -> tuple[NDArray, Head, Callable[[NDArray], NDArray]]:
    """A picture of a bald person, their head, and the projection from its frame to pixels."""
    clear_scene()
    scene = bpy.context.scene
    set_stage(scene, replace(STAGING, pitch=pitch), yaw)
    set_up_cycles(scene, SIZE, 6)
    head = build_figure(replace(draw_identity(0, number), scalp_style=None)).head
    with TemporaryDirectory() as folder, quiet():
        scene.render.filepath = f"{folder}/sitter.png"
        bpy.ops.render.render(write_still=True)
        rgb = open_photo(Path(scene.render.filepath)).rgb
    to_camera = np.array(scene.camera.matrix_world.inverted())

    def project(points: NDArray) -> NDArray:
        seen = transformed(points, to_camera)
        return SIZE * (0.5 + STAGING.lens / SENSOR * seen[:, :2] / seen[:, 2:] * [-1, 1])

    return rgb, head, project


def main() -> None:
    standard = template().head.vertices
    candidates = np.flatnonzero(template().outer & (template().head.ears < 0.1) & (standard[:, 1] < 0.08))
    candidates = candidates[standard[candidates, 2] > -0.13]
    errors = np.zeros((468, len(candidates)))
    for number, (yaw, pitch) in enumerate(VIEWS):
        rgb, head, project = render_sitter(number, yaw, pitch)
        errors += cdist(find_faces(rgb)[0].landmarks[:, :2], project(head.vertices[candidates]))
        # The mirrored picture is of the same, symmetric head from its other side.
        mirrored = [SIZE, 0] + [-1, 1] * project(head.vertices[candidates] * [-1, 1, 1])
        errors += cdist(find_faces(rgb[:, ::-1])[0].landmarks[:, :2], mirrored)
    header = (
        "Where each landmark of the face mesh lies on the standard man, in millimetres. See tools/calibrate_faces.py."
    )
    np.savetxt(PLACES_FILE, 1000 * standard[candidates[errors.argmin(axis=1)]], "%.1f", header=header)
    print(f"The landmarks lie {errors.min(axis=1).mean() / (2 * len(VIEWS)):.1f} pixels from their places on average.")


if __name__ == "__main__":
    main()
