"""The sidebar's panels for mixing, adjusting and lighting a look."""

from typing import Any

import bpy

from .capture.settings import DYES, SLOTS
from .operators import edited_style, source_at
from .panels import Sidebar, draw_source


def draw_slot(layout: bpy.types.UILayout, context: bpy.types.Context, path: str) -> None:
    slot, column = source_at(context, path), layout.box().column(align=True)
    column.label(text=path.rpartition(".")[2].capitalize())
    pair = column.split(factor=0.5)
    for name in ("first", "second"):
        draw_source(pair, context, f"{path}.{name}")
    if slot.second.data:
        column.prop(slot, "blend")


def draw_dye(layout: bpy.types.UILayout, styled: Any, name: str) -> None:
    row = layout.split(factor=0.3, align=True)
    row.prop(styled, name, text="")
    row.prop(styled, f"{name}_amount")


def draw_tones(layout: bpy.types.UILayout, styled: Any) -> None:
    column = layout.column(align=True)
    for name in ("exposure", "gloss", "contrast"):
        column.prop(styled, name, slider=True)


def draw_turn(layout: bpy.types.UILayout, styled: Any) -> None:
    row = layout.row(align=True)
    row.active = styled.light != "scene"
    row.prop(styled, "turn")
    row.prop(styled, "tilt")


class MixPanel(Sidebar):
    bl_idname, bl_label, bl_order, bl_options = "HAIRLIGHT_PT_mix", "Mix", 2, {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        for name in SLOTS:
            draw_slot(self.layout, context, name)


class AdjustPanel(Sidebar):
    bl_idname, bl_label, bl_order, bl_options = "HAIRLIGHT_PT_adjust", "Adjust", 3, {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        styled, column = edited_style(context), self.layout.column(align=True)
        for name in DYES:
            draw_dye(column, styled, name)
        draw_tones(self.layout, styled)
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
        draw_turn(self.layout, styled)


CLASSES = (MixPanel, AdjustPanel, LightPanel)
