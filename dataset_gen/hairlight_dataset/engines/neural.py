"""The quick engine: Hairlight's renderer draws the beard over the plate, in the plate's light."""

from dataclasses import replace

import bpy
import numpy as np

from hairlight import api
from hairlight.capture.drawing import StrandCamera
from hairlight.capture.geometry import Detail, Hair, Solid
from hairlight.capture.grooms import Placed, Snapshot
from hairlight.capture.headless import during_render
from hairlight.core.color import to_linear, to_srgb
from hairlight.core.frame import COVERAGE, StrandFrame
from hairlight.core.look import load_look
from hairlight.core.pigment import WHITE, HairColor, graying
from hairlight.core.strands import Floats, Strands
from hairlight.core.style import Style

from .engine import Engine
from .labels import BeardLayer
from .plate import Plate

STYLE = replace(Style.of(load_look("chestnut")), light="scene", gloss=0.6)
# Strands keep their true width, so that the mask says how much skin they really hide.
TRUE_WIDTH = Detail(np.inf, 0.0, 1.5)
# The strands' dye is not a color here: each channel marks those that are white at one of these shares of gray.
GRAY_LEVELS = np.float32([0.15, 0.35, 0.55, 0.8])
BEHIND = 0.004  # metres beyond which an object of the plate hides the beard


class NeuralEngine(Engine):
    renders_again = False

    def __init__(self, device: str) -> None:
        self._renderer = api.engine(device)
        super().__init__("cpu" if self._renderer.device.type == "cpu" else device)

    def dress(self, plate: Plate, strands: Strands, shadow: Floats) -> None:
        self._frame, self._layer = _draw(plate, strands), BeardLayer.empty(plate.view.width)
        if not (frame := self._frame):
            return
        assert frame.depth is not None and frame.orientation is not None
        part = frame.box.slices
        others = (kind for kind in plate.covers if kind != "skin")
        hidden = sum(plate.covers[kind][part] * (frame.depth > plate.depths[kind][part] + BEHIND) for kind in others)
        self._layer.alpha[part] = frame.pixels[..., COVERAGE] / 255 * np.clip(1 - hidden, 0, 1)
        self._layer.depth[part] = frame.depth
        self._layer.orientation[part] = frame.orientation[..., :2] / 127.5 - 1

    def paint(self, plate: Plate, under: Floats, color: HairColor) -> BeardLayer:
        if self._frame:
            part = self._frame.box.slices
            under[part] += (self._hair(self._frame, color) - under[part]) * self._layer.alpha[part][..., None]
        return self._layer

    def _hair(self, frame: StrandFrame, color: HairColor) -> Floats:
        """Linear RGB."""
        assert frame.dye is not None
        dye = None
        if color.gray:
            weights = [np.interp(color.gray, [0, *GRAY_LEVELS, 1], row) for row in np.eye(6)[1:]]
            white = frame.dye @ np.float32(weights[:-1]) + 255 * weights[-1]
            dye = (white[..., None] * np.r_[to_srgb(WHITE.albedo), 1]).astype(np.uint8)
        style = replace(STYLE, swatch=(*to_srgb(color.albedo).tolist(), 1))
        pixels = self._renderer.render([(replace(frame, dye=dye), style)])[1]
        return to_linear(np.arange(256, dtype=np.float32) / 255)[pixels[..., :3]]


def _draw(plate: Plate, strands: Strands) -> StrandFrame | None:
    """None if the head hides all of the beard."""
    marks = np.repeat(graying(strands)[:, None] < GRAY_LEVELS, strands.counts, axis=0).astype(np.float32)
    triangles = plate.head.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)

    def draw(_: bpy.types.Depsgraph) -> StrandFrame | None:
        hair = Placed(Hair(replace(strands, dyes=marks)), np.eye(4), 0)
        snapshot = Snapshot(
            [(hair, STYLE)], [Placed(Solid(plate.head.vertices, triangles), np.eye(4), 1)], plate.lights
        )
        frames = StrandCamera().capture(snapshot, plate.view, TRUE_WIDTH, ["depth", "orientation"])
        return frames[0][1] if frames else None

    # Only its GPU context is wanted, so the scene is an empty one, which takes no time to evaluate.
    empty = bpy.data.scenes.new("Empty")
    empty.camera, empty.render.resolution_percentage = bpy.context.scene.camera, 1
    try:
        return during_render(empty, draw)
    finally:
        bpy.data.scenes.remove(empty)
