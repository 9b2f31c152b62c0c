"""Blender meshes and materials from arrays."""

import bpy
import numpy as np
from numpy.typing import NDArray

from ..core.bust import Color
from ..core.strands import Strands

COLOR_ATTRIBUTE = "Color"


def add_mesh(name: str, vertices: NDArray, quads: NDArray, material: bpy.types.Material) -> bpy.types.Object:
    """A smooth-shaded object in the current scene."""
    mesh = bpy.data.meshes.new(name)
    # Several times as fast as from_pydata, which goes through Python's lists.
    mesh.vertices.add(len(vertices))
    mesh.attributes["position"].data.foreach_set("vector", vertices.astype(np.float32).ravel())
    mesh.loops.add(quads.size)
    mesh.attributes[".corner_vert"].data.foreach_set("value", quads.astype(np.int32).ravel())
    mesh.polygons.add(len(quads))
    mesh.polygons.foreach_set("loop_start", np.arange(0, quads.size, 4, dtype=np.int32))
    mesh.update(calc_edges=True)
    mesh.materials.append(material)
    added = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(added)
    return added


def add_tubes(name: str, strands: Strands, material: bpy.types.Material) -> bpy.types.Object:
    """Short strands as a mesh of three-sided tubes."""
    radii = strands.with_radii().radii
    assert radii is not None
    segments = np.delete(np.arange(len(strands.points)), strands.starts + strands.counts - 1)
    chords = strands.points[strands.starts + strands.counts - 1] - strands.points[strands.starts]
    axes = np.stack([chords, np.cross(chords, [0.3, 1, 1])])
    tangents, side = np.repeat(axes / np.linalg.norm(axes, axis=2, keepdims=True), strands.counts, axis=1)
    angles = 2 * np.pi / 3 * np.arange(3)[:, None]
    rings = side[:, None] * np.cos(angles) + np.cross(tangents, side)[:, None] * np.sin(angles)
    vertices = strands.points[:, None] + radii[:, None, None] * rings
    quads = 3 * segments[:, None, None] + np.array([[0, 1, 4, 3], [1, 2, 5, 4], [2, 0, 3, 5]])
    return add_mesh(name, vertices.reshape(-1, 3), quads.reshape(-1, 4), material)


def attach(curves: bpy.types.Curves, surface: bpy.types.Object, uv_map: str, root_uvs: NDArray) -> None:
    """Tie curves to a mesh, as Blender's sculpt brushes expect."""
    curves.surface, curves.surface_uv_map = surface, uv_map
    curves.attributes.new("surface_uv_coordinate", "FLOAT2", "CURVE").data.foreach_set("vector", root_uvs.ravel())


def paint(mesh: bpy.types.Mesh, colors: NDArray) -> None:
    """Give each vertex a linear RGB or RGBA color."""
    attribute = mesh.color_attributes.new(COLOR_ATTRIBUTE, "BYTE_COLOR", "POINT")
    rgba = np.ones((len(colors), 4), np.float32)
    rgba[:, : colors.shape[1]] = colors
    attribute.data.foreach_set("color", rgba.ravel())
    mesh.color_attributes.active_color = attribute
    mesh.color_attributes.default_color_name = COLOR_ATTRIBUTE


def enable_nodes(owner: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    # From Blender 5 there are always nodes, and the switch is deprecated.
    if owner.node_tree is None:
        owner.use_nodes = True
    return owner.node_tree


def find_node(tree: bpy.types.NodeTree, kind: str) -> bpy.types.Node:
    """By type, since the names of new nodes follow the user's language."""
    return next(node for node in tree.nodes if node.type == kind)


def plain_material(name: str, color: Color, roughness: float, specular: float) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*color, 1)
    material.roughness = roughness
    shader = find_node(enable_nodes(material), "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = (*color, 1)
    shader.inputs["Roughness"].default_value = roughness
    shader.inputs["Specular IOR Level"].default_value = specular
    return material


def painted_material(name: str, viewport_color: Color, roughness: float, specular: float) -> bpy.types.Material:
    """A material that shows the colors given to `paint`."""
    material = plain_material(name, viewport_color, roughness, specular)
    tree = material.node_tree
    colors = tree.nodes.new("ShaderNodeVertexColor")
    colors.layer_name = COLOR_ATTRIBUTE
    colors.location = (-300, 300)
    tree.links.new(colors.outputs["Color"], find_node(tree, "BSDF_PRINCIPLED").inputs["Base Color"])
    return material
