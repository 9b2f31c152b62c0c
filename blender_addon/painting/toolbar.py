"""Puts the tools in the Image Editor's toolbar, with their keys, settings and cursors."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
from gpu_extras.presets import draw_circle_2d

from ..capture import shaders
from ..core.errors import HairlightError
from ..core.sketch_samples import Pose, posed
from . import studio
from .brushes import Hand, chosen_sample
from .drawing import draw_strokes
from .placement import Placement
from .stored import brush
from .tools import GROUPS, TOOLS, Tool

_registered: list[type] = []


def draw_settings(tool: Tool, layout: bpy.types.UILayout) -> None:
    pressures = {tool.radius: "pressure_radius", "strength": "pressure_strength"}
    if tool.name == "draw":
        pressures["opacity"] = "pressure_strength"
    for name in filter(None, (tool.radius, *tool.settings)):
        row = layout.row(align=True)
        if name in {"color", "sample"}:
            row.ui_units_x = 4 if name == "color" else 6
        row.prop(brush(), name, slider=True, **({"text": ""} if name in {"color", "sample"} else {}))
        if name in pressures and tool.operator == "hairlight.brush":
            row.prop(brush(), pressures[name], text="", icon="STYLUS_PRESSURE")


def _draw_cursor(tool: Tool, xy: tuple[int, int]) -> None:
    """`xy` is in the window."""
    context = bpy.context
    if not (easel := studio.shown_easel(context)):
        return
    if tool.radius:
        radius = getattr(brush(), tool.radius)
        with shaders.state(blend="ALPHA"):
            for color, ring in (((0, 0, 0, 0.6), 1), ((1, 1, 1, 0.9), 0)):
                draw_circle_2d(xy, color, radius + ring, segments=64)
    elif (sample := chosen_sample()) and not Hand.tool:
        with suppress(HairlightError):  # the panel gives the cause
            sketch, pose = easel.sketch(), Pose(0, 0, 0, brush().size, brush().is_mirrored)
            at_pointer = Placement.of(context.region, sketch.size)._replace(left=xy[0], top=xy[1])
            draw_strokes(posed(sample, sketch, pose), at_pointer)


def _keys(tool: Tool) -> Iterator[tuple]:
    def key(operator: str, kind: str, modifiers: dict[str, bool], **properties: Any) -> tuple:
        return operator, {"type": kind, "value": "PRESS", **modifiers}, {"properties": list(properties.items())}

    path = "window_manager.hairlight_brush."
    yield key(tool.operator, "LEFTMOUSE", {}, tool=tool.name)
    yield key(TOOLS["pick"].operator, "S", {}, tool="pick")
    if tool.opposite:
        yield key(tool.operator, "LEFTMOUSE", {"ctrl": True}, tool=tool.opposite)
    if "strength" in tool.settings:
        yield key("wm.radial_control", "F", {"shift": True}, data_path_primary=f"{path}strength")
    if tool.radius:
        yield key("wm.radial_control", "F", {}, data_path_primary=path + tool.radius)
    scale = "wm.context_scale_int" if tool.radius else "wm.context_scale_float"
    for kind, factor in (("LEFT_BRACKET", 1 / 1.15), ("RIGHT_BRACKET", 1.15)):
        yield key(scale, kind, {"repeat": True}, data_path=path + (tool.radius or "size"), value=factor)


def _workspace_tool(tool: Tool) -> type:
    class WorkSpaceTool(bpy.types.WorkSpaceTool):
        bl_space_type, bl_context_mode, bl_cursor = "IMAGE_EDITOR", "VIEW", "PAINT_CROSS"
        bl_idname, bl_label, bl_description, bl_icon = tool.idname, tool.label, tool.description, tool.icon
        bl_keymap = tuple(_keys(tool))

        @staticmethod
        def draw_settings(_context: bpy.types.Context, layout: bpy.types.UILayout, _tool: Any) -> None:
            draw_settings(tool, layout)

        @staticmethod
        def draw_cursor(_context: bpy.types.Context, _tool: Any, xy: tuple[int, int]) -> None:
            _draw_cursor(tool, xy)

    return WorkSpaceTool


def register() -> None:
    for group in GROUPS:
        for tool in group:
            _registered.append(_workspace_tool(tool))
            bpy.utils.register_tool(_registered[-1], separator=tool is group[0])


def unregister() -> None:
    for tool in TOOLS.values():
        studio.switch_tools(tool, "builtin.sample")  # which takes the cursor away
    while _registered:
        bpy.utils.unregister_tool(_registered.pop())
    Hand.copied = None
