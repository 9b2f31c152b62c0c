"""Masks of a photo's hair, and the photo with that hair in another color."""

import bpy

from ..core.errors import HairlightError
from ..core.photo_messages import PictureMade, Recolor, Segment
from ..panels import EditorPanel
from .results import Asking, add_result, draw_button, draw_problem, file_of, original_of

MASK_NAMES = {"hair": "hair mask", "beard": "beard mask", "both": "hair and beard mask"}


class MakeMask(Asking, bpy.types.Operator):
    """Make a new image that is white where this photo has the chosen hair, and gray along its loose strands"""

    bl_idname, bl_label = "hairlight.make_mask", "Make Mask"

    def request(self, context: bpy.types.Context, photo: bpy.types.Image) -> Segment:
        return Segment(file_of(photo), context.scene.hairlight_recolor.part)

    @staticmethod
    def receive(photo: bpy.types.Image, request: Segment, reply: PictureMade) -> None:
        add_result(photo, MASK_NAMES[request.part], reply.picture).colorspace_settings.is_data = True


class RecolorImage(Asking, bpy.types.Operator):
    """Make a new image in which the chosen hair has the new color, with its own highlights and strands"""

    bl_idname, bl_label = "hairlight.recolor", "Recolor"

    def photo(self, context: bpy.types.Context) -> bpy.types.Image:
        """A beard is recolored in the result that has the new hair, and the hair in the one that has the new beard."""
        image, other = context.edit_image, {"hair": "beard", "beard": "hair"}.get(context.scene.hairlight_recolor.part)
        for candidate in (image, image.hairlight_photo.recolored_from):
            if candidate and candidate.hairlight_photo.recolored_part == other:
                return candidate
        return original_of(context)

    def request(self, context: bpy.types.Context, photo: bpy.types.Image) -> Recolor:
        chosen = context.scene.hairlight_recolor
        if chosen.target == "COLOR":
            return Recolor(file_of(photo), chosen.part, chosen.method, tuple(chosen.color))
        if not chosen.reference:
            raise HairlightError("Choose a photo to take the color from.")
        return Recolor(file_of(photo), chosen.part, chosen.method, reference=file_of(chosen.reference))

    @staticmethod
    def receive(photo: bpy.types.Image, request: Recolor, reply: PictureMade) -> None:
        made = add_result(photo, "recolored", reply.picture).hairlight_photo
        made.recolored_part, made.recolored_from = request.part, photo


class RecolorPanel(EditorPanel):
    bl_idname, bl_label, bl_order = "HAIRLIGHT_PT_recolor", "Recolor and Mask", 2

    def draw(self, context: bpy.types.Context) -> None:
        layout, chosen = self.layout, context.scene.hairlight_recolor
        layout.row().prop(chosen, "part", expand=True)
        column = layout.column(align=True)
        column.row(align=True).prop(chosen, "target", expand=True)
        if chosen.target == "COLOR":
            column.prop(chosen, "color", text="")
        else:
            column.template_ID(chosen, "reference", open="image.open")
        layout.prop(chosen, "method")
        draw_button(layout, context, RecolorImage, "COLOR")
        draw_problem(layout, context, (RecolorImage, MakeMask))
        column = layout.column(align=True)
        draw_button(column, context, MakeMask, "MOD_MASK", height=1)
        column.operator("hairlight.show_original", icon="LOOP_BACK")


CLASSES = (MakeMask, RecolorImage, RecolorPanel)
