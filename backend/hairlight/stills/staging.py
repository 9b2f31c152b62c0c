"""Readies an opened groom file for rendering: its size, its camera and what shows behind the hair."""

import ctypes
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from ..capture.final.exposure import Restyle
from ..capture.final.job import no_hair
from ..capture.final.optics import picture_size
from ..capture.grooms import Snapshot
from ..capture.headless import during_render
from ..capture.scene import SceneReader
from ..core.errors import HairlightError
from ..core.view import Matrix
from . import framing

STUDIO_GRAY = (82, 85, 91)


@dataclass(frozen=True)
class Staged:
    name: str  # the file's, for messages
    size: tuple[int, int]
    has_backdrop: bool
    is_transparent: bool
    pivot: Matrix | None  # of a turntable
    reader: SceneReader | None  # it holds the geometry, if the scene stays on the frame that it was read on


def has_camera() -> bool:
    return bpy.context.scene.camera is not None


def stage_scene(
    path: Path,
    restyle: Restyle,
    size: tuple[int, int] | None,
    yaw: float,
    use_camera: bool,
    transparent: bool,
    hair_only: bool,
    all_round: bool = False,
    frames: Sequence[int] = (),
) -> Staged:
    """With no `size`, the scene's. The hair is framed as it is now and on a few of `frames`."""
    _check_opengl()
    scene, render = bpy.context.scene, bpy.context.scene.render
    if use_camera and not scene.camera:
        raise HairlightError(f"{path} has no active camera.")
    backward = np.array(scene.camera.matrix_world)[:3, 2] if scene.camera else framing.FRONT
    camera = None if use_camera else framing.add_camera(scene)
    if size:
        render.resolution_x, render.resolution_y = size
        render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1, 1
    render.use_border = render.use_multiview = False
    # Nothing is drawn, so the snapshot holds nothing of the GPU's.
    (snapshot, reader), later = _first_layer_with_hair(scene, restyle), iter(frames)
    # Nodes may follow the camera, which is yet to be placed.
    reader.note_edited(item.session_uid for item in bpy.data.objects if any(m.type == "NODES" for m in item.modifiers))
    while not snapshot.hair:
        if (frame := next(later, None)) is None:
            lost = next((library.filepath for library in bpy.data.libraries if library.is_missing), None)
            raise (
                HairlightError(f"{path} has no hair, and its library {lost} is missing.")
                if lost
                else no_hair(str(path))
            )
        snapshot = _at_frame(scene, frame, restyle)
    if any(style.light == "scene" for style in snapshot.styles) and not (bpy.data.lights or scene.world):
        raise HairlightError(f"{path} has no lamp and no world, so the scene's light would leave the hair black.")
    size = size or picture_size(scene)
    if camera:
        moments = [_at_frame(scene, frame, restyle) for frame in (*frames[:: len(frames) // 8 + 1], *frames[-1:])]
        framing.match_view(camera, framing.frame_hair(snapshot, backward, yaw, *size, all_round, moments))
        render.use_motion_blur = render.use_motion_blur and bool(frames)
    render.film_transparent = render.film_transparent or transparent
    if path.suffix.lower() != ".blend":
        _use_clay(scene)
    pivot = framing.hair_centre(snapshot) if all_round else None
    has_backdrop = bool(snapshot.solids or (path.suffix.lower() == ".blend" and scene.world)) and not hair_only
    return Staged(str(path), size, has_backdrop, transparent or hair_only, pivot, None if frames else reader)


def _first_layer_with_hair(scene: bpy.types.Scene, restyle: Restyle) -> tuple[Snapshot, SceneReader]:
    """Leaves that view layer as the first in use."""
    snapshot = during_render(scene, (reader := SceneReader(restyle)).read)
    layers = [layer for layer in scene.view_layers if layer.use]
    for layer in layers[:-1]:
        if not snapshot.hair:
            layer.use = False
            snapshot = during_render(scene, (reader := SceneReader(restyle)).read)
    for layer in () if snapshot.hair else layers:
        layer.use = True
    return snapshot, reader


def _at_frame(scene: bpy.types.Scene, frame: int, restyle: Restyle) -> Snapshot:
    scene.frame_set(frame)
    return during_render(scene, SceneReader(restyle).read)


def _use_clay(scene: bpy.types.Scene) -> None:
    """For files that have no lights or materials of Blender's."""
    scene.render.engine, scene.view_settings.view_transform = "BLENDER_WORKBENCH", "Standard"
    scene.display.shading.color_type, scene.display.shading.single_color = "SINGLE", (0.8, 0.62, 0.52)
    scene.display.shading.show_specular_highlight = False
    scene.display.render_aa, scene.render.film_transparent = "5", True


def _check_opengl() -> None:
    """Without this library Blender would abort the process."""
    if sys.platform == "linux":
        try:
            ctypes.CDLL("libEGL.so.1")
        except OSError as error:
            raise HairlightError("Drawing needs libEGL, so install your system's libegl1 package.") from error
