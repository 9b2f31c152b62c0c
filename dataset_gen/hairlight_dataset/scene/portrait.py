"""The demo scene: a bust with a grown hairstyle in a small studio."""

import bpy
import numpy as np
from mathutils import Vector

from hairlight.capture.objects import add_curves

from ..geometry import group_means
from ..head.brows import grow_brows, grow_lashes
from ..head.complexion import LASH_LINE, SKIN, eye_colors, skin_colors
from ..head.heads import BUST_BOTTOM, Head, make_head
from ..scalp.growing import grow_hair
from ..scalp.styles import HairStyle
from .meshes import add_mesh, add_tubes, enable_nodes, find_node, paint, painted_material, plain_material
from .studio import set_up_studio

UV_MAP = "UVMap"


def build_portrait(seed: int = 0) -> bpy.types.Object:
    """Build the portrait into the current, empty scene, and return the hair's Curves object."""
    scene = bpy.context.scene
    set_up_studio(scene)
    head = make_head()
    skin = _add_skin(head)
    hair = _add_hair(head, skin, seed)
    parts = [
        hair,
        *_add_eyes(head, scene.camera.location, seed),
        add_tubes("Brows", grow_brows(head, seed), plain_material("Brows", (0.06, 0.035, 0.022), 0.6, 0.1)),
        add_tubes("Lashes", grow_lashes(head, seed), plain_material("Lashes", LASH_LINE, 0.6, 0.05)),
        _add_top(),
    ]
    for part in parts:
        part.parent = skin
        # Where there is no color attribute, Solid mode falls back on the object's color.
        part.color = part.active_material.diffuse_color
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = hair
    hair.select_set(True)
    return hair


def _add_skin(head: Head) -> bpy.types.Object:
    material = painted_material("Skin", SKIN, roughness=0.42, specular=0.4)
    shader = find_node(material.node_tree, "BSDF_PRINCIPLED")
    shader.subsurface_method = "BURLEY"
    shader.inputs["Subsurface Weight"].default_value = 1
    shader.inputs["Subsurface Radius"].default_value = (1, 0.4, 0.25)
    shader.inputs["Subsurface Scale"].default_value = 0.0022
    skin = add_mesh("Head", head.vertices, head.quads, material)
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
    material = painted_material("Eye", (0.25, 0.22, 0.2), roughness=0.04, specular=1.0)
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
    cloth = plain_material("Top", (0.014, 0.018, 0.028), 0.7, 0.2)
    vertices = body.vertices + 0.003 * body.normals
    # Cloth bridges the hollows of the collarbones.
    for _ in range(30):
        relaxed = group_means(np.repeat(vertices[body.quads].mean(axis=1), 4, axis=0), body.quads.ravel())
        vertices += body.normals * np.maximum(np.sum((relaxed - vertices) * body.normals, axis=1, keepdims=True), 0)
    vertices[body.vertices[:, 2] <= BUST_BOTTOM + 1e-6, 2] = BUST_BOTTOM - 0.001
    top = add_mesh("Top", vertices, body.quads[vertices[body.quads, 2].max(axis=1) < -0.105], cloth)
    mesh = bmesh.new()
    mesh.from_mesh(top.data)
    bmesh.ops.holes_fill(mesh, edges=[edge for edge in mesh.edges if edge.verts[0].co.z < -0.25])
    everything = [*mesh.verts, *mesh.edges, *mesh.faces]
    bmesh.ops.bisect_plane(mesh, geom=everything, plane_co=(0, 0.09, -0.152), plane_no=(0, -0.55, 1), clear_outer=True)
    bmesh.ops.delete(mesh, geom=[vertex for vertex in mesh.verts if not vertex.link_faces], context="VERTS")
    mesh.to_mesh(top.data)
    mesh.free()
    top.data.set_sharp_from_angle(angle=1.0)
    top.modifiers.new("Hem", "SOLIDIFY").thickness = 0.002
    return top


def _add_hair(head: Head, skin: bpy.types.Object, seed: int) -> bpy.types.Object:
    """Curves attached to the skin, as Blender's sculpt brushes expect."""
    strands = grow_hair(head, HairStyle(), seed)
    hair = add_curves("Hair", strands, bpy.context.scene.collection)
    hair.data.surface = skin
    hair.data.surface_uv_map = UV_MAP
    root_uvs = head.uvs_at(strands.points[strands.starts])
    hair.data.attributes.new("surface_uv_coordinate", "FLOAT2", "CURVE").data.foreach_set("vector", root_uvs.ravel())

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
