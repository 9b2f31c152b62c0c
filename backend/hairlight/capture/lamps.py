"""Reads a scene's lamps and world."""

import math
from typing import Any

import bpy
import numpy as np

from ..core.lights import SKY, Lamp, Triple
from ..core.strands import mean_scale
from ..core.view import Matrix, facing


def read_lamp(light: bpy.types.Light, matrix: Matrix) -> Lamp:
    color = np.array(light.color) * light.energy * 2 ** getattr(light, "exposure", 0) / math.pi
    if getattr(light, "use_temperature", False):  # like exposure, since Blender 4.5
        color *= light.temperature_color
    backward = tuple(facing(matrix[:3, 2])[2].tolist())
    if light.type == "SUN":
        return Lamp(backward, tuple(color.tolist()), light.angle)
    place, axis = tuple(matrix[:3, 3].tolist()), tuple(-value for value in backward)
    if light.type == "AREA":
        cone = math.cos(light.spread / 2), 1.0001
        return Lamp(place, tuple((color / math.pi).tolist()), light.size * float(mean_scale(matrix)), False, axis, cone)
    cone = (-3, -2)
    if light.type == "SPOT":
        edge = math.cos(light.spot_size / 2)
        cone = edge, edge + (1 - edge) * light.spot_blend + 1e-4
    return Lamp(place, tuple((color / (4 * math.pi)).tolist()), 2 * light.shadow_soft_size, False, axis, cone)


def feeding(socket: Any) -> Any:
    return socket.links[0].from_node if socket.is_linked else None


def _upstream(node: Any, kind: str) -> Any:
    """The first node of that type among `node` and those that feed it."""
    if node is None or node.type == kind:
        return node
    return next(filter(None, (_upstream(feeding(socket), kind) for socket in node.inputs)), None)


class SkyReader:
    """Understands a Background node with a color or an environment texture, and keeps that texture's summary."""

    def __init__(self) -> None:
        self._image: tuple[object, Matrix] = None, np.empty(0)

    def read(self, world: bpy.types.World | None) -> tuple[Triple, ...]:
        colors = np.zeros((len(SKY), 3)) + (world.color if world else 0)
        has_nodes = world and world.node_tree and (bpy.app.version >= (5, 0) or world.use_nodes)
        if world and has_nodes and (background := _upstream(world.node_tree.get_output_node("ALL"), "BACKGROUND")):
            texture = _upstream(background, "TEX_ENVIRONMENT")
            if texture and texture.image and all(texture.image.original.size):
                colors = self._environment(texture)
            else:
                colors[:] = background.inputs["Color"].default_value[:3]
            colors *= background.inputs["Strength"].default_value
        return tuple(map(tuple, colors.clip(0).tolist()))

    def _environment(self, texture: Any) -> Matrix:
        image = texture.image.original
        if self._image[0] != (key := (image.session_uid, image.filepath)):
            width, height = image.size
            pixels = np.empty((height, width, image.channels), np.float32)
            image.pixels.foreach_get(pixels.ravel())
            for axis, cells in enumerate((16, 32)):
                starts = np.linspace(0, pixels.shape[axis], cells, endpoint=False).astype(int)
                pixels = np.add.reduceat(pixels, starts, axis) * cells / pixels.shape[axis]
            self._image = key, np.nan_to_num(pixels[..., :3]) ** (1 if image.is_float else 2.2)
        mapping = _upstream(texture, "MAPPING")
        turn = mapping.inputs["Rotation"].default_value[2] if mapping else 0
        rise, around = np.meshgrid(*((np.arange(n) + 0.5 - n / 2) * math.pi / 16 for n in (16, 32)), indexing="ij")
        toward = np.stack([np.cos(rise) * np.cos(-around - turn), np.cos(rise) * np.sin(-around - turn), np.sin(rise)])
        weights = np.tensordot(SKY[:, 2], toward, 1).clip(0) ** 4 * np.cos(rise)
        return np.tensordot(weights / weights.sum((1, 2), keepdims=True), self._image[1], 2)
