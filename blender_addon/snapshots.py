"""The Compare panel: holding and restoring snapshots, and the wipe's line."""

from typing import Any

import bpy
from bpy.props import IntProperty

from . import marks
from .capture.settings import BLENDERS_HAIR, LIVE, side_name, wipe_sides
from .core.errors import HairlightError
from .live import session
from .panels import Sidebar, describe_source

_draw_handlers: list[Any] = []


class HoldSnapshot(bpy.types.Operator):
    """Keep the hair as it looks now, to compare with later or to go back to"""

    bl_idname, bl_label, bl_options = "hairlight.hold_snapshot", "Hold Snapshot", {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            held = session.holdings.hold(context.scene, session.seen(context.evaluated_depsgraph_get()))
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if not context.scene.hairlight.wipe:
            context.scene.hairlight.wipe_left = str(held.number)
        return {"FINISHED"}


class SnapshotOperator(bpy.types.Operator):
    bl_options = {"UNDO"}

    index: IntProperty(min=0, options={"HIDDEN"})

    def act(self, scene: bpy.types.Scene) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self.index >= len(context.scene.hairlight.snapshots):
            return {"CANCELLED"}
        self.act(context.scene)
        return {"FINISHED"}


class RestoreSnapshot(SnapshotOperator):
    """Go back to this snapshot's looks and controls. The strands stay as they are"""

    bl_idname, bl_label = "hairlight.restore_snapshot", "Restore Snapshot"

    def act(self, scene: bpy.types.Scene) -> None:
        session.holdings.restore(scene, scene.hairlight.snapshots[self.index])


class RemoveSnapshot(SnapshotOperator):
    """Remove this snapshot"""

    bl_idname, bl_label = "hairlight.remove_snapshot", "Remove Snapshot"

    def act(self, scene: bpy.types.Scene) -> None:
        stored = scene.hairlight
        for side, instead in (("wipe_left", BLENDERS_HAIR), ("wipe_right", LIVE)):
            if getattr(stored, side) == str(stored.snapshots[self.index].number):
                setattr(stored, side, instead)
        stored.snapshots.remove(self.index)


class ComparePanel(Sidebar):
    bl_idname, bl_label, bl_order, bl_options = "HAIRLIGHT_PT_compare", "Compare", 5, {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, stored = self.layout, context.scene.hairlight
        column = layout.column(align=True)
        column.operator(HoldSnapshot.bl_idname, icon="RENDER_STILL")
        for index, held in enumerate(stored.snapshots):
            row = column.row(align=True)
            row.prop(held, "name", text="", icon_value=describe_source(held.style.look)[1])
            if held.token in session.holdings.shapes:
                row.prop(held, "hold_shape", text="", icon="CURVES_DATA")
            row.operator(RestoreSnapshot.bl_idname, text="", icon="LOOP_BACK").index = index
            row.operator(RemoveSnapshot.bl_idname, text="", icon="X").index = index
        column = layout.column(align=True)
        column.active = stored.preview
        column.prop(stored, "wipe", toggle=True, icon="ARROW_LEFTRIGHT")
        column = column.column(align=True)
        column.active = stored.wipe
        row = column.row(align=True)
        row.prop(stored, "wipe_left", text="")
        row.prop(stored, "wipe_right", text="")
        column.prop(stored, "wipe_position")


def _draw_line() -> None:
    context = bpy.context
    stored, region, scale = context.scene.hairlight, context.region, context.preferences.system.ui_scale
    if not (stored.wipe and region.as_pointer() in session.wipes):
        return
    x = round(stored.wipe_position * region.width)
    marks.fill((x - 2 * scale, 0, x + 2 * scale, region.height), (0, 0, 0, 0.5))
    marks.fill((x - scale, 0, x + scale, region.height), (1, 1, 1, 1))
    for side, sign in zip(wipe_sides(stored), (-1, 1), strict=True):
        marks.label(side_name(side), x + sign * 8 * scale, 20 * scale, anchor=sign < 0)


CLASSES = (HoldSnapshot, RestoreSnapshot, RemoveSnapshot, ComparePanel)


def register() -> None:
    _draw_handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw_line, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_draw_handlers.pop(), "WINDOW")
