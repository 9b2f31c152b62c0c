"""The panel's buttons that change the sketch."""

from dataclasses import replace
from functools import partial
from typing import Any

import bpy
from bpy.props import EnumProperty

from ..catalog import BEARD_ITEMS
from ..core.errors import HairlightError
from ..core.painting_messages import ExtractStrokes, FitStyle, MaskOwnHair, Sketched
from ..core.polylines import Strokes
from . import studio
from .easel import Easel
from .stored import brush, store_sketch
from .tools import TOOLS


class StartPainting(bpy.types.Operator):
    """Show the painting tools, and take the mask's brush. The photo itself is never changed"""

    bl_idname, bl_label = "hairlight.start_painting", "Paint Hair"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        image = getattr(context, "edit_image", None)
        return image is not None and image.source != "VIEWER"

    def execute(self, context: bpy.types.Context) -> set[str]:
        space = context.space_data
        space.ui_mode, space.show_region_toolbar, space.show_region_tool_header = "VIEW", True, True
        bpy.ops.wm.tool_set_by_id(name=TOOLS["mask"].idname)
        return {"FINISHED"}


class EaselOperator(bpy.types.Operator):
    """Acts on the photo that the editor shows, once the backend has opened it."""

    is_edit = True

    def act(self, photo: bpy.types.Image, easel: Easel) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        easel = studio.shown_easel(context)
        return bool(easel and easel.opened)

    def execute(self, context: bpy.types.Context) -> set[str]:
        studio.watch()  # a file browser may have been in the editor's place until now
        try:
            if not (easel := studio.shown_easel(context)):
                raise HairlightError("The editor no longer shows the painting.")
            easel.task_error = ""
            if self.is_edit:
                studio.check_undoable(context.edit_image)
            self.act(context.edit_image, easel)
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def ask(self, easel: Easel, task: str, make_request: Any) -> None:
        """For a request whose reply is the new sketch."""
        uid, label = easel.uid, self.bl_label

        def store(reply: Sketched) -> None:
            studio.store_as_step(uid, reply.sketch, label)

        easel.run(task, make_request, store)


class FitBeard(EaselOperator):
    """Find the face, and replace the sketch with a beard of this style"""

    bl_idname, bl_label = "hairlight.fit_beard", "Fit a Beard"

    style: EnumProperty(name="Style", description="The cut of the beard", items=BEARD_ITEMS)

    def act(self, _photo: bpy.types.Image, easel: Easel) -> None:
        self.ask(easel, "Fitting the beard", partial(FitStyle, style=self.style, color=easel.sketch().color))


class MaskHair(EaselOperator):
    """Replace the sketch with the mask and strokes of the photo's own scalp hair, to restyle or recolor it"""

    bl_idname, bl_label = "hairlight.mask_own_hair", "Take Scalp Hair"

    def act(self, _photo: bpy.types.Image, easel: Easel) -> None:
        self.ask(easel, "Finding the hair", MaskOwnHair)


class ExtractHair(EaselOperator):
    """Replace the strokes with those of the hair under the mask"""

    bl_idname, bl_label = "hairlight.extract_strokes", "Extract Strokes"

    source: EnumProperty(
        items=[
            ("PHOTO", "Extract from Photo", "Take the strokes of the real hair under the mask, to restyle it"),
            ("RESULT", "Extract from Result", "Take the strokes of the painted hair, to edit them one by one"),
        ]
    )

    def act(self, _photo: bpy.types.Image, easel: Easel) -> None:
        painted = easel.sketch() if self.source == "RESULT" else None
        self.ask(easel, "Extracting strokes", partial(ExtractStrokes, sketch=easel.sketch(), painted=painted))


class ClearSketch(EaselOperator):
    """Remove the strokes, or the whole sketch"""

    bl_idname, bl_label, bl_options = "hairlight.clear_sketch", "Clear", {"UNDO"}

    part: EnumProperty(
        items=[
            ("STROKES", "Clear Strokes", "Remove the strokes, so that the hair grows its natural way"),
            ("ALL", "Clear All", "Remove all the painted hair"),
        ]
    )

    def act(self, photo: bpy.types.Image, easel: Easel) -> None:
        if self.part == "ALL":
            photo.hairlight_sketch.data = ""
        else:
            store_sketch(photo, replace(easel.sketch(), strokes=Strokes.empty()))


class UseBrushColor(EaselOperator):
    """Give all the hair the brush's color, such as one picked from a reference photo"""

    bl_idname, bl_label, bl_options = "hairlight.use_brush_color", "Use the Brush's Color", {"UNDO"}

    def act(self, photo: bpy.types.Image, _easel: Easel) -> None:
        photo.hairlight_sketch.color = brush().color


class ShowReference(bpy.types.Operator):
    """Go from the painting to its reference photo, where you can pick colors and copy strokes, or back"""

    bl_idname, bl_label = "hairlight.show_reference", "Show Reference"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        photo = studio.shown_photo(context.space_data)
        return bool(photo and (painting_of(photo) or photo.hairlight_sketch.reference))

    def execute(self, context: bpy.types.Context) -> set[str]:
        photo = context.edit_image
        painting = painting_of(photo)
        context.space_data.image = painting or photo.hairlight_sketch.reference
        brush().back = "" if painting else photo.name
        if not painting:
            bpy.ops.wm.tool_set_by_id(name=TOOLS["pick"].idname)
        return {"FINISHED"}


def painting_of(reference: bpy.types.Image) -> bpy.types.Image | None:
    """The photo that the artist left to look at this one."""
    photo = bpy.data.images.get(brush().back)
    return photo if photo and photo.hairlight_sketch.reference == reference else None


CLASSES = (StartPainting, FitBeard, MaskHair, ExtractHair, ClearSketch, UseBrushColor, ShowReference)
