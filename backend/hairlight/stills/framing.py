"""Places the camera so that the hair fills the picture."""

import math
from collections.abc import Sequence

import bpy
import numpy as np

from ..capture.grooms import Snapshot
from ..core.view import Matrix, View, camera_at, facing, transform

LENS, SENSOR = 85.0, 36.0  # millimetres: a portrait lens
FILL = 0.86
FRONT = np.array([0, -math.cos(0.12), math.sin(0.12)])  # toward the camera: Blender's front view, a little raised


def turning(degrees: float, pivot: Matrix) -> Matrix:
    """The matrix that turns about the vertical through a point."""
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix = np.eye(4)
    matrix[:2, :2] = [[cosine, -sine], [sine, cosine]]
    matrix[:3, 3] = pivot - matrix[:3, :3] @ pivot
    return matrix


def hair_centre(snapshot: Snapshot) -> Matrix:
    centres = np.array([groom.centre for groom in snapshot.grooms])
    return (centres.min(axis=0) + centres.max(axis=0)) / 2


def frame_hair(
    snapshot: Snapshot,
    backward: Matrix,
    yaw: float,
    width: int,
    height: int,
    all_round: bool = False,
    more: Sequence[Snapshot] = (),
) -> View:
    """Looks against `backward`, turned by `yaw` degrees. With `all_round`, the hair fits however it is turned.

    The hair at `more` moments fits too.
    """
    axes = facing(turning(yaw, np.zeros(3))[:3, :3] @ backward)
    points = np.concatenate([groom.sample for moment in (snapshot, *more) for groom in moment.grooms])
    pivot = hair_centre(snapshot)
    if all_round:
        points = np.concatenate([transform(turning(degrees, pivot), points) for degrees in range(0, 360, 15)])
    points = points @ axes.T
    focal = LENS / SENSOR * np.array([2.0, 2 * width / height])  # the sensor spans the width
    focal /= max(1, width / height)  # and the lens is the same across the shorter side of any picture
    # For x and y: the two planes of the frustum that touch the hair, and the point where they meet.
    spread = points[:, 2:] * FILL / focal
    low, high = np.quantile(points[:, :2] - spread, 0.001, axis=0), np.quantile(points[:, :2] + spread, 0.999, axis=0)
    size = max(groom.radius for groom in snapshot.grooms)
    distance = max(((high - low) / 2 * focal / FILL).max(), points[:, 2].max() + size / 2)
    position = np.r_[(low + high) / 2, distance] @ axes
    projection = np.array([[focal[0], 0, 0, 0], [0, focal[1], 0, 0], [0, 0, -1, -1], [0, 0, -1, 0]])
    reach = distance - points[:, 2].min()
    # The camera stands far back, perhaps behind a wall. Only what is close to the hair may come before it.
    near = max(distance - points[:, 2].max() - 1.5 * size, size / 20)
    return View(camera_at(position, axes), projection, width, height).clipped(near, 1000 * reach)


def add_camera(scene: bpy.types.Scene) -> bpy.types.Object:
    camera = bpy.data.objects.new("Hairlight Camera", bpy.data.cameras.new("Hairlight Camera"))
    scene.collection.objects.link(camera)
    for marker in scene.timeline_markers:  # they would switch back to their own cameras
        marker.camera = None
    scene.camera = camera
    return camera


def match_view(camera: bpy.types.Object, view: View) -> None:
    """Gives a new camera the view from `frame_hair`."""
    camera.matrix_world = np.linalg.inv(view.to_camera).T.tolist()
    camera.data.sensor_fit, camera.data.sensor_width = "HORIZONTAL", SENSOR
    camera.data.lens = view.projection[0, 0] * SENSOR / 2
    camera.data.clip_start, camera.data.clip_end = view.clip_range
