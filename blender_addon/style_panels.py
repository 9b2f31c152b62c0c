"""The sidebar's panels for mixing, adjusting and lighting a look."""

import bpy

from .capture.settings import DYES, SLOTS
from .operators import edited_style
from .panels import Sidebar, draw_source


class MixPanel(Sidebar):
    bl_idname, bl_label, bl_order, bl_options = "HAIRLIGHT_PT_mix", "Mix", 2, {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        for name in SLOTS:
            slot, column = getattr(edited_style(context), name), self.layout.column(align=True)
            column.label(text=name.capitalize())
            draw_source(column, context, f"{name}.first", "Main look")
            draw_source(column, context, f"{name}.second", "No second source")
            if slot.second.data:
                column.prop(slot, "blend")


class AdjustPanel(Sidebar):
    bl_idname, bl_label, bl_order, bl_options = "HAIRLIGHT_PT_adjust", "Adjust", 3, {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        styled, column = edited_style(context), self.layout.column(align=True)
        for name in DYES:
            row = column.split(factor=0.3, align=True)
            row.prop(styled, name, text="")
            row.prop(styled, f"{name}_amount")
        column = self.layout.column(align=True)
        for name in ("exposure", "gloss", "contrast"):
            column.prop(styled, name, slider=True)
        column = self.layout.column(align=True)
        column.operator("hairlight.surprise_me", icon="SHADERFX")
        row = column.row(align=True)
        row.prop(styled, "surprise")
        row.prop(styled, "seed")


class LightPanel(Sidebar):
    bl_idname, bl_label, bl_order, bl_options = "HAIRLIGHT_PT_light", "Light", 4, {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        styled = edited_style(context)
        self.layout.prop(styled, "light", expand=True)
        row = self.layout.row(align=True)
        row.active = styled.light != "scene"
        row.prop(styled, "turn")
        row.prop(styled, "tilt")


CLASSES = (MixPanel, AdjustPanel, LightPanel)
