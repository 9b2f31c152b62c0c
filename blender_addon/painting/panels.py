"""The painting panels of the Image Editor's sidebar."""

import bpy

from ..backend import State
from ..core.errors import HairlightError
from ..live import session
from ..panels import EditorPanel, draw_sentence
from . import studio
from .buttons import painting_of
from .stored import brush


class PaintPanel(EditorPanel):
    bl_idname, bl_label = "HAIRLIGHT_PT_paint", "Paint Hair"

    def draw(self, context: bpy.types.Context) -> None:
        layout, photo, easel = self.layout, context.edit_image, studio.shown_easel(context)
        if not (easel and studio.active_tool(context.workspace)):
            row = layout.row()
            row.scale_y = 1.5
            row.operator("hairlight.start_painting", icon="BRUSH_DATA")
        if not photo:
            draw_sentence(layout, context, "Open a photo in this editor.", "INFO")
        if not easel:
            return
        if problem := easel.error or easel.task_error:
            draw_sentence(layout.box(), context, problem, "ERROR")
        if session.backend.state is State.FAILED:
            layout.operator("hairlight.restart_backend", icon="FILE_REFRESH")
        if painting_of(photo):
            layout.operator("hairlight.show_reference", text="Back to the Painting", icon="LOOP_BACK")
            draw_sentence(layout, context, "Pick a color or copy strokes here, with the toolbar.", "INFO")
            return
        try:
            studio.check_undoable(photo)
        except HairlightError as error:
            draw_sentence(layout.box(), context, str(error), "ERROR")
        row = layout.row()
        row.scale_y, row.enabled = 1.3, easel.opened is not None
        row.operator_menu_enum("hairlight.fit_beard", "style", icon="USER")
        if not photo.hairlight_sketch.data:
            draw_sentence(layout, context, "Or paint where the hair goes.", "INFO")
        _draw_hair(layout, photo.hairlight_sketch)
        row = layout.row(align=True)
        row.label(text="", icon="HIDE_OFF")
        for name in ("shows_hair", "shows_mask", "shows_strokes"):
            row.prop(brush(), name, toggle=True)


def _draw_hair(layout: bpy.types.UILayout, stored: bpy.types.PropertyGroup) -> None:
    layout.row().prop(stored, "kind", expand=True)
    row = layout.row(align=True)
    row.prop(stored, "color", text="")
    row.operator("hairlight.use_brush_color", text="", icon="BRUSH_DATA")
    column = layout.column(align=True)
    for name in ("length", "density", "curl", "gray", "seed"):
        column.prop(stored, name)


class PaintSubpanel(EditorPanel):
    bl_parent_id = PaintPanel.bl_idname

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return studio.shown_easel(context) is not None and not painting_of(context.edit_image)


class SourcesPanel(PaintSubpanel):
    bl_idname, bl_label = "HAIRLIGHT_PT_paint_sources", "Strokes"

    def draw(self, context: bpy.types.Context) -> None:
        layout, stored = self.layout, context.edit_image.hairlight_sketch
        column = layout.column(align=True)
        column.operator_enum("hairlight.extract_strokes", "source")
        column.operator("hairlight.mask_own_hair")
        layout.column(align=True).operator_enum("hairlight.clear_sketch", "part")
        layout.label(text="Reference Photo")
        layout.template_ID(stored, "reference", open="image.open")
        if stored.reference:
            layout.operator("hairlight.show_reference", icon="EYEDROPPER")


class FilesPanel(PaintSubpanel):
    bl_idname, bl_label = "HAIRLIGHT_PT_paint_files", "Files"

    def draw(self, _context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        row = column.row(align=True)
        for text, is_layer in (("Export Picture", False), ("Export Layer", True)):
            row.operator("hairlight.export_painting", text=text).is_layer = is_layer
        row = column.row(align=True)
        row.operator("hairlight.save_sketch")
        row.operator("hairlight.open_sketch")


CLASSES = (PaintPanel, SourcesPanel, FilesPanel)
