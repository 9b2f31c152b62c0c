"""Small scenes with each kind of hair that Blender has."""

import bpy
import numpy as np

from hairlight.capture.objects import add_curves
from hairlight.core.strands import Strands


def bob(count=1500, seed=0):
    """Strands of unequal length that fall from the top and the back of a head of radius 0.1."""
    random = np.random.default_rng(seed)
    turn = random.uniform(-0.6, np.pi + 0.6, (count, 1))
    t = np.linspace(0, 1, 10)
    polar = random.uniform(0.02, 0.9, (count, 1)) + 2.2 * t
    radius = 0.1 + random.uniform(0.004, 0.02, (count, 1)) * np.sqrt(t) + 0.004 * np.sin(9 * turn + 6 * t) * t
    out, down = radius * np.sin(np.minimum(polar, np.pi / 2)), 0.1 * np.maximum(polar - np.pi / 2, 0)
    points = np.dstack([out * np.cos(turn), out * np.sin(turn), radius * np.cos(np.minimum(polar, np.pi / 2)) - down])
    counts = random.integers(8, 11, count).astype(np.int32)
    kept = points[np.arange(10) < counts[:, None]].astype(np.float32)
    return Strands(kept, counts, np.full(len(kept), 0.0004, np.float32))


def add_head(location=(0, 0, 0), radius=0.1):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius, location=location)
    return bpy.context.object


def add_hair(strands=None, name="Hair", location=(0, 0, 0)):
    hair = add_curves(name, bob() if strands is None else strands, bpy.context.scene.collection)
    hair.location = location
    return hair


def add_particle_hair(emitter, count=100, children=5):
    settings = emitter.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.hair_length, settings.radius_scale = "HAIR", count, 0.08, 0.001
    settings.child_type = "INTERPOLATED" if children else "NONE"
    settings.child_percent, settings.rendered_child_count = children, 2 * children
    return settings


def add_legacy_curve(strands, kind="POLY", bevel=0.0004):
    curve = bpy.data.curves.new("Legacy", "CURVE")
    curve.dimensions, curve.bevel_depth, curve.bevel_resolution = "3D", bevel, 0
    for points in np.split(strands.points, strands.starts[1:]):
        spline = curve.splines.new(kind)
        if kind == "BEZIER":
            spline.bezier_points.add(len(points) - 1)
            for control, point in zip(spline.bezier_points, points, strict=True):
                control.co, control.handle_left_type, control.handle_right_type = point, "AUTO", "AUTO"
        else:
            spline.points.add(len(points) - 1)
            spline.points.foreach_set("co", np.c_[points, np.ones(len(points))].ravel())
    legacy = bpy.data.objects.new("Legacy", curve)
    bpy.context.scene.collection.objects.link(legacy)
    return legacy


def add_nodes(target, *steps):
    """Geometry Nodes that pass the geometry through a node of each type in turn. Returns the tree and those nodes."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    nodes = [tree.nodes.new(kind) for kind in ("NodeGroupInput", *steps, "NodeGroupOutput")]
    for index in range(len(nodes) - 1):
        tree.links.new(nodes[index].outputs[0], nodes[index + 1].inputs[0])
    target.modifiers.new("Nodes", "NODES").node_group = tree
    return tree, nodes[1:-1]


def grow_node_hair(mesh, keep_mesh=True):
    """A short line instanced on each of a mesh's points."""
    tree, (scatter, join) = add_nodes(mesh, "GeometryNodeInstanceOnPoints", "GeometryNodeJoinGeometry")
    line = tree.nodes.new("GeometryNodeCurvePrimitiveLine")
    line.inputs["End"].default_value = 0, 0, 0.06
    tree.links.new(line.outputs[0], scatter.inputs["Instance"])
    if keep_mesh:
        tree.links.new(tree.nodes["Group Input"].outputs[0], join.inputs[0])


def instance(objects, location):
    """Moves objects into a collection outside the scene, and places an instance of it."""
    collection = bpy.data.collections.new("Character")
    for member in objects:
        for holder in member.users_collection:
            holder.objects.unlink(member)
        collection.objects.link(member)
    empty = bpy.data.objects.new("Instance", None)
    empty.instance_type, empty.instance_collection, empty.location = "COLLECTION", collection, location
    bpy.context.scene.collection.objects.link(empty)
    return empty
