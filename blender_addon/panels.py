"""The Hairlight tab of the viewport's sidebar."""

import textwrap
from typing import Any

import bpy

from . import preferences, thumbnails
from .backend import State
from .core.errors import HairlightError
from .core.look import stored_or_default
from .live import session
from .references import is_pending
from .viewport import Viewport

CHARACTER_WIDTH, MARGINS = 6.3, 75  # pixels, at an interface scale of one


def _sentence(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str) -> None:
    """Labels do not wrap by themselves."""
    width = context.region.width / context.preferences.system.ui_scale
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(int((width - MARGINS) / CHARACTER_WIDTH), 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def _viewport(context: bpy.types.Context) -> Viewport | None:
    found = (session.viewports.get(region.as_pointer()) for region in context.area.regions)
    return next(filter(None, found), None)


def _draw_look(layout: bpy.types.UILayout, context: bpy.types.Context, slot: Any, on_object: bool) -> None:
    try:
        look = stored_or_default(slot.data)
    except HairlightError as error:
        _sentence(layout, context, str(error), "ERROR")
    else:
        box = layout.box().column(align=True)
        box.template_icon(thumbnails.icon(look), scale=7)
        row = box.row()
        row.alignment = "CENTER"
        row.label(text="Finding the hair..." if is_pending(slot) else look.name, translate=False)
    row = layout.row(align=True)
    row.operator("hairlight.open_photo", icon="FILE_IMAGE").on_object = on_object
    row.prop(slot, "photo", text="", icon="IMAGE_DATA")
    row = layout.row(align=True)
    row.operator_menu_enum("hairlight.use_built_in_look", "name", text="Built-in").on_object = on_object
    row.operator("hairlight.open_look", text="", icon="FILE_FOLDER").on_object = on_object
    row.operator("hairlight.save_look", text="", icon="FILE_TICK").on_object = on_object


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
            _sentence(layout.box(), context, problem, "ERROR")
        _draw_look(layout, context, settings.look, on_object=False)
        layout.prop(settings, "stage")


class ObjectPanel(Sidebar):
    bl_idname, bl_label = "HAIRLIGHT_PT_object", "Active Object"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.object is not None

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.object.hairlight
        self.layout.prop(settings, "role")
        self.layout.prop(settings, "use_own_look")
        if settings.use_own_look:
            _draw_look(self.layout, context, settings.look, on_object=True)


class BackendPanel(Sidebar):
    bl_idname, bl_label = "HAIRLIGHT_PT_backend", "Backend"

    def draw(self, context: bpy.types.Context) -> None:
        layout, backend, viewport = self.layout, session.backend, _viewport(context)
        icons = {State.READY: "CHECKMARK", State.STARTING: "TIME", State.FAILED: "ERROR", State.STOPPED: "PAUSE"}
        _sentence(layout, context, backend.status, icons[backend.state])
        if backend.welcome:
            rate = f", {1 / viewport.frame_seconds:.1f} frames a second" if viewport and viewport.frame_seconds else ""
            _sentence(layout, context, backend.welcome.device + rate, "SYSTEM")
        if backend.state is State.FAILED:
            layout.prop(preferences.current(), "executable", text="")
        if backend.state is not State.STOPPED:
            layout.operator("hairlight.restart_backend", icon="FILE_REFRESH")


CLASSES = (PreviewPanel, ObjectPanel, BackendPanel)
