"""A bust as objects in the current scene. Skin detail is in small pictures, which cost Cycles less than noise does."""

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ..core.bust import Bristles, Bust, Eye, Skin
from .meshes import add_mesh, add_tubes, find_node, paint, painted_material, plain_material
from .nodes import add_image, add_node, feed

UV_MAP = "UVMap"
CHART_ATTRIBUTE = "face_chart"


def add_bust(bust: Bust) -> tuple[bpy.types.Object, list[bpy.types.Object]]:
    """The skin, and the other parts."""
    skin = add_mesh("Head", bust.skin.vertices, bust.skin.quads, skin_material(bust.skin))
    skin.data.uv_layers.new(name=UV_MAP).uv.foreach_set("vector", bust.skin.uvs.ravel())
    paint_skin(skin.data, bust.skin.surface, bust.skin.chart)
    return skin, [*add_eyes(bust.eyes), *map(add_bristles, bust.bristles)]


def add_eyes(eyes: list[Eye]) -> list[bpy.types.Object]:
    material = painted_material("Eye", (0.25, 0.22, 0.2), roughness=0.04, specular=eyes[0].specular)
    added = [add_mesh(eye.name, eye.vertices, eye.quads, material) for eye in eyes]
    for eye, item in zip(eyes, added, strict=True):
        item.data.normals_split_custom_set_from_vertices(eye.normals)
        item.matrix_basis = Matrix(eye.matrix.tolist())
        paint(item.data, eye.colors)
    return added


def add_bristles(bristles: Bristles) -> bpy.types.Object:
    material = plain_material(bristles.name, bristles.color, 0.6, bristles.specular)
    return add_tubes(bristles.name, bristles.strands, material)


def skin_material(skin: Skin) -> bpy.types.Material:
    """For meshes given to `paint_skin`. It scatters no light under the surface, which adds much noise for little."""
    material = painted_material("Skin", skin.color, roughness=0.42, specular=skin.specular)
    tree = material.node_tree
    shader, painted = find_node(tree, "BSDF_PRINCIPLED"), find_node(tree, "VERTEX_COLOR")
    feed(shader, {"Roughness": painted.outputs["Alpha"]})
    if marks := skin.marks:
        chart = add_node(tree, "Attribute", attribute_name=CHART_ATTRIBUTE).outputs["Vector"]
        layers = [
            tiled(tree, add_image("Skin Grain", marks.grain), marks.tile),
            add_node(tree, "TexImage", {"Vector": chart}, image=add_image("Face", marks.face), extension="EXTEND"),
        ]
        add_detail(tree, layers, marks.relief)
    return material


def paint_skin(mesh: bpy.types.Mesh, surface: NDArray, chart: NDArray) -> None:
    """Give each vertex its color and roughness, and its place in the picture of the face's marks."""
    paint(mesh, surface)
    mesh.attributes.new(CHART_ATTRIBUTE, "FLOAT2", "POINT").data.foreach_set("vector", chart.astype(np.float32).ravel())


def tiled(tree: bpy.types.NodeTree, image: bpy.types.Image, size: float) -> bpy.types.Node:
    place = add_node(tree, "NewGeometry").outputs["Position"]
    scaled = add_node(tree, "VectorMath", {0: place, "Scale": 1 / size}, operation="SCALE").outputs[0]
    return add_node(tree, "TexImage", {"Vector": scaled}, image=image, projection="BOX", projection_blend=0.15)


def add_detail(tree: bpy.types.NodeTree, layers: list[bpy.types.Node], relief: float) -> None:
    """Multiply the painted color by twice each layer's, and raise the surface by their alphas."""
    color, height = find_node(tree, "VERTEX_COLOR").outputs["Color"], 0.0
    for layer in layers:
        tinted = add_node(tree, "VectorMath", {0: color, 1: layer.outputs["Color"]}, operation="MULTIPLY")
        color = add_node(tree, "VectorMath", {0: tinted.outputs[0], "Scale": 2}, operation="SCALE").outputs[0]
        height = add_node(tree, "Math", {0: height, 1: layer.outputs["Alpha"]}, operation="ADD").outputs[0]
    bump = add_node(tree, "Bump", {"Height": height, "Distance": relief})
    feed(find_node(tree, "BSDF_PRINCIPLED"), {"Base Color": color, "Normal": bump.outputs["Normal"]})
