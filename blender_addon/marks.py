"""Flat things drawn over an editor, in its pixels."""

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from .capture import shaders

Color = tuple[float, float, float, float]
Rectangle = tuple[float, float, float, float]  # left, bottom, right and top


def _corners(rectangle: Rectangle) -> list[tuple[float, float]]:
    left, bottom, right, top = rectangle
    return [(left, bottom), (right, bottom), (left, top), (right, top)]


def fill(rectangle: Rectangle, color: Color) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("color", color)
    with shaders.state(blend="ALPHA"):
        batch_for_shader(shader, "TRI_STRIP", {"pos": _corners(rectangle)}).draw(shader)


def picture(rectangle: Rectangle, texture: gpu.types.GPUTexture) -> None:
    """The texture's first row is at the top."""
    shader = gpu.shader.from_builtin("IMAGE")
    shader.bind()
    shader.uniform_sampler("image", texture)
    content = {"pos": _corners(rectangle), "texCoord": [(0, 1), (1, 1), (0, 0), (1, 0)]}
    batch_for_shader(shader, "TRI_STRIP", content).draw(shader)


def label(text: str, x: float, y: float, anchor: float = 0.5) -> None:
    """White on a dark plate. `anchor` is the share of it that lies left of `x`."""
    scale = bpy.context.preferences.system.ui_scale
    blf.size(0, 12 * scale)
    width, pad = blf.dimensions(0, text)[0], 6 * scale
    left = x - anchor * (width + 2 * pad)
    fill((left, y - pad, left + width + 2 * pad, y + 2.5 * pad), (0, 0, 0, 0.7))
    blf.color(0, 1, 1, 1, 1)
    blf.position(0, left + pad, y, 0)
    blf.draw(0, text)
