"""Shader nodes and the pictures they read, from a few words each."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray


def add_node(tree: bpy.types.NodeTree, kind: str, inputs: dict[str | int, Any] | None = None, **settings: Any) -> Any:
    """A `ShaderNode<kind>` with these properties, and these values or links at its inputs."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    node.location = (300 * (len(tree.nodes) % 4) - 1500, 600 - 330 * (len(tree.nodes) // 4))
    for name, value in settings.items():
        setattr(node, name, value)
    feed(node, inputs or {})
    return node


def feed(node: bpy.types.Node, inputs: dict[str | int, Any]) -> None:
    for key, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            node.id_data.links.new(value, node.inputs[key])
        else:
            node.inputs[key].default_value = value


def add_image(name: str, pixels: NDArray) -> bpy.types.Image:
    """From linear values, the bottom row first: three channels of light, or four of data between 0 and 1."""
    height, width, channels = pixels.shape
    image = bpy.data.images.new(name, width, height, alpha=True, float_buffer=channels == 3, is_data=channels == 4)
    image.alpha_mode = "CHANNEL_PACKED"
    rgba = np.ones((height, width, 4), np.float32)
    rgba[..., :channels] = pixels
    image.pixels.foreach_set(rgba.ravel())
    image.pack()  # or a saved scene would lose it
    return image
