"""Renders with Cycles, and takes labels from the very rays that make the picture."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import OpenEXR

from hairlight.capture.meshes import enable_nodes
from hairlight.capture.nodes import add_node
from hairlight.core.errors import HairlightError
from hairlight.core.strands import Floats
from hairlight.core.view import Box

GPUS = {"auto": ("OPTIX", "CUDA", "HIP", "METAL", "ONEAPI"), "cuda": ("OPTIX", "CUDA"), "mps": ("METAL",), "cpu": ()}
COVER_DEPTH = "{} depth"
ORIENTATION = "orientation"


def pick_gpu(device: str) -> bool:
    """Makes Cycles use the device of that name, and says whether it is a GPU."""
    kind, _, number = device.partition(":")
    preferences = bpy.context.preferences.addons["cycles"].preferences
    built = {entry[0] for entry in preferences.get_device_types(bpy.context)}
    for backend in (name for name in GPUS.get(kind, ()) if name in built):
        found = [gpu for gpu in preferences.get_devices_for_type(backend) if gpu.type == backend]
        if chosen := [gpu.id for index, gpu in enumerate(found) if number in ("", str(index))]:
            preferences.compute_device_type = backend
            for candidate in preferences.devices:
                candidate.use = candidate.id in chosen
            return True
    if device not in ("auto", "cpu"):
        raise HairlightError(f"The device {device} is not available to Cycles on this machine.")
    return False


def add_cover(name: str, materials: Iterable[bpy.types.Material]) -> None:
    """Adds a pass of how much of each pixel the materials cover, and one of that times their depth."""
    for material in materials:
        tree = enable_nodes(material)
        _output(tree, name, 1)
        _output(tree, COVER_DEPTH.format(name), add_node(tree, "CameraData").outputs["View Z Depth"])


def add_orientation(material: bpy.types.Material) -> None:
    """Adds a pass of the cosine and sine of twice the angle at which the material's strands cross the picture."""
    tree = material.node_tree
    geometry = add_node(tree, "NewGeometry").outputs
    tangent, ray = (
        add_node(tree, "VectorTransform", {0: geometry[name]}, convert_from="WORLD", convert_to="CAMERA").outputs[0]
        for name in ("Tangent", "Incoming")
    )
    # The plane through the strand and the eye cuts the picture along the strand, so its normal lies across it.
    normal = add_node(tree, "VectorMath", {0: tangent, 1: ray}, operation="CROSS_PRODUCT").outputs[0]
    x, y, _ = add_node(tree, "SeparateXYZ", {0: normal}).outputs

    def math(operation: str, *inputs: Any) -> bpy.types.NodeSocket:
        return add_node(tree, "Math", dict(enumerate(inputs)), operation=operation).outputs[0]

    doubled = math("MULTIPLY_ADD", math("ARCTAN2", y, x), 2, np.pi)
    both = add_node(tree, "CombineXYZ", {0: math("COSINE", doubled), 1: math("SINE", doubled)})
    _output(tree, ORIENTATION, both.outputs[0], "COLOR")


def _output(tree: bpy.types.NodeTree, name: str, value: Any, kind: str = "VALUE") -> None:
    passes = bpy.context.view_layer.aovs
    if name not in passes:
        added = passes.add()
        added.name, added.type = name, kind
    add_node(tree, "OutputAOV", {kind.capitalize(): value}, aov_name=name)


def render_passes(scene: bpy.types.Scene, box: Box | None = None) -> dict[str, Floats]:
    """(H, W, C) for each pass, in all of the picture or in `box`."""
    render, size = scene.render, scene.render.resolution_x
    render.use_border = render.use_crop_to_border = box is not None
    if box:
        # Blender rounds down, and counts rows from the bottom.
        edges = np.array([box.left, box.left + box.width, size - box.top - box.height, size - box.top]) + 0.25
        render.border_min_x, render.border_max_x, render.border_min_y, render.border_max_y = edges / size
    settings = render.image_settings
    if hasattr(settings, "media_type"):  # since Blender 5.0
        settings.media_type = "MULTI_LAYER_IMAGE"
    settings.file_format, settings.color_depth, settings.exr_codec = "OPEN_EXR_MULTILAYER", "32", "NONE"
    with tempfile.TemporaryDirectory(dir=bpy.app.tempdir) as folder:
        render.filepath = str(Path(folder) / "passes.exr")
        bpy.ops.render.render(write_still=True, scene=scene.name)
        with OpenEXR.File(render.filepath, separate_channels=True) as file:
            planes = {tuple(name.split(".")[1:]): c.pixels for part in file.parts for name, c in part.channels.items()}
    return {
        name: np.dstack([planes[name, channel] for channel in "RGBXYZ" if (name, channel) in planes])
        for name in {name for name, _ in planes}
    }
