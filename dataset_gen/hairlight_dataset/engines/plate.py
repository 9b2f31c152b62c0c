"""A sitting rendered without a beard: the picture and the labels that all of its samples start from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import grey_closing

from hairlight.capture.final.optics import camera_view
from hairlight.capture.lamps import SkyReader, read_lamp
from hairlight.core.lights import Lights
from hairlight.core.strands import Floats
from hairlight.core.view import View, transform

from ..head.heads import Head
from ..head.landmarks import landmarks
from ..samples import Sitting
from ..scene.parts import materials_by_kind
from .building import build_sitting
from .classes import part_classes
from .passes import COVER_DEPTH, add_cover, render_passes

TO_OPENCV = np.diag([1.0, -1, -1, 1])
STRANDED = ("hair", "brow")
STRAND_GAP = 0.003  # metres
HIDDEN_BEYOND = 0.008  # metres that a landmark may lie behind the surface seen at its pixel


@dataclass(frozen=True, eq=False)
class Plate:
    head: Head
    view: View
    lights: Lights
    color: Floats  # (H, W, 3) linear
    normals: Floats  # (H, W, 3)
    covers: dict[str, Floats]  # (H, W): how much of each pixel a kind of object covers
    depths: dict[str, Floats]  # and how far along the camera's axis it is there

    @cached_property
    def _kinds(self) -> NDArray[np.intp]:
        """For each pixel, the index in `covers` of what fills most of it; -1 for the background."""
        covers = np.stack(list(self.covers.values()))
        return np.where(covers.sum(axis=0) >= 0.5, covers.argmax(axis=0), -1)

    @cached_property
    def depth(self) -> Floats:
        """Zero for the background."""
        return np.choose(self._kinds + 1, [np.float32(0), *self.depths.values()])

    @cached_property
    def intrinsics(self) -> NDArray[np.float64]:
        ahead = transform(np.linalg.inv(self.view.to_camera), [0, 0, -1])
        centre, focal = self.view.pixels(ahead), self.view.focal
        return np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]])

    @cached_property
    def points(self) -> Floats:
        """(H, W, 3): what each pixel shows, in the world."""
        rows, columns = np.indices(self.depth.shape) + 0.5
        rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(self.intrinsics).T
        to_world = np.linalg.inv(TO_OPENCV @ self.view.to_camera)
        return transform(to_world, rays * self.depth[..., None]).astype(np.float32)

    @cached_property
    def classes(self) -> NDArray[np.uint8]:
        shown = {kind: self._kinds == index for index, kind in enumerate(self.covers)}
        # Skin that shows between the strands of a brow or a short cut is still brow or hair.
        gap = round(STRAND_GAP * self.view.focal / np.linalg.norm(self.view.to_camera[:3, 3])) // 2 * 2 + 1
        for kind in filter(shown.__contains__, STRANDED):
            between = shown["skin"] & (grey_closing(self.covers[kind], gap) > 0.25)
            shown[kind], shown["skin"] = shown[kind] | between, shown["skin"] & ~between
        classes = np.zeros(self.depth.shape, np.uint8)
        for kind, here in shown.items():
            classes[here] = part_classes(self.head, kind, self.points[here])
        return classes

    @cached_property
    def facts(self) -> dict[str, Any]:
        marks, to_camera = landmarks(self.head), TO_OPENCV @ self.view.to_camera
        pixels = self.view.pixels(marks)
        x, y = np.floor(pixels).astype(int).clip(0, self.view.width - 1).T
        is_hidden = (self.depth[y, x] > 0) & (transform(to_camera, marks)[:, 2] > self.depth[y, x] + HIDDEN_BEYOND)
        is_inside = ((pixels >= 0) & (pixels < self.view.width)).all(axis=1)
        return {
            "camera_matrix": self.intrinsics.round(4).tolist(),
            "world_to_camera": to_camera.round(7).tolist(),
            "landmarks": pixels.round(2).tolist(),
            "landmarks_3d": marks.astype(float).round(5).tolist(),
            "landmarks_visible": (is_inside & ~is_hidden).tolist(),
        }


def render_plate(sitting: Sitting, on_gpu: bool, keep_geometry: bool) -> Plate:
    """Leaves the sitting's scene open. With `keep_geometry`, Cycles holds on to it for further renders."""
    figure, scene = build_sitting(sitting), bpy.context.scene
    scene.render.use_persistent_data = keep_geometry
    scene.cycles.device, scene.cycles.denoising_use_gpu = "GPU" if on_gpu else "CPU", on_gpu
    bpy.context.view_layer.use_pass_normal = True
    kinds = materials_by_kind(figure.skin, filter(None, (figure.scalp, *figure.parts)))
    for kind, materials in kinds.items():
        add_cover(kind, materials)
    passes = render_passes(scene)
    covers = {kind: passes[kind][..., 0] for kind in kinds}
    depths = {kind: passes[COVER_DEPTH.format(kind)][..., 0] / np.maximum(covers[kind], 1e-6) for kind in covers}
    view = camera_view(bpy.context.evaluated_depsgraph_get(), scene.camera, (sitting.size, sitting.size))
    lamps = [read_lamp(item.data, np.array(item.matrix_world)) for item in scene.objects if item.type == "LIGHT"]
    lights = Lights(tuple(lamps), SkyReader().read(scene.world))
    return Plate(figure.head, view, lights, passes["Combined"], passes["Normal"], covers, depths)
