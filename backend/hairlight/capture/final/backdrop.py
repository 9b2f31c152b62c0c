"""Blender's own render of the scene, with the hair's shadows but without the hair."""

from contextlib import ExitStack
from dataclasses import dataclass

import bpy

from ...core.strands import Floats, Strands
from ..grooms import Snapshot
from ..headless import changed
from ..objects import add_curves
from ..scene import CURVES, SceneReader
from .bands import Read, render_in_bands
from .optics import is_workbench

STAND_IN_COLOR = (0.08, 0.05, 0.03, 1)  # a mid brown, for the light that it bounces


@dataclass(frozen=True)
class HairSources:
    """Where a frame's hair comes from. Objects are known by session id."""

    alone: set[int]  # objects that show nothing but hair
    attached: set[tuple[int, int]]  # hair that shares its object with a mesh, as in `SceneReader.sources`
    stand_ins: list[Strands]  # that hair, in the world

    @classmethod
    def of(cls, reader: SceneReader, snapshot: Snapshot) -> "HairSources":
        attached = {(uid, index) for uid, index in reader.sources if index != CURVES or uid in reader.with_meshes}
        alone = {uid for uid, _ in reader.sources - attached}
        parts = [part for part, _ in snapshot.hair if attached and part.owner not in alone]
        return cls(alone, attached, [part.shape.strands.with_radii().transformed(part.matrix) for part in parts])


def render_backdrop(scene: bpy.types.Scene, sources: HairSources, read: Read) -> Floats:
    by_id = {item.session_uid: item for item in bpy.data.objects}
    with ExitStack() as undo:
        # Workbench has no way to hide something from the camera alone.
        hidden = {"hide_render": True} if is_workbench(scene) else {"visible_camera": False}
        for uid in sources.alone:
            undo.enter_context(changed(by_id[uid], **hidden))
        for uid, index in sources.attached:
            if index == CURVES:
                _drop_curves(by_id[uid], undo)
            else:
                undo.enter_context(changed(by_id[uid].modifiers[index], show_render=False))
        for strands in () if is_workbench(scene) else sources.stand_ins:
            _add_stand_in(scene, strands, undo)
        undo.enter_context(changed(scene.render, use_stamp=False))
        return render_in_bands(scene, read)


def _add_stand_in(scene: bpy.types.Scene, strands: Strands, undo: ExitStack) -> None:
    """Curves that only cast the shadow of hair that had to be removed."""
    caster, material = add_curves("Hair Shadow", strands, scene.collection), bpy.data.materials.new("Hair Shadow")
    undo.callback(bpy.data.batch_remove, (caster, caster.data, material))
    material.diffuse_color = STAND_IN_COLOR
    for node in material.node_tree.nodes if material.node_tree else ():  # since Blender 5.0 it has nodes
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = STAND_IN_COLOR
    caster.data.materials.append(material)
    caster.visible_camera = False


def _drop_curves(source: bpy.types.Object, undo: ExitStack) -> None:
    """Adds nodes that keep a mesh and remove the curves that its other nodes grow on it."""
    tree = bpy.data.node_groups.new("Without Curves", "GeometryNodeTree")
    undo.callback(bpy.data.node_groups.remove, tree)
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, delete, end = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeDeleteGeometry", "NodeGroupOutput"))
    delete.domain = "CURVE"
    tree.links.new(start.outputs[0], delete.inputs[0])
    tree.links.new(delete.outputs[0], end.inputs[0])
    modifier = source.modifiers.new("Without Curves", "NODES")
    modifier.node_group = tree
    undo.callback(source.modifiers.remove, modifier)
