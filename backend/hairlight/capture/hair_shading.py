"""Hair colored by melanin, in Cycles."""

import bpy

from ..core.pigment import WHITE, HairColor, graying, shades
from ..core.strands import Strands
from .meshes import enable_nodes, find_node
from .nodes import add_node, feed
from .objects import add_curves

# Zero, which is what curves added by hand get, means pigmented and of the plain shade.
LOSS_ATTRIBUTE, SHADE_ATTRIBUTE = "pigment_loss", "shade"
GRAY_NODE, MELANIN_NODE = "Pigmented Share", "1 - Melanin"
FIBER: dict[str | int, float] = {"Roughness": 0.3, "Radial Roughness": 0.6, "Random Roughness": 0.5}


def hair_material(name: str, color: HairColor) -> bpy.types.Material:
    """Principled Hair in which each strand has a shade of its own, and some are white."""
    material = bpy.data.materials.new(name)
    tree = enable_nodes(material)
    tree.nodes.remove(find_node(tree, "BSDF_PRINCIPLED"))
    loss, shade = (add_node(tree, "Attribute", attribute_name=x).outputs[2] for x in (LOSS_ATTRIBUTE, SHADE_ATTRIBUTE))
    is_white = add_node(tree, "Math", {0: loss}, operation="GREATER_THAN", name=GRAY_NODE, label=GRAY_NODE).outputs[0]
    paleness = add_node(tree, "MapRange", {0: is_white, 4: 1 - WHITE.melanin}, name=MELANIN_NODE, label=MELANIN_NODE)
    # The amount of pigment is the logarithm of what Melanin lacks to 1, so a power multiplies it.
    times = add_node(tree, "Math", {0: shade, 1: 1}, operation="ADD").outputs[0]
    shaded = add_node(tree, "Math", {0: paleness.outputs[0], 1: times}, operation="POWER").outputs[0]
    melanin = add_node(tree, "Math", {0: 1, 1: shaded}, operation="SUBTRACT").outputs[0]
    # Without it, white strands would all be alike, and a mass of them would look like cotton wool.
    dull = add_node(tree, "MapRange", {0: shade, 1: -0.1, 2: 1.2, 3: 1, 4: 0.2}, label="Gray of Dark Shades").outputs[0]
    shader = add_node(
        tree, "BsdfHairPrincipled", {"Melanin": melanin, "Tint": dull, **FIBER}, parametrization="MELANIN"
    )
    feed(find_node(tree, "OUTPUT_MATERIAL"), {"Surface": shader.outputs[0]})
    set_hair_color(material, color)
    return material


def set_hair_color(material: bpy.types.Material, color: HairColor) -> None:
    """Changes only the values of sockets, so Cycles keeps the geometry it has built."""
    tree = material.node_tree
    tree.nodes[GRAY_NODE].inputs[1].default_value = 1 - color.gray
    tree.nodes[MELANIN_NODE].inputs["To Min"].default_value = 1 - color.melanin
    find_node(tree, "BSDF_HAIR_PRINCIPLED").inputs["Melanin Redness"].default_value = color.redness
    material.diffuse_color = (*color.mixed_albedo, 1)


def add_hair(
    name: str, strands: Strands, material: bpy.types.Material, collection: bpy.types.Collection
) -> bpy.types.Object:
    """A Curves object that carries what `hair_material` reads."""
    hair = add_curves(name, strands, collection)
    for attribute, values in ((LOSS_ATTRIBUTE, 1 - graying(strands)), (SHADE_ATTRIBUTE, shades(strands) - 1)):
        hair.data.attributes.new(attribute, "FLOAT", "CURVE").data.foreach_set("value", values)
    hair.data.materials.append(material)
    return hair
