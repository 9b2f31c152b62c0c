"""A photo's own hair in another look, in the Image Editor."""

from functools import partial
from pathlib import Path

import bpy

from .backend import State
from .capture.settings import SLOTS, style_of
from .core.errors import HairlightError
from .core.protocol import Failure, Relight, Relit
from .images import find_image, photo_bytes, stored_region
from .live import session
from .panels import draw_sentence
from .style_panels import draw_dye, draw_slot, draw_tones, draw_turn


class Progress:
    waiting: list[int] = []  # the session ids of the images that the backend has
    error = ""


def _original(context: bpy.types.Context) -> bpy.types.Image | None:
    """A result is relit from the photo that it came from, so that changes do not pile up."""
    image = getattr(context, "edit_image", None)
    return image and (image.hairlight.original or image)


def _receive(uid: int, reply: Relit | Failure) -> None:
    Progress.waiting = [other for other in Progress.waiting if other != uid]
    Progress.error = reply.message if isinstance(reply, Failure) else ""
    if isinstance(reply, Failure) or not (original := find_image(uid)):
        return
    result = bpy.data.images.new(f"{Path(original.name).stem} relit", 1, 1, alpha=True)
    result.pack(data=reply.picture, data_len=len(reply.picture))
    result.source, result.filepath_raw = "FILE", f"//{bpy.path.clean_name(result.name)}.png"
    result.hairlight.original, result.use_fake_user = original, True
    windows = bpy.context.window_manager.windows
    for space in (area.spaces.active for window in windows for area in window.screen.areas):
        if space.type == "IMAGE_EDITOR" and space.image and original in (space.image, space.image.hairlight.original):
            space.image = result
    if not bpy.app.background:  # or the next undo would take the image with it
        with bpy.context.temp_override(window=windows[0]):
            bpy.ops.ed.undo_push(message="Relight")


class RelightImage(bpy.types.Operator):
    """Make a new image in which this photo's hair has the color and light chosen here"""

    bl_idname, bl_label = "hairlight.relight", "Relight"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _original(context) is not None and not session.references.pending()

    def execute(self, context: bpy.types.Context) -> set[str]:
        photo, styled = _original(context), context.scene.hairlight.relight
        assert photo
        kept = [name for name in SLOTS if not getattr(styled, name).first.data]
        try:
            request = Relight(photo.name, photo_bytes(photo), style_of(styled), kept, stored_region(photo))
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        Progress.waiting, Progress.error = [*Progress.waiting, photo.session_uid], ""
        session.errands.add(request, partial(_receive, photo.session_uid))
        return {"FINISHED"}


class ShowOriginal(bpy.types.Operator):
    """Show the photo that this image was made from"""

    bl_idname, bl_label = "hairlight.show_original", "Show Original"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _original(context) != getattr(context, "edit_image", None)

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.space_data.image = _original(context)
        return {"FINISHED"}


class RelightPanel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "IMAGE_EDITOR", "UI", "Hairlight"
    bl_idname, bl_label = "HAIRLIGHT_PT_relight", "Relight Hair"
    bl_order, bl_options = 1, {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, styled, photo = self.layout, context.scene.hairlight.relight, _original(context)
        is_waiting = photo is not None and photo.session_uid in Progress.waiting
        row = layout.row()
        row.scale_y, row.enabled = 1.5, not is_waiting
        row.operator(RelightImage.bl_idname, text="Relighting..." if is_waiting else "Relight", icon="LIGHT_SUN")
        if not photo:
            draw_sentence(layout, context, "Open a photo in this editor.", "INFO")
        if problem := session.backend.failure or session.references.error or Progress.error:
            draw_sentence(layout.box(), context, problem, "ERROR")
        if session.backend.state is State.FAILED:
            layout.operator("hairlight.restart_backend", icon="FILE_REFRESH")
        row = layout.row(align=True)
        row.enabled = photo is not None
        row.operator("hairlight.correct_region")
        row.operator(ShowOriginal.bl_idname)
        for name in ("color", "lighting"):
            draw_slot(layout, context, f"relight.{name}")
        draw_dye(layout, styled, "swatch")
        draw_tones(layout, styled)
        draw_turn(layout, styled)


CLASSES = (RelightImage, ShowOriginal, RelightPanel)


def unregister() -> None:
    Progress.waiting, Progress.error = [], ""
