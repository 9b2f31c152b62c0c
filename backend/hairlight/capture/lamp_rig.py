"""Blender lamps that light a head as a style's photo lights its hair."""

import math
from dataclasses import replace

import bpy
import numpy as np

from ..core.lights import FRONT_VIEW, KeyLight, Lights
from ..core.style import Style
from ..core.view import Matrix, camera_at, facing
from .grooms import Groom, Snapshot
from .lamps import read_lamp
from .lighting import Lighting

NAME = "Hairlight Lights"
DISTANCE = 8.0  # in radii of the groom
SMALLEST, FILL_SOFTNESS = 0.03, 1.3  # see KeyLight.softness
FILL_OFFSET = 0.4  # how far the fill stands from the camera's axis, on the side away from the key
# The collection points to its objects, so that the artist's copies and namesakes of them are never taken for them.
POINTER = "hairlight_{}"


def create_lights(scene: bpy.types.Scene, snapshot: Snapshot, style: Style, axes: Matrix) -> bpy.types.Collection:
    """Makes or updates a key and a fill around the hair that has `style`, or else all of it, as seen along `axes`."""
    parts = [part for part, own in snapshot.hair if own == style or style not in snapshot.styles]
    groom = Groom(parts, replace(style, light="scene"))
    axes = FRONT_VIEW if style.light == "world" else axes
    key = KeyLight.of(style, axes)
    toward_key = axes @ key.direction
    toward_fill = np.array([-math.copysign(FILL_OFFSET, toward_key[0]), FILL_OFFSET / 2, 1])

    collection = _collection(scene)
    pivot = _member(scene, collection, "Pivot")
    pivot.matrix_basis = _placement(groom.centre, axes)
    pivot.empty_display_size = groom.radius
    pivot.constraints.clear()
    if style.light == "camera" and scene.camera:
        pivot.constraints.new("COPY_ROTATION").target = scene.camera

    lamps = []
    for role, toward, softness, share in (
        ("Key", toward_key, key.softness, 1 - key.fill),
        ("Fill", toward_fill, FILL_SOFTNESS, key.fill),
    ):
        lamp, own_axes, distance = _member(scene, collection, role), facing(toward), DISTANCE * groom.radius
        lamp.parent, lamp.matrix_basis = pivot, _placement(own_axes[2] * distance, own_axes)
        lamp.matrix_parent_inverse.identity()
        lamp.visible_camera, lamp.data.type = False, "AREA"
        lamp.data.shape, lamp.data.size = "DISK", max(softness, SMALLEST) * math.pi / 3 * distance
        lamp.data.color, lamp.data.energy = (1, 1, 1), share * distance**2
        lamps.append(lamp)
    lights = Lights(tuple(read_lamp(lamp.data, np.array(pivot.matrix_basis @ lamp.matrix_basis)) for lamp in lamps))
    brightness = Lighting.of(groom, lights, axes).brightness
    for lamp in lamps:
        lamp.data.energy /= brightness or 1
    return collection


def _placement(position: Matrix, axes: Matrix) -> list[list[float]]:
    """By columns, as Blender takes a matrix from lists."""
    return list(np.linalg.inv(camera_at(position, axes)).T.tolist())


def _collection(scene: bpy.types.Scene) -> bpy.types.Collection:
    for collection in scene.collection.children_recursive:
        if POINTER.format("lights") in collection and not collection.library:
            return collection
    collection = bpy.data.collections.new(NAME)
    collection[POINTER.format("lights")] = True
    scene.collection.children.link(collection)
    return collection


def _member(scene: bpy.types.Scene, collection: bpy.types.Collection, role: str) -> bpy.types.Object:
    pointer, name = POINTER.format(role.lower()), f"Hairlight {role}"
    if collection.get(pointer) is None:
        collection[pointer] = bpy.data.objects.new(name, None if role == "Pivot" else bpy.data.lights.new(name, "AREA"))
    if scene not in collection[pointer].users_scene:
        collection.objects.link(collection[pointer])
    return collection[pointer]
