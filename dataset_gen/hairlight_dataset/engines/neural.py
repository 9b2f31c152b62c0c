"""The quick engine: Hairlight's renderer draws the beard over the plate, in the plate's light."""

from dataclasses import replace

import bpy
import numpy as np
from scipy.ndimage import gaussian_filter

from hairlight import api
from hairlight.capture.drawing import StrandCamera
from hairlight.capture.geometry import Detail, Hair, Solid
from hairlight.capture.grooms import Placed, Snapshot
from hairlight.capture.headless import during_render
from hairlight.core.color import to_linear, to_srgb
from hairlight.core.frame import COVERAGE, RANDOM_HUE, StrandFrame
from hairlight.core.look import LUMA, load_look
from hairlight.core.pigment import WHITE, HairColor, graying
from hairlight.core.strands import Floats, Strands
from hairlight.core.style import Style
from hairlight.core.view import Box

from .classes import CLASSES
from .engine import Engine
from .labels import BeardLayer
from .plate import Plate

STYLE = replace(Style.of(load_look("chestnut")), light="scene", gloss=0.3)
# As thin as strands can be drawn without breaking into dots, so that stubble stays sparse.
THIN = Detail(np.inf, 0.8, 1.5)
DRAWN_SIDE = 512  # pixels; drawn much smaller, strands of that width would close every gap
# The strands' dye is not a color here: each channel marks those that are white at one of these shares of gray.
GRAY_LEVELS = np.array([0.15, 0.35, 0.55, 0.8], np.float32)
STRANDS_OVER_CLUMPS = 5.0  # a beard is small on screen, where the renderer would show clumps alone
SOFTNESS = 0.4  # pixels, as Cycles' filter has
SHADE_SPREAD = 1.5
BEHIND = 0.004  # metres beyond which an object of the plate hides the beard


class NeuralEngine(Engine):
    renders_again = False

    def __init__(self, device: str) -> None:
        self._engine = api.engine(device)
        super().__init__("cpu" if self._engine.device.type == "cpu" else device)

    def dress(self, plate: Plate, strands: Strands, shadow: Floats) -> None:
        self._scale = max(round(DRAWN_SIDE / plate.view.width), 1)
        self._frame, self._layer = _draw(plate, strands, self._scale), BeardLayer.empty(plate.view.width)
        if not (frame := self._frame):
            return
        assert frame.depth is not None and frame.orientation is not None
        self._part = part = tuple(slice(s.start // self._scale, -(-s.stop // self._scale)) for s in frame.box.slices)
        cover = frame.pixels[..., COVERAGE, None] / np.float32(255)
        weighted = np.dstack([np.ones_like(cover), frame.depth, frame.orientation[..., :2] / 127.5 - 1]) * cover
        soft = gaussian_filter(self._shrunk(frame, weighted), (SOFTNESS, SOFTNESS, 0))
        means = soft[..., 1:] / np.maximum(soft[..., :1], 1e-20)
        depth, others = means[..., 0], (kind for kind in plate.covers if kind != "skin")
        hidden = sum(plate.covers[kind][part] * (depth > plate.depths[kind][part] + BEHIND) for kind in others)
        self._layer.alpha[part] = soft[..., 0] * np.clip(1 - hidden, 0, 1)
        self._layer.depth[part], self._layer.orientation[part] = depth, means[..., 1:]
        skin = plate.color[plate.classes == CLASSES["skin"]]
        bounce = 0.7 + 0.5 * skin.sum(axis=0) / max(len(skin) * (frame.brightness or 0), 1e-6)
        # Beard hairs differ in pigment far more than those of the scalp, from which the renderer learnt.
        shades = np.exp(SHADE_SPREAD * (frame.pixels[..., RANDOM_HUE, None] / np.float32(255) - 0.5))
        weights = cover + 1e-3  # the soft rims need a color too
        self._gain, self._weights = shades * bounce.clip(max=1.2) * weights, self._shrunk(frame, weights)

    def paint(self, plate: Plate, under: Floats, color: HairColor) -> None:
        if self._frame:
            part, hair = self._part, self._shrunk(self._frame, self._hair(self._frame, color)) / self._weights
            under[part] += (hair - under[part]) * self._layer.alpha[part][..., None]

    def layer(self, plate: Plate) -> BeardLayer:
        return self._layer

    def _shrunk(self, frame: StrandFrame, planes: Floats) -> Floats:
        """Their means over the plate's pixels."""
        scale = self._scale
        if scale == 1:
            return planes
        padded = np.pad(planes, [*((s.start % scale, -s.stop % scale) for s in frame.box.slices), (0, 0)])
        return padded.reshape(len(padded) // scale, scale, -1, scale, planes.shape[2]).mean(axis=(1, 3))

    def _hair(self, frame: StrandFrame, color: HairColor) -> Floats:
        """Linear RGB, times the weights."""
        assert frame.dye is not None
        dye = None
        if color.gray:
            weights = [np.interp(color.gray, [0, *GRAY_LEVELS, 1], row) for row in np.eye(6)[1:]]
            white = frame.dye @ np.array(weights[:-1], np.float32) + 255 * weights[-1]
            dye = (white[..., None] * np.r_[_as_traced(WHITE), 1]).astype(np.uint8)
        paleness = float(color.mixed_albedo @ LUMA) ** 0.5
        red, green, blue = _as_traced(color)
        style = replace(STYLE, swatch=(red, green, blue, 1), contrast=0.55 - 0.38 * paleness)
        codes = replace(style.codes(self._engine.codes), squeeze=STRANDS_OVER_CLUMPS)
        pixels = self._engine.render_frame(replace(frame, dye=dye), codes)
        return to_linear(np.arange(256, dtype=np.float32) / 255)[pixels[..., :3]] * self._gain


def _as_traced(color: HairColor) -> list[float]:
    """The sRGB that Cycles gives a beard of that color: pale hair lets light through, and dark hair glints."""
    return to_srgb(0.011 + color.albedo / (1 + color.albedo @ LUMA)).tolist()


def _draw(plate: Plate, strands: Strands, scale: int) -> StrandFrame | None:
    """None if the head hides all of the beard."""
    marks = np.repeat(graying(strands)[:, None] < GRAY_LEVELS, strands.counts, axis=0).astype(np.float32)
    head = plate.head
    # What lies below the beard casts next to no shadow on it, and the plate says where a shoulder hides it.
    is_near = head.vertices[head.quads[:, 0], 2] > strands.bounds[0, 2] - 0.02
    skin = head.vertices, head.quads[is_near][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)

    def draw(_: bpy.types.Depsgraph) -> StrandFrame | None:
        hair = Placed(Hair(replace(strands, dyes=marks)), np.eye(4), 0)
        snapshot = Snapshot([(hair, STYLE)], [Placed(Solid(*skin), np.eye(4), 1)], plate.lights)
        view = plate.view.cropped(Box(0, 0, plate.view.width, plate.view.height), scale)
        frames = StrandCamera().capture(snapshot, view, THIN, ["depth", "orientation"])
        return frames[0][1] if frames else None

    # Only its GPU context is wanted, so the scene is an empty one, which takes no time to evaluate.
    empty = bpy.data.scenes.new("Empty")
    empty.camera, empty.render.resolution_percentage = bpy.context.scene.camera, 1
    try:
        return during_render(empty, draw)
    finally:
        bpy.data.scenes.remove(empty)
