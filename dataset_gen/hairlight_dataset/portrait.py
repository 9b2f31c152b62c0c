"""The demo scene: a bust with a grown hairstyle in a small studio."""

import bpy
import numpy as np
from mathutils import Vector

from hairlight.capture.objects import add_curves
from hairlight.core.strands import Strands

from .brows import grow_brows, grow_lashes
from .complexion import LASH_LINE, SKIN, eye_colors, skin_colors
from .heads import Head, make_head
from .meshes import add_mesh, add_tubes, enable_nodes, find_node, paint, painted_material, plain_material
from .scalp import grow_hair
from .studio import set_up_studio
from .styles import HairStyle

UV_MAP = "UVMap"


def build_portrait(seed: int = 0) -> bpy.types.Object:
    """Build the portrait into the current, empty scene, and return the hair's Curves object."""
    scene = bpy.context.scene
    set_up_studio(scene)
    head = make_head()
    skin = _add_skin(head)
    hair = _add_hair(grow_hair(head, HairStyle(), seed), skin)
    parts = [
        hair,
        *_add_eyes(head, scene.camera.location, seed),
        add_tubes("Brows", grow_brows(head, seed), plain_material("Brows", (0.06, 0.035, 0.022), 0.6, 0.1)),
        add_tubes("Lashes", grow_lashes(head, seed), plain_material("Lashes", LASH_LINE, 0.6, 0.05)),
        _add_top(),
    ]
    for part in parts:
        part.parent = skin
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = hair
    return hair


def _add_skin(head: Head) -> bpy.types.Object:
    skin = add_mesh("Head", head.vertices, head.quads, painted_material("Skin", SKIN, 0.46, 0.35))
    skin.data.uv_layers.new(name=UV_MAP).uv.foreach_set("vector", head.uvs.ravel())
    paint(skin.data, skin_colors(head))
    return skin


def _add_eyes(head: Head, target: Vector, seed: int) -> list[bpy.types.Object]:
    """Two eyeballs that look at a point."""
    rings, segments = 56, 64
    # The rings crowd around the pupil and the iris, where the color changes.
    polar, turn = np.meshgrid(
        np.pi * np.linspace(0.02, 1, rings) ** 2, np.linspace(0, 2 * np.pi, segments, endpoint=False), indexing="ij"
    )
    directions = np.stack([np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)], 2).reshape(-1, 3)
    grid = np.arange(rings * segments).reshape(rings, segments)
    turned = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], grid[1:], turned[1:], turned[:-1]], axis=2).reshape(-1, 4)
    material = painted_material("Eye", (0.25, 0.22, 0.2), 0.06, 0.6)
    eyes = []
    for name, side in (("Eye.L", 1), ("Eye.R", -1)):
        eye = add_mesh(name, head.eye_radius * directions, quads, material)
        paint(eye.data, eye_colors(directions, seed))
        eye.location = head.eye_centre * [side, 1, 1]
        eye.rotation_euler = (target - eye.location).to_track_quat("Z", "Y").to_euler()
        eyes.append(eye)
    return eyes


def _add_top() -> bpy.types.Object:
    """A dark top: the shoulders, let out a little and cut at a round neckline."""
    import bmesh  # The bpy wheel provides this module only once bpy has been imported.

    body = make_head(subdivisions=1)
    cloth = plain_material("Top", (0.014, 0.018, 0.028), 0.85, 0.15)
    vertices = body.vertices + 0.003 * body.normals
    vertices[:, 2] = np.where(body.vertices[:, 2] > body.vertices[:, 2].min(), vertices[:, 2], vertices[:, 2].min())
    top = add_mesh("Top", vertices, body.quads[vertices[body.quads, 2].max(axis=1) < -0.105], cloth)
    mesh = bmesh.new()
    mesh.from_mesh(top.data)
    bmesh.ops.holes_fill(mesh, edges=[edge for edge in mesh.edges if edge.verts[0].co.z < -0.25])
    everything = [*mesh.verts, *mesh.edges, *mesh.faces]
    bmesh.ops.bisect_plane(mesh, geom=everything, plane_co=(0, 0.09, -0.16), plane_no=(0, -0.5, 1), clear_outer=True)
    bmesh.ops.delete(mesh, geom=[vertex for vertex in mesh.verts if not vertex.link_faces], context="VERTS")
    mesh.to_mesh(top.data)
    mesh.free()
    top.data.set_sharp_from_angle(angle=1.0)
    top.modifiers.new("Hem", "SOLIDIFY").thickness = 0.002
    return top


def _add_hair(strands: Strands, skin: bpy.types.Object) -> bpy.types.Object:
    hair = add_curves("Hair", strands, bpy.context.scene.collection)
    hair.data.surface = skin
    hair.data.surface_uv_map = UV_MAP

    material = bpy.data.materials.new("Hair")
    material.diffuse_color = (0.11, 0.055, 0.03, 1)
    tree = enable_nodes(material)
    tree.nodes.remove(find_node(tree, "BSDF_PRINCIPLED"))
    shader = tree.nodes.new("ShaderNodeBsdfHairPrincipled")
    shader.parametrization = "MELANIN"
    shader.inputs["Melanin"].default_value = 0.6
    tree.links.new(shader.outputs[0], find_node(tree, "OUTPUT_MATERIAL").inputs["Surface"])
    hair.data.materials.append(material)
    return hair
