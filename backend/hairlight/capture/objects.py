"""Strands as ordinary objects in a Blender scene."""

import bpy

from ..core.strands import Strands


def add_curves(name: str, strands: Strands, collection: bpy.types.Collection) -> bpy.types.Object:
    """A Curves object, which can be combed and given Geometry Nodes like any other."""
    strands = strands.with_radii()
    curves = bpy.data.hair_curves.new(name)
    curves.add_curves(strands.counts.tolist())
    curves.attributes["position"].data.foreach_set("vector", strands.points.ravel())
    curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", strands.radii)
    groom = bpy.data.objects.new(name, curves)
    collection.objects.link(groom)
    return groom
