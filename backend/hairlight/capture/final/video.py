"""Joins finished pictures into a video, with Blender's FFmpeg and the scene's settings and sound."""

from collections.abc import Sequence
from pathlib import Path

import bpy

from ...core.errors import HairlightError
from ...core.files import replacing
from ..headless import changed
from .optics import picture_size

EVEN_CODECS = ("H264", "H265", "AV1")


def check_video(scene: bpy.types.Scene, path: Path) -> None:
    """What would otherwise show only once every frame is rendered."""
    width, height = picture_size(scene)
    if scene.render.ffmpeg.codec in EVEN_CODECS and (width % 2 or height % 2):
        raise HairlightError(f"Cannot write {path}: its codec needs an even width and height, not {width}x{height}.")


def encode_video(scene: bpy.types.Scene, pictures: Sequence[Path], first_frame: int, path: Path) -> None:
    """The pictures are in one folder, and in display space."""
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences  # renamed in Blender 4.4
    for other in [strip for strip in strips if strip.type != "SOUND"]:
        other.mute = True
    strip = strips.new_image(
        "Hairlight", str(pictures[0]), 1 + max((s.channel for s in strips), default=0), first_frame
    )
    for picture in pictures[1:]:
        strip.elements.append(picture.name)
    scene.animation_data_clear()
    scene.frame_start, scene.frame_end, scene.frame_step = first_frame, first_frame + len(pictures) - 1, 1
    scene.render.resolution_x, scene.render.resolution_y = picture_size(scene)
    scene.render.resolution_percentage, scene.render.dither_intensity = 100, 0
    scene.render.image_settings.color_management = "FOLLOW_SCENE"
    scene.display_settings.display_device, scene.view_settings.view_transform = "sRGB", "Standard"
    neutral = {"look": "None", "exposure": 0, "gamma": 1, "use_curve_mapping": False, "use_white_balance": False}
    with replacing(path) as partial, changed(scene.view_settings, **neutral):
        scene.render.filepath, scene.render.use_file_extension = str(partial), False
        scene.render.use_sequencer, scene.render.use_compositing, scene.render.use_stamp = True, False, False
        try:
            bpy.ops.render.render(animation=True, scene=scene.name)
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[0].removeprefix("Error: ").rstrip(".")
            raise HairlightError(f"Cannot write {path}: {cause}.") from error
