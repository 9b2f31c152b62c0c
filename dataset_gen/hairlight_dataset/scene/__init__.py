"""Heads, hair, lights and cameras as Blender objects."""
