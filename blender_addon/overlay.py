"""Draws a finished picture over the viewport, in display space."""

from functools import cache
from pathlib import Path

import gpu
import numpy as np

from .capture import shaders
from .core.view import View
from .viewport import Card


@cache
def shader() -> gpu.types.GPUShader:
    uniforms = "mat4 to_clip; vec2 size; float opacity; float pad; vec2 span; vec2 pad2;"
    return shaders.build(
        Path(__file__).with_name("overlay"),
        uniforms,
        ("VEC2", "position"),
        [("VEC2", "at"), ("VEC2", "across")],
        ["picture"],
    )


def draw(card: Card, view: View, opacity: float, span: tuple[float, float] = (0, 1)) -> None:
    """Only between the two shares of the viewport's width that `span` gives."""
    bottom_left, bottom_right, top_left = card.corners
    placement = np.eye(4)
    placement[:3, 0], placement[:3, 1] = (bottom_right - bottom_left) / 2, (top_left - bottom_left) / 2
    placement[:3, 3] = (bottom_right + top_left) / 2
    uniforms = [view.to_clip @ placement, card.pixels.shape[1::-1], opacity, 0, span, (0, 0)]
    with shaders.state(blend="ALPHA_PREMULT", depth_test="NONE", depth_mask=False):
        shaders.draw(shaders.square(), shader(), uniforms, picture=card.texture)
