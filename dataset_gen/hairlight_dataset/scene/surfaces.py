"""The materials of skin and cloth. Their detail is in small pictures, which cost Cycles far less than noise does."""

from functools import lru_cache

import bpy
import numpy as np
from numpy.typing import NDArray

from ..head import fabrics, marks
from ..head.clothes import Garment
from ..head.complexion import base_color
from ..head.identity import Identity
from .meshes import find_node, paint, painted_material, plain_material
from .nodes import add_image, add_node, feed

CHART_ATTRIBUTE = "face_chart"


def skin_material(person: Identity) -> bpy.types.Material:
    """For meshes given to `paint_skin`. It scatters no light under the surface, which adds much noise for little."""
    red, green, blue = base_color(person.skin_tone)
    material = painted_material("Skin", (red, green, blue), roughness=0.42, specular=0.55 - 0.15 * person.makeup)
    tree = material.node_tree
    shader, painted = find_node(tree, "BSDF_PRINCIPLED"), find_node(tree, "VERTEX_COLOR")
    feed(shader, {"Roughness": painted.outputs["Alpha"]})
    if person.makeup < 1:
        grain, face = _marks(person)
        chart = add_node(tree, "Attribute", attribute_name=CHART_ATTRIBUTE).outputs["Vector"]
        layers = [
            _tiled(tree, add_image("Skin Grain", grain), marks.TILE),
            add_node(tree, "TexImage", {"Vector": chart}, image=add_image("Face", face), extension="EXTEND"),
        ]
        _add_detail(tree, layers, marks.RELIEF)
    return material


def paint_skin(mesh: bpy.types.Mesh, surface: NDArray, standard: NDArray) -> None:
    """Give each vertex its color and roughness, and its place on the standard man."""
    paint(mesh, surface)
    positions = marks.chart_positions(standard).astype(np.float32)
    mesh.attributes.new(CHART_ATTRIBUTE, "FLOAT2", "POINT").data.foreach_set("vector", positions.ravel())


def cloth_material(garment: Garment, seed: int) -> bpy.types.Material:
    if garment.fabric == "smooth":
        return plain_material("Top", garment.color, roughness=0.7, specular=0.2)
    material = painted_material("Top", garment.color, roughness=0.9, specular=0.1)
    tree = material.node_tree
    tile = _tiled(tree, add_image("Fabric", fabrics.weave(garment, seed)), fabrics.TILE)
    _add_detail(tree, [tile], fabrics.RELIEF)
    return material


@lru_cache(maxsize=2)
def _marks(person: Identity) -> tuple[NDArray, NDArray]:
    return marks.grain(person), marks.face_marks(person)


def _tiled(tree: bpy.types.NodeTree, image: bpy.types.Image, size: float) -> bpy.types.Node:
    place = add_node(tree, "NewGeometry").outputs["Position"]
    scaled = add_node(tree, "VectorMath", {0: place, "Scale": 1 / size}, operation="SCALE").outputs[0]
    return add_node(tree, "TexImage", {"Vector": scaled}, image=image, projection="BOX", projection_blend=0.15)


def _add_detail(tree: bpy.types.NodeTree, layers: list[bpy.types.Node], relief: float) -> None:
    """Multiply the painted color by twice each layer's, and raise the surface by their alphas."""
    color, height = find_node(tree, "VERTEX_COLOR").outputs["Color"], 0.0
    for layer in layers:
        tinted = add_node(tree, "VectorMath", {0: color, 1: layer.outputs["Color"]}, operation="MULTIPLY")
        color = add_node(tree, "VectorMath", {0: tinted.outputs[0], "Scale": 2}, operation="SCALE").outputs[0]
        height = add_node(tree, "Math", {0: height, 1: layer.outputs["Alpha"]}, operation="ADD").outputs[0]
    bump = add_node(tree, "Bump", {"Height": height, "Distance": relief})
    feed(find_node(tree, "BSDF_PRINCIPLED"), {"Base Color": color, "Normal": bump.outputs["Normal"]})
