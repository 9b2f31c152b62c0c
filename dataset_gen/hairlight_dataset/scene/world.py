"""The light from all around, and the background."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from hairlight.capture.meshes import enable_nodes, find_node
from hairlight.capture.nodes import add_image, add_node, feed
from hairlight.core.errors import HairlightError

from .backdrops import painted_backdrop, shrink, soft_sky, strongest_light, view_of
from .staging import PEAK, Staging

PAINTED = ("paper", "canvas", "bokeh")


def make_world(staging: Staging, yaw: float) -> bpy.types.World:
    world = bpy.data.worlds.new("Backdrop")
    world.color = staging.ambient
    world.cycles.sampling_method, world.cycles.sample_map_resolution = "MANUAL", 256 if staging.hdri else 32
    tree = enable_nodes(world)
    light = find_node(tree, "BACKGROUND")
    feed(light, {"Color": (*staging.ambient, 1), "Strength": 2**staging.exposure})
    if staging.hdri:
        gain = PEAK / strongest_light(_summary(Path(staging.hdri)), staging.rotation)
        color = _environment(tree, _load(Path(staging.hdri)), staging.rotation - yaw)
        feed(light, {"Color": color, "Strength": gain * 2**staging.exposure})
    elif staging.background in PAINTED:
        _show_behind(tree, painted_backdrop(staging))
    elif staging.background != "plain":
        panorama = _bundled(staging.background)
        sky = add_image("Sky", soft_sky(panorama, staging.rotation) * staging.ambient)
        feed(light, {"Color": _environment(tree, sky, staging.rotation - yaw)})
        _show_behind(tree, view_of(panorama, staging))
    return world


def _environment(tree: bpy.types.NodeTree, image: bpy.types.Image, degrees: float) -> Any:
    direction = add_node(tree, "TexCoord").outputs["Generated"]
    turned = add_node(tree, "Mapping", {"Vector": direction, "Rotation": (0, 0, math.radians(degrees))})
    return add_node(tree, "TexEnvironment", {"Vector": turned.outputs[0]}, image=image, interpolation="Cubic").outputs[
        0
    ]


def _show_behind(tree: bpy.types.NodeTree, picture: NDArray) -> None:
    """Only the camera sees it. The light's Background comes first, where the renderer's reader looks for it."""
    light, frame = find_node(tree, "BACKGROUND"), add_node(tree, "TexCoord").outputs["Window"]
    texture = add_node(tree, "TexImage", {"Vector": frame}, image=add_image("Backdrop", picture), extension="EXTEND")
    behind = add_node(tree, "Background", {"Color": texture.outputs["Color"]})
    is_seen = add_node(tree, "LightPath").outputs["Is Camera Ray"]
    mixed = add_node(tree, "MixShader", {0: is_seen, 1: light.outputs[0], 2: behind.outputs[0]})
    feed(find_node(tree, "OUTPUT_WORLD"), {"Surface": mixed.outputs[0]})


@lru_cache(maxsize=2)
def _bundled(name: str) -> NDArray:
    """One of the CC0 panoramas that come with Blender."""
    return _pixels(Path(bpy.utils.system_resource("DATAFILES", path="studiolights/world")) / f"{name}.exr")


@lru_cache(maxsize=256)
def _summary(path: Path) -> NDArray:
    sky = shrink(_pixels(path), 32)
    if sky.max() < 1e-9:
        raise HairlightError(f"{path} is black, so it cannot light a scene.")
    return sky


def _pixels(path: Path) -> NDArray:
    image = _load(path)
    pixels = np.empty((image.size[1], image.size[0], image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return np.nan_to_num(pixels[..., :3], copy=False, posinf=0).clip(0)


def _load(path: Path) -> bpy.types.Image:
    try:
        image = bpy.data.images.load(str(path.resolve()))
    except RuntimeError as error:
        raise HairlightError(f"{path} cannot be opened.") from error
    if not all(image.size):
        bpy.data.images.remove(image)
        raise HairlightError(f"{path} is not an HDR or EXR picture, or is damaged.")
    return image
