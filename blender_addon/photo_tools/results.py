"""What the Image Editor's buttons share: asking the backend about a photo, and showing the image that comes of it."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from .. import live
from ..backend import State
from ..core.errors import HairlightError
from ..core.photo_messages import PhotoFile
from ..core.protocol import Failure, Request
from ..images import find_image, photo_bytes
from ..panels import draw_sentence

Task = tuple[int, str]  # a photo's session id, and an operator's name


class Progress:
    waiting: list[Task] = []
    failed: Task | None = None
    error = ""

    @classmethod
    def forget(cls) -> None:
        cls.waiting, cls.failed, cls.error = [], None, ""


def _root(image: bpy.types.Image) -> bpy.types.Image:
    return image.hairlight.original or image


def original_of(context: bpy.types.Context) -> bpy.types.Image | None:
    """Work on a result starts from the photo that it came from, so that changes do not pile up."""
    image = getattr(context, "edit_image", None)
    return image and _root(image)


def file_of(photo: bpy.types.Image) -> PhotoFile:
    return PhotoFile(photo.name, photo_bytes(photo))


class Asking:
    """An operator that sends one request about a photo, and ends. `receive` gets the reply, unless it is a failure."""

    # What Blender's Operator and the subclasses provide.
    bl_idname: str
    bl_label: str
    report: Any
    request: Any
    receive: Any

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return original_of(context) is not None

    def photo(self, context: bpy.types.Context) -> bpy.types.Image:
        return original_of(context)

    @staticmethod
    def fail(sentence: str) -> None:
        """For a failure that no panel would show."""

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            photo = self.photo(context)
            request = self.request(context, photo)
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        task = _root(photo).session_uid, type(self).bl_idname
        Progress.waiting, Progress.failed, Progress.error = [*Progress.waiting, task], None, ""
        # Blender frees the operator when it ends, so only its class is kept.
        live.session.errands.add(request, partial(_receive, type(self), task, photo.session_uid, request))
        live.wake()
        return {"FINISHED"}


def _receive(kind: type[Asking], task: Task, uid: int, request: Request, reply: Any) -> None:
    Progress.waiting = [other for other in Progress.waiting if other != task]
    try:
        if isinstance(reply, Failure):
            raise HairlightError(reply.message)
        if photo := find_image(uid):
            with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
                kind.receive(photo, request, reply)
                if not bpy.app.background:  # or the next undo would take the result with it
                    bpy.ops.ed.undo_push(message=kind.bl_label)
    except HairlightError as error:
        Progress.failed, Progress.error = task, str(error)
        kind.fail(str(error))


def add_result(photo: bpy.types.Image, suffix: str, png: bytes) -> bpy.types.Image:
    """A packed image, which takes the photo's place in the editors that show it or one of its results."""
    original = _root(photo)
    result = bpy.data.images.new(f"{Path(original.name).stem} {suffix}", 1, 1, alpha=True)
    result.pack(data=png, data_len=len(png))
    result.source, result.filepath_raw = "FILE", f"//{bpy.path.clean_name(result.name)}.png"
    result.hairlight.original, result.use_fake_user = original, True
    for window in bpy.context.window_manager.windows:
        for space in (area.spaces.active for area in window.screen.areas):
            if space.type == "IMAGE_EDITOR" and space.image and _root(space.image) == original:
                space.image = result
    return result


def _task(context: bpy.types.Context, kind: type[Asking]) -> Task:
    photo = original_of(context)
    return photo.session_uid if photo else 0, kind.bl_idname


def draw_button(
    layout: bpy.types.UILayout, context: bpy.types.Context, kind: type[Asking], icon: str, height: float = 1.5
) -> None:
    is_waiting, row = _task(context, kind) in Progress.waiting and bool(live.session.errands), layout.row(align=True)
    row.scale_y, row.enabled = height, not is_waiting
    row.operator(kind.bl_idname, text="Working..." if is_waiting else kind.bl_label, icon=icon)


def draw_problem(
    layout: bpy.types.UILayout, context: bpy.types.Context, kinds: Iterable[type[Asking]], other: str = ""
) -> None:
    """Why these operators cannot work on this photo, or did not."""
    if not original_of(context):
        draw_sentence(layout, context, "Open a photo in this editor.", "INFO")
    has_failed = any(_task(context, kind) == Progress.failed for kind in kinds)
    if problem := live.session.backend.failure or other or Progress.error * has_failed:
        draw_sentence(layout.box(), context, problem, "ERROR")
    if live.session.backend.state is State.FAILED:
        layout.operator("hairlight.restart_backend", icon="FILE_REFRESH")


class ShowOriginal(bpy.types.Operator):
    """Show the photo that this image was made from"""

    bl_idname, bl_label = "hairlight.show_original", "Show Original"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return original_of(context) != getattr(context, "edit_image", None)

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.space_data.image = original_of(context)
        return {"FINISHED"}
