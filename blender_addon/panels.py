"""The Hairlight tab of the viewport's sidebar."""

import textwrap
from typing import Any

import bpy

from . import thumbnails
from .core.errors import HairlightError
from .core.look import stored_or_default
from .live import session
from .operators import edits_object, source_at
from .references import is_pending
from .viewport import Viewport

CHARACTER_WIDTH, MARGINS = 6.3, 75  # pixels, at an interface scale of one


def draw_sentence(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str) -> None:
    """Labels do not wrap by themselves."""
    width = context.region.width / context.preferences.system.ui_scale
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(int((width - MARGINS) / CHARACTER_WIDTH), 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def viewport_of(context: bpy.types.Context) -> Viewport | None:
    found = (session.viewports.get(region.as_pointer()) for region in context.area.regions)
    return next(filter(None, found), None)


def describe_source(source: Any) -> tuple[str, int]:
    """Its name and its thumbnail; where it is empty, those of what applies instead."""
    path = source.path_from_id()
    if not source.data and not path.endswith(".look"):
        return ("None" if path.endswith(".second") else "The photo's own" if ".relight." in path else "Main look"), 0
    try:
        inherited = "" if isinstance(source.id_data, bpy.types.Scene) else bpy.context.scene.hairlight.look.data
        look = stored_or_default(source.data or inherited)
        return look.name, thumbnails.icon(look)
    except HairlightError:  # the Preview panel gives the cause
        return "Damaged look", 0


def _draw_buttons(layout: bpy.types.UILayout, path: str, **icons: str) -> None:
    for operator, icon in icons.items():
        layout.operator(f"hairlight.{operator}", text="", icon=icon).source = path


def _caption(source: Any) -> str:
    return "Finding the hair..." if is_pending(source) else describe_source(source)[0]


def draw_main_source(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    source, column = source_at(context, "look"), layout.column(align=True)
    column.template_icon_view(source, "choice", show_labels=True, scale=7, scale_popup=5)
    caption = column.row()
    caption.alignment = "CENTER"
    caption.label(text=_caption(source), translate=False)
    row = column.row(align=True)
    row.operator("hairlight.open_photo", icon="FILE_IMAGE").source = "look"
    _draw_buttons(row, "look", open_look="FILE_FOLDER", save_look="FILE_TICK")
    column.prop(source, "photo", text="", icon="IMAGE_DATA")
    if source.photo or source.refused_photo:
        text = f"Mark Hair in {source.refused_photo.name}" if source.refused_photo else "Correct Region"
        column.operator("hairlight.correct_region", text=text, icon="BRUSH_DATA").source = "look"


def draw_source(layout: bpy.types.UILayout, context: bpy.types.Context, path: str) -> None:
    """One of a slot's two sources: its thumbnail, which opens the gallery, its name and the ways to change it."""
    source, column = source_at(context, path), layout.column(align=True)
    column.template_icon_view(source, "choice", show_labels=True, scale=2.5, scale_popup=5)
    row = column.grid_flow(row_major=True, columns=4, even_columns=True, align=True)
    _draw_buttons(row, path, open_photo="FILE_IMAGE", open_look="FILE_FOLDER")
    if source.photo or source.refused_photo:
        _draw_buttons(row, path, correct_region="BRUSH_DATA")
    if source.data:
        _draw_buttons(row, path, clear_look="X")
    column.label(text=_caption(source), translate=False)


class Sidebar(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Hairlight"


class EditorPanel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "IMAGE_EDITOR", "UI", "Hairlight"


class PreviewPanel(Sidebar):
    bl_idname, bl_label = "HAIRLIGHT_PT_preview", "Hairlight"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.hairlight
        row = layout.row()
        row.scale_y = 1.5
        row.prop(settings, "preview", toggle=True, icon="HIDE_OFF" if settings.preview else "HIDE_ON")
        if problem := session.backend.trouble or session.problem(viewport_of(context)):
            draw_sentence(layout.box(), context, problem, "ERROR")
        if edits_object(context):
            layout.label(text=f"Own look of {context.object.name}", icon="OBJECT_DATA", translate=False)
        draw_main_source(layout, context)
        layout.prop(settings, "stage")


class ObjectPanel(Sidebar):
    bl_idname, bl_label, bl_order = "HAIRLIGHT_PT_object", "Active Object", 8

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.object is not None

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.object.hairlight
        self.layout.prop(settings, "role")
        self.layout.prop(settings, "use_own_look")
        self.layout.prop(settings, "color_attribute")


CLASSES = (PreviewPanel, ObjectPanel)
