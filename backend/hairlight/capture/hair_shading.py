"""Hair colored by melanin, in Cycles."""

import bpy

from ..core.pigment import WHITE, HairColor, graying, shades
from ..core.strands import Strands
from .meshes import enable_nodes, find_node
from .objects import add_curves

# Zero, which is what curves added by hand get, means pigmented and of the plain shade.
GRAYING_ATTRIBUTE, SHADE_ATTRIBUTE = "pigment_loss", "shade"
GRAY_NODE = "Pigmented Share"


def hair_material(name: str, color: HairColor) -> bpy.types.Material:
    """Principled Hair in which each strand has a shade of its own, and some are white."""
    material = bpy.data.materials.new(name)
    tree = enable_nodes(material)
    tree.nodes.remove(find_node(tree, "BSDF_PRINCIPLED"))
    kinds = ("Attribute", "Math", "MapRange", "Attribute", "Math", "Math", "Math", "BsdfHairPrincipled")
    nodes = [tree.nodes.new(f"ShaderNode{kind}") for kind in kinds]
    order, is_white, paleness, shade, times, power, melanin, shader = nodes
    for column, node in enumerate(nodes):
        node.location = (200 * column - 1450, 300 - 200 * (node in (shade, times)))
    order.attribute_name, shade.attribute_name = GRAYING_ATTRIBUTE, SHADE_ATTRIBUTE
    is_white.operation, is_white.name, is_white.label = "GREATER_THAN", GRAY_NODE, GRAY_NODE
    paleness.label = "1 - Melanin, or White"
    paleness.inputs["To Max"].default_value = 1 - WHITE.melanin
    # The amount of pigment is the logarithm of what Melanin lacks to 1, so a power multiplies it.
    power.operation, melanin.operation = "POWER", "SUBTRACT"
    times.inputs[1].default_value = melanin.inputs[0].default_value = 1
    shader.parametrization = "MELANIN"
    for socket, value in (("Roughness", 0.3), ("Radial Roughness", 0.6), ("Random Roughness", 0.5)):
        shader.inputs[socket].default_value = value
    for source, target in (
        (order.outputs[2], is_white.inputs[0]),
        (is_white.outputs[0], paleness.inputs[0]),
        (paleness.outputs[0], power.inputs[0]),
        (shade.outputs[2], times.inputs[0]),
        (times.outputs[0], power.inputs[1]),
        (power.outputs[0], melanin.inputs[1]),
        (melanin.outputs[0], shader.inputs["Melanin"]),
        (shader.outputs[0], find_node(tree, "OUTPUT_MATERIAL").inputs["Surface"]),
    ):
        tree.links.new(source, target)
    set_hair_color(material, color)
    return material


def set_hair_color(material: bpy.types.Material, color: HairColor) -> None:
    """Changes only the values of sockets, so Cycles keeps the geometry it has built."""
    tree = material.node_tree
    tree.nodes[GRAY_NODE].inputs[1].default_value = 1 - color.gray
    find_node(tree, "MAP_RANGE").inputs["To Min"].default_value = 1 - color.melanin
    find_node(tree, "BSDF_HAIR_PRINCIPLED").inputs["Melanin Redness"].default_value = color.redness
    material.diffuse_color = (*color.mixed_albedo, 1)


def add_hair(
    name: str, strands: Strands, material: bpy.types.Material, collection: bpy.types.Collection
) -> bpy.types.Object:
    """A Curves object that carries what `hair_material` reads."""
    hair = add_curves(name, strands, collection)
    for attribute, values in ((GRAYING_ATTRIBUTE, 1 - graying(strands)), (SHADE_ATTRIBUTE, shades(strands) - 1)):
        hair.data.attributes.new(attribute, "FLOAT", "CURVE").data.foreach_set("value", values)
    hair.data.materials.append(material)
    return hair
