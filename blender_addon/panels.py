"""The Hairlight tab of the viewport's sidebar."""

import textwrap

import bpy

from . import preferences, thumbnails
from .backend import State
from .core.errors import HairlightError
from .core.look import stored_or_default
from .live import session
from .operators import edited_style, edits_object
from .references import is_pending
from .viewport import Viewport

CHARACTER_WIDTH, MARGINS = 6.3, 75  # pixels, at an interface scale of one


def draw_sentence(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str) -> None:
    """Labels do not wrap by themselves."""
    width = context.region.width / context.preferences.system.ui_scale
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(int((width - MARGINS) / CHARACTER_WIDTH), 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def _viewport(context: bpy.types.Context) -> Viewport | None:
    found = (session.viewports.get(region.as_pointer()) for region in context.area.regions)
    return next(filter(None, found), None)


def draw_source(layout: bpy.types.UILayout, context: bpy.types.Context, path: str, empty: str = "") -> None:
    """One look and the ways to choose it: large for the main one, or a row that says `empty` while there is none."""
    source = edited_style(context).path_resolve(path)
    try:
        look = stored_or_default(source.data or context.scene.hairlight.look.data)
    except HairlightError as error:
        draw_sentence(layout, context, str(error), "ERROR")
        look = stored_or_default("")
    name = "Finding the hair..." if is_pending(source) else look.name if source.data else empty or look.name
    if not empty:
        box = layout.box().column(align=True)
        box.template_icon(thumbnails.icon(look), scale=7)
        caption = box.row()
        caption.alignment = "CENTER"
        caption.label(text=name, translate=False)
        row = layout.row(align=True)
        row.operator("hairlight.open_photo", icon="FILE_IMAGE").source = path
        row.prop(source, "photo", text="", icon="IMAGE_DATA")
    row = layout.row(align=True)
    icon = thumbnails.icon(look) if empty and source.data else 0
    menu = row.operator_menu_enum(
        "hairlight.use_built_in_look", "name", text=name if empty else "Built-in", translate=False
    )
    menu.source = path
    if icon:
        row.label(icon_value=icon)
    buttons = {"open_photo": "FILE_IMAGE"} if empty else {}
    buttons |= {"open_look": "FILE_FOLDER"} | ({"clear_look": "X"} if empty else {"save_look": "FILE_TICK"})
    for operator, symbol in buttons.items():
        row.operator(f"hairlight.{operator}", text="", icon=symbol).source = path


class Sidebar(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Hairlight"


class PreviewPanel(Sidebar):
    bl_idname, bl_label = "HAIRLIGHT_PT_preview", "Hairlight"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.hairlight
        row = layout.row()
        row.scale_y = 1.5
        row.prop(settings, "preview", toggle=True, icon="HIDE_OFF" if settings.preview else "HIDE_ON")
        if problem := session.backend.failure or session.problem(_viewport(context)):
            draw_sentence(layout.box(), context, problem, "ERROR")
        if edits_object(context):
            layout.label(text=f"Own look of {context.object.name}", icon="OBJECT_DATA", translate=False)
        draw_source(layout, context, "look")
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


class BackendPanel(Sidebar):
    bl_idname, bl_label, bl_order = "HAIRLIGHT_PT_backend", "Backend", 9

    def draw(self, context: bpy.types.Context) -> None:
        layout, backend, viewport = self.layout, session.backend, _viewport(context)
        icons = {State.READY: "CHECKMARK", State.STARTING: "TIME", State.FAILED: "ERROR", State.STOPPED: "PAUSE"}
        draw_sentence(layout, context, backend.status, icons[backend.state])
        if backend.welcome:
            rate = f", {1 / viewport.frame_seconds:.1f} frames a second" if viewport and viewport.frame_seconds else ""
            draw_sentence(layout, context, backend.welcome.device + rate, "SYSTEM")
        if backend.state is State.FAILED:
            layout.prop(preferences.current(), "executable", text="")
        if backend.state is not State.STOPPED:
            layout.operator("hairlight.restart_backend", icon="FILE_REFRESH")


CLASSES = (PreviewPanel, ObjectPanel, BackendPanel)
