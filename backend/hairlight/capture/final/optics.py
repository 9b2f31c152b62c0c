"""The render's camera: its view, its lens and its shutter."""

import math
from dataclasses import dataclass

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.errors import HairlightError
from ...core.view import Matrix, View

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
OPENING = {"START": 0.0, "CENTER": -0.5, "END": -1.0}  # when the shutter opens, in shutter times from the frame


def is_workbench(scene: bpy.types.Scene) -> bool:
    return bool(scene.render.engine == "BLENDER_WORKBENCH")


def picture_size(scene: bpy.types.Scene) -> tuple[int, int]:
    render = scene.render
    percent = render.resolution_percentage
    return render.resolution_x * percent // 100, render.resolution_y * percent // 100


def shutter_times(scene: bpy.types.Scene) -> tuple[float, ...]:
    """When the shutter opens and closes, in frames; empty without motion blur."""
    render = scene.render
    if is_workbench(scene) or not (render.use_motion_blur and render.motion_blur_shutter):
        return ()
    opens = scene.frame_current + OPENING[render.motion_blur_position] * render.motion_blur_shutter
    return opens, opens + render.motion_blur_shutter


def shows_depth_of_field(scene: bpy.types.Scene) -> bool:
    return not is_workbench(scene) or scene.display.shading.use_dof


def camera_view(depsgraph: bpy.types.Depsgraph, camera: bpy.types.Object, size: tuple[int, int]) -> View:
    """`camera` is an evaluated object."""
    if camera.type != "CAMERA" or camera.data.type not in {"PERSP", "ORTHO"}:
        raise HairlightError(f"The camera {camera.name} is neither a perspective nor an orthographic one.")
    render = depsgraph.scene_eval.render
    aspect = {"scale_x": render.pixel_aspect_x, "scale_y": render.pixel_aspect_y}
    projection = camera.calc_matrix_camera(depsgraph, x=size[0], y=size[1], **aspect)
    return View(np.linalg.inv(np.array(camera.matrix_world.normalized())), np.array(projection), *size)


@dataclass(frozen=True)
class Lens:
    radius: float  # of the aperture
    focus: float
    squeeze: float  # of an anamorphic lens: the aperture's height over its width

    @classmethod
    def of(cls, camera: bpy.types.Object) -> "Lens | None":
        dof = camera.data.dof
        if not dof.use_dof:
            return None
        focus = dof.focus_distance
        if target := dof.focus_object:
            bone = target.pose.bones.get(dof.focus_subtarget) if target.pose else None
            place = (target.matrix_world @ bone.matrix if bone else target.matrix_world).translation
            focus = abs((camera.matrix_world.normalized().inverted() @ place).z)
        length = camera.data.lens / 1000 if camera.data.type == "PERSP" else 1.0
        return cls(length / (2 * max(dof.aperture_fstop, 1e-5)), max(focus, 1e-5), dof.aperture_ratio)

    def blur(self, view: View, distances: NDArray[np.floating]) -> NDArray[np.floating]:
        """The radius in pixels of the disc that a point at each distance spreads to."""
        spread = self.radius * view.focal * np.abs(distances - self.focus) / self.focus
        return spread / np.maximum(distances, 1e-5) if view.is_perspective else spread

    def through(self, view: View, point: Matrix) -> View:
        """The view from a point of the unit disc on the aperture. What is in focus stays where it is."""
        shear = np.eye(4)
        offset = self.radius * point / (self.squeeze, 1)
        shear[:2, 2] = -offset / self.focus
        move = np.eye(4)
        move[:2, 3] = -offset
        if view.is_perspective:
            return View(move @ view.to_camera, view.projection @ shear, view.width, view.height)
        return View(view.to_camera, view.projection @ shear @ move, view.width, view.height)


def aperture_points(count: int) -> Matrix:
    """An even spiral over the unit disc, in an order that does not tie a point's place to the moment it is used."""
    order = np.argsort(np.arange(count) * 0.7548777 % 1)
    points = np.sqrt((order + 0.5) / count)[:, None] * np.c_[np.cos(order * GOLDEN_ANGLE), np.sin(order * GOLDEN_ANGLE)]
    return points - points.mean(axis=0)
