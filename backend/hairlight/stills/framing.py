"""Places the camera so that the hair fills the picture."""

import math

import bpy
import numpy as np

from ..capture.grooms import Snapshot
from ..core.view import Matrix, View, camera_at, facing

LENS, SENSOR = 85.0, 36.0  # millimetres: a portrait lens
FILL = 0.86
FRONT = np.array([0, -math.cos(0.12), math.sin(0.12)])  # toward the camera: Blender's front view, a little raised


def camera_view(depsgraph: bpy.types.Depsgraph, width: int, height: int) -> View:
    """The view of the scene's camera."""
    camera = depsgraph.scene_eval.camera
    projection = camera.calc_matrix_camera(depsgraph, x=width, y=height)
    return View(np.linalg.inv(np.array(camera.matrix_world.normalized())), np.array(projection), width, height)


def frame_hair(snapshot: Snapshot, backward: Matrix, yaw: float, width: int, height: int) -> View:
    """Looks against `backward`, turned by `yaw` degrees about the vertical."""
    cosine, sine = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    axes = facing(np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]]) @ backward)
    points = np.concatenate([groom.sample for groom in snapshot.grooms]) @ axes.T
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
    return View(camera_at(position, axes), projection, width, height).clipped(size / 20, 1000 * reach)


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
