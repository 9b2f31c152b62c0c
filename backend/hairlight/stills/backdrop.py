"""Blender's own render of the scene without its hair, for the neural hair to lie over."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

from ..capture.scene import CURVES
from ..core.frame import Pixels

STUDIO_GRAY = (82, 85, 91)


def use_clay(scene: bpy.types.Scene) -> None:
    """For files that have no lights or materials of Blender's."""
    scene.render.engine, scene.view_settings.view_transform = "BLENDER_WORKBENCH", "Standard"
    scene.display.shading.color_type, scene.display.shading.single_color = "SINGLE", (0.8, 0.62, 0.52)
    scene.display.shading.show_specular_highlight = False
    scene.display.render_aa = "8"


def render_backdrop(scene: bpy.types.Scene, sources: set[tuple[int, int]], transparent: bool) -> Pixels:
    """RGBA in display space. It changes the scene, which must be a copy that is not saved."""
    by_id = {item.session_uid: item for item in bpy.data.objects}
    for uid, index in sources:
        _hide_from_camera(scene, by_id[uid], index)
    settings = scene.render
    settings.film_transparent = transparent
    settings.use_compositing = settings.use_sequencer = settings.use_stamp = settings.use_multiview = False
    if hasattr(settings.image_settings, "media_type"):  # since Blender 5.0
        settings.image_settings.media_type = "IMAGE"
    settings.image_settings.file_format, settings.image_settings.color_mode = "PNG", "RGBA"
    settings.image_settings.color_depth, settings.image_settings.compression = "8", 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "backdrop.png"
        bpy.ops.render.render(scene=scene.name)
        bpy.data.images["Render Result"].save_render(str(path), scene=scene)
        with Image.open(path) as image:
            return np.array(image.convert("RGBA"))


def _hide_from_camera(scene: bpy.types.Scene, source: bpy.types.Object, index: int) -> None:
    """Hair that is an object of its own still casts its shadow."""
    if index != CURVES:
        source.modifiers[index].show_render = False
    elif source.type == "MESH":
        _drop_curves(source)
    elif scene.render.engine == "BLENDER_WORKBENCH":
        source.hide_render = True
    else:
        source.visible_camera = False


def _drop_curves(source: bpy.types.Object) -> None:
    """Adds nodes that keep a mesh and remove the curves that its other nodes grow on it."""
    tree = bpy.data.node_groups.new("Without Curves", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, delete, end = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeDeleteGeometry", "NodeGroupOutput"))
    delete.domain = "CURVE"
    tree.links.new(start.outputs[0], delete.inputs[0])
    tree.links.new(delete.outputs[0], end.inputs[0])
    source.modifiers.new("Without Curves", "NODES").node_group = tree
