"""Draws the painted picture over the editor's image, in display space, and the mask and strokes over that."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from .. import marks, overlay
from ..capture import shaders
from ..core.errors import HairlightError
from ..core.polylines import Strokes
from ..core.sketch import Sketch
from ..core.sketch_editing import FAINT
from ..core.sketch_samples import mask_bounds
from ..core.view import View
from . import studio
from .brushes import Hand
from .easel import Easel
from .placement import Placement
from .stored import brush
from .tools import MASK, STROKES

_handlers: list[Any] = []


def _draw() -> None:
    context, region = bpy.context, bpy.context.region
    if not (easel := studio.shown_easel(context)):
        return
    if easel.opened and easel.shown:
        placement = Placement.of(region, easel.opened.blank.size)
        to_clip = np.diag([2 / region.width, 2 / region.height, 1, 1])
        to_clip[:2, 3] = -1
        view = View(placement.to_region, to_clip, region.width, region.height)
        left, bottom, right, top = placement.frame
        red, green, blue = context.preferences.themes[0].image_editor.space.back[:3]
        marks.fill((left - 2, bottom - 2, right + 2, top + 2), (red, green, blue, 1))
        for card in easel.shown.cards(placement.seen(region), placement.zoom):
            overlay.draw(card, view, 1)
        with suppress(HairlightError):  # the status gives the cause
            _draw_inputs(easel, placement, view)
    if status := easel.status:
        marks.label(status, region.width / 2, 24 * context.preferences.system.ui_scale)


def _draw_inputs(easel: Easel, placement: Placement, view: View) -> None:
    sketch, active = easel.sketch(), studio.active_tool(bpy.context.workspace)
    pressed = Hand.tool and Hand.tool.shows
    if brush().shows_mask or pressed == MASK:
        _draw_mask(Hand.selection or sketch, view)
    # Single strokes cannot be aimed at unseen.
    if brush().shows_strokes or pressed == STROKES or (active and active.name in {"erase_strokes", "recolor"}):
        draw_strokes(sketch.strokes, placement)


@cache
def _mask_shader() -> gpu.types.GPUShader:
    uniforms = "mat4 to_clip; vec2 origin; vec2 size; float cell; float outline; vec2 pad;"
    return shaders.build(Path(__file__).with_name("mask"), uniforms, ("VEC2", "position"), [("VEC2", "at")], ["mask"])


@lru_cache(2)
def _mask_texture(sketch: Sketch) -> tuple[gpu.types.GPUTexture, Any]:
    """Of the part that is not empty, with its origin in the photo."""
    (left, top), (right, bottom) = (mask_bounds(sketch) / sketch.step).astype(int)
    cells = np.pad(sketch.mask[top:bottom, left:right], 1) * np.float32(1 / 255)
    return shaders.texture(cells, "R16F"), np.array([left - 1, top - 1]) * sketch.step


def _draw_mask(sketch: Sketch, view: View) -> None:
    texture, origin = _mask_texture(sketch)
    uniforms = [view.to_clip, origin, (texture.width, texture.height), sketch.step, FAINT, (0, 0)]
    with shaders.state(blend="ALPHA_PREMULT"):
        shaders.draw(shaders.square(), _mask_shader(), uniforms, mask=texture)


@lru_cache(2)
def _stroke_batches(strokes: Strokes) -> list[tuple[gpu.types.GPUBatch, float]]:
    """With their widths. A stroke has the hair's own color, so it gets a rim, which fades toward the tip."""
    owners = strokes.owners
    first = np.flatnonzero(owners[1:] == owners[:-1])
    ends = np.stack([first, first + 1], 1).ravel()
    places, colors = np.pad(strokes.points[ends], [(0, 0), (0, 1)]), strokes.colors[owners[ends]]
    rims = np.ones_like(colors)
    rims[:, :3] = colors[:, :3].mean(1, keepdims=True) < 0.55
    rims[:, 3] = (
        0.15 + 0.5 * (np.cumsum(strokes.counts)[owners] - np.arange(len(owners)))[ends] / strokes.counts[owners[ends]]
    )
    shader = gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR")
    return [
        (batch_for_shader(shader, "LINES", {"pos": places, "color": shade}), width)
        for shade, width in ((rims, 3.0), (colors, 1.4))
    ]


def draw_strokes(strokes: Strokes, placement: Placement) -> None:
    shader = gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR")
    with shaders.state(blend="ALPHA"), gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(Matrix(placement.to_region.tolist()))
        for batch, width in _stroke_batches(strokes) if len(strokes) else ():
            shader.bind()
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", width * bpy.context.preferences.system.pixel_size)
            batch.draw(shader)


def register() -> None:
    _handlers.append(bpy.types.SpaceImageEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceImageEditor.draw_handler_remove(_handlers.pop(), "WINDOW")
    for cached in (_mask_shader, _mask_texture, _stroke_batches):
        cached.cache_clear()
