"""Gives a material to each kind of hair. Every change leaves its reverse on a stack, for when a bake fails."""

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ..core.errors import HairlightError
from .scene import CURVES

MODIFIER = "Hairlight Material"


def assign(source: bpy.types.Object, index: int, material: bpy.types.Material, undo: ExitStack) -> None:
    """`index` is that of a particle system's modifier, or CURVES."""
    system = None if index == CURVES else source.modifiers[index].particle_system
    if any(data.library for data in (source, source.data, system.settings if system else source)):
        raise HairlightError(f"{source.name} is linked from another file, so its material cannot be changed here.")
    if system:
        slot = _particle_slot(system.settings)
        _fill_slot(source, slot, material, undo)
        _set(system.settings, "material", slot + 1, undo)
        return
    if source.type != "MESH":  # Cycles does not render the curves that nodes grow on a mesh object
        for slot in range(max(len(source.material_slots), 1)):
            _fill_slot(source, slot, material, undo)
    if _nodes_choose_material(source, material):
        _set_by_nodes(source, material, undo)


def _set(owner: Any, name: str, value: Any, undo: ExitStack) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _replace_material(holder: Any, name: str, material: bpy.types.Material, undo: ExitStack) -> None:
    if (old := getattr(holder, name)) and old != material:
        _set(old, "use_fake_user", True, undo)
    _set(holder, name, material, undo)


def _fill_slot(source: bpy.types.Object, index: int, material: bpy.types.Material, undo: ExitStack) -> None:
    materials = source.data.materials
    while len(materials) <= index:
        undo.callback(materials.pop if materials else materials.clear)  # popping the last would leave the object's slot
        materials.append(None)
    if source.data.users > 1:  # the others may have another style
        _set(source.material_slots[index], "link", "OBJECT", undo)
    _replace_material(source.material_slots[index], "material", material, undo)


def _particle_slot(settings: bpy.types.ParticleSettings) -> int:
    """The slot that the particles have, or a new one if the faces of any of their emitters use that."""
    emitters = [user for user in bpy.data.objects if any(own.settings == settings for own in user.particle_systems)]
    for user in emitters:
        used = np.zeros(len(user.data.polygons), np.int32)
        user.data.polygons.foreach_get("material_index", used)
        if settings.material - 1 in used:
            return max(1, *(len(each.material_slots) for each in emitters))
    return int(settings.material - 1)


def _nodes_choose_material(source: bpy.types.Object, material: bpy.types.Material) -> bool:
    """Curves that nodes make anew, or give a material, ignore the object's slots."""
    if source.type != "CURVES" or not any(modifier.type == "NODES" for modifier in source.modifiers):
        return False
    evaluated = source.evaluated_get(bpy.context.evaluated_depsgraph_get())
    shown = {slot.material and slot.material.original for slot in evaluated.material_slots}
    return shown != {material} or not len(evaluated.data.points)


def _set_by_nodes(source: bpy.types.Object, material: bpy.types.Material, undo: ExitStack) -> None:
    if MODIFIER not in source.modifiers:
        tree = _material_tree()
        undo.callback(bpy.data.node_groups.remove, tree)
        modifier = source.modifiers.new(MODIFIER, "NODES")
        undo.callback(source.modifiers.remove, modifier)
        modifier.node_group = tree
    for node in source.modifiers[MODIFIER].node_group.nodes:
        if node.type == "SET_MATERIAL":
            _replace_material(node.inputs["Material"], "default_value", material, undo)


def _material_tree() -> bpy.types.NodeTree:
    """Sets the material of curves, in instances too, and of no face."""
    tree = bpy.data.node_groups.new(MODIFIER, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeSplineLength", "GeometryNodeSetMaterial", "NodeGroupOutput"
    start, spline, setter, end = map(tree.nodes.new, kinds)
    start.location, spline.location, end.location = (-200, 0), (-200, -120), (200, 0)
    tree.links.new(start.outputs[0], setter.inputs["Geometry"])
    tree.links.new(spline.outputs["Point Count"], setter.inputs["Selection"])
    tree.links.new(setter.outputs[0], end.inputs[0])
    return tree
