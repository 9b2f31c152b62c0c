"""Hair colored by melanin, in Cycles."""

import bpy

from hairlight.capture.objects import add_curves
from hairlight.core.strands import Strands

from ..beard.pigment import WHITE, HairColor, graying
from .meshes import enable_nodes, find_node

GRAYING_ATTRIBUTE = "graying"


def hair_material(name: str, color: HairColor) -> bpy.types.Material:
    """Principled Hair in which each strand has a shade of its own, and some are white."""
    material = bpy.data.materials.new(name)
    tree = enable_nodes(material)
    tree.nodes.remove(find_node(tree, "BSDF_PRINCIPLED"))
    order, is_white, melanin, shader = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("Attribute", "Math", "MapRange", "BsdfHairPrincipled")
    )
    for column, node in enumerate((order, is_white, melanin, shader)):
        node.location = (220 * column - 700, 300)
    order.attribute_name = GRAYING_ATTRIBUTE
    is_white.operation, is_white.label = "LESS_THAN", "Gray Share"
    melanin.label = "Melanin, or White"
    melanin.inputs["To Max"].default_value = WHITE.melanin
    shader.parametrization = "MELANIN"
    for socket, value in (
        ("Roughness", 0.3),
        ("Radial Roughness", 0.6),
        ("Random Color", 0.6),
        ("Random Roughness", 0.3),
    ):
        shader.inputs[socket].default_value = value
    tree.links.new(order.outputs[2], is_white.inputs[0])
    tree.links.new(is_white.outputs[0], melanin.inputs[0])
    tree.links.new(melanin.outputs[0], shader.inputs["Melanin"])
    tree.links.new(shader.outputs[0], find_node(tree, "OUTPUT_MATERIAL").inputs["Surface"])
    set_hair_color(material, color)
    return material


def set_hair_color(material: bpy.types.Material, color: HairColor) -> None:
    """Changes only the values of sockets, so Cycles keeps the geometry it has built."""
    tree = material.node_tree
    find_node(tree, "MATH").inputs[1].default_value = color.gray
    find_node(tree, "MAP_RANGE").inputs["To Min"].default_value = color.melanin
    find_node(tree, "BSDF_HAIR_PRINCIPLED").inputs["Melanin Redness"].default_value = color.redness
    material.diffuse_color = (*color.mixed_albedo, 1)


def add_hair(
    name: str, strands: Strands, material: bpy.types.Material, collection: bpy.types.Collection
) -> bpy.types.Object:
    """A Curves object that carries what `hair_material` reads."""
    hair = add_curves(name, strands, collection)
    hair.data.attributes.new(GRAYING_ATTRIBUTE, "FLOAT", "CURVE").data.foreach_set("value", graying(strands))
    hair.data.materials.append(material)
    return hair
