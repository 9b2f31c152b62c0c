"""What a press of the mouse or the pen does. A gesture is one step of undo, and Esc drops it."""

import math
from dataclasses import replace
from functools import partial

import bpy
import numpy as np
from bpy.props import EnumProperty

from ..core import sketch_editing as editing
from ..core.errors import HairlightError
from ..core.gestures import HARDNESS, Gesture
from ..core.painting_messages import ExtractStrokes, Sketched
from ..core.polylines import Strokes
from ..core.sketch import Sketch
from ..core.sketch_samples import Pose, Sample, library_sample, paste
from . import studio
from .easel import OPENING, Easel
from .placement import Placement
from .stored import COPIED, brush, store_sketch
from .tools import TOOLS, Tool

SPACING = 0.3  # of the radius, between two touches
LEAST_SPACING, LEAST_TURNING = 3, 12  # pixels on screen
MOST_TOUCHES = 48  # a longer gesture of a field's brush goes on as a new one, or each move would cost more


class Hand:
    """What the artist holds."""

    tool: Tool | None = None  # while it is pressed
    selection: Sketch | None = None  # the region that is being copied
    copied: Sample | None = None


def chosen_sample() -> Sample | None:
    return Hand.copied if brush().sample == COPIED else library_sample(brush().sample)


def pressed(tool: Tool, pressure: float) -> tuple[float, float]:
    """The radius on screen and the strength, at this pressure of the pen."""
    settings = brush()
    assert tool.radius
    radius = getattr(settings, tool.radius) * (max(pressure, 0.1) if settings.pressure_radius else 1)
    strength = settings.strength if "strength" in tool.settings else 1
    return radius, strength * (pressure if settings.pressure_strength else 1)


class Press(bpy.types.Operator):
    """Follows the pointer until its button is released."""

    tool: EnumProperty(items=[(name, tool.label, "") for name, tool in TOOLS.items()], options={"HIDDEN", "SKIP_SAVE"})

    def begin(self, sketch: Sketch) -> None:
        pass

    def move(self, x: float, y: float, pressure: float, is_last: bool) -> None:
        raise NotImplementedError

    def end(self) -> set[str]:
        return {"FINISHED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return studio.shown_photo(context.space_data) is not None and context.region.type == "WINDOW"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        easel = studio.shown_easel(context)
        try:
            if not easel:
                raise HairlightError(OPENING)
            self.easel: Easel = easel
            self.placement, self._button = Placement.of(context.region, easel.sketch().size), event.type
            self.before = easel.sketch_at(self._place(event))
            self.begin(self.before)
        except HairlightError as error:
            self.report({"WARNING"}, str(error))
            return {"CANCELLED"}
        Hand.tool, easel.task_error, self._pressure = TOOLS[self.tool], "", event.pressure
        if (status := self.modal(context, event)) == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return status

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        is_last = (event.type, event.value) == (self._button, "RELEASE")
        status = {"CANCELLED"} if event.type in {"ESC", "RIGHTMOUSE"} else {"RUNNING_MODAL"}
        try:
            if event.type in {"MOUSEMOVE", self._button}:
                self._pressure = self._pressure if is_last else event.pressure  # a lifted pen has none
                self.move(*self._place(event), self._pressure, is_last)
                self.easel.advance()
            if is_last:
                status = self.end()
        except HairlightError as error:
            self.report({"WARNING"}, str(error))
            status = {"CANCELLED"}
        if status != {"RUNNING_MODAL"}:
            self.cancel(context)
        context.area.tag_redraw()
        return status

    def cancel(self, _context: bpy.types.Context) -> None:
        Hand.tool = Hand.selection = self.easel.draft = None

    def _place(self, event: bpy.types.Event) -> tuple[float, float]:
        return self.placement.to_photo(event.mouse_region_x + 0.5, event.mouse_region_y + 0.5)


class Stroking(Press):
    def start(self, sketch: Sketch) -> None:
        hardness = brush().hardness if "hardness" in TOOLS[self.tool].settings else HARDNESS
        self.gesture, self.result = Gesture(sketch, (*brush().color, brush().opacity), hardness), sketch

    def move(self, x: float, y: float, pressure: float, is_last: bool) -> None:
        tool, settings, zoom = TOOLS[self.tool], brush(), self.placement.zoom
        assert tool.brush
        radius, strength = pressed(tool, pressure)
        if self.gesture.touches:
            moved = zoom * math.dist((x, y), self.gesture.touches[-1][:2])
            if moved < (1 if is_last else max(SPACING * radius, LEAST_SPACING)):
                return
        if tool.brush in (editing.comb, editing.paint_color) and len(self.gesture.touches) == MOST_TOUCHES:
            last = self.gesture.touches[-1]
            self.start(self.result)
            self.gesture.touch(*last)
        self.gesture.touch(x, y, radius / zoom, strength)
        if "extends_mask" in tool.settings and settings.extends_mask:
            self.result = editing.paint_mask(self.result, self.gesture)
        self.result = tool.brush(self.result, self.gesture)


class Editing:
    """A press that changes the sketch."""

    bl_options = {"UNDO", "BLOCKING", "INTERNAL"}
    easel: Easel
    before: Sketch

    def end(self) -> set[str]:
        if not self.easel.draft or self.easel.draft is self.before:
            return {"CANCELLED"}
        store_sketch(bpy.context.edit_image, self.easel.draft)
        return {"FINISHED"}


class BrushHair(Editing, Stroking):
    """Change the sketch under the brush"""

    bl_idname, bl_label = "hairlight.brush", "Paint Hair"

    def begin(self, sketch: Sketch) -> None:
        studio.check_undoable(bpy.context.edit_image)
        if not sketch.mask.any() and self.tool in {"comb", "color"}:
            raise HairlightError("There is no hair to brush yet, so paint some with the Mask tool first.")
        self.start(sketch)

    def move(self, x: float, y: float, pressure: float, is_last: bool) -> None:
        super().move(x, y, pressure, is_last)
        self.easel.draft = self.result


class CopyStrokes(Stroking):
    """Take the strokes of the hair under the brush"""

    bl_idname, bl_label, bl_options = "hairlight.copy_strokes", "Copy Strokes", {"BLOCKING", "INTERNAL"}

    def begin(self, sketch: Sketch) -> None:
        self.start(replace(sketch, cells=b"", strokes=Strokes.empty()))

    def move(self, x: float, y: float, _pressure: float, is_last: bool) -> None:
        super().move(x, y, 1, is_last)
        Hand.selection = self.result

    def end(self) -> set[str]:
        painted = self.easel.sketch() if brush().shows_hair else None
        self.easel.run("Copying", partial(ExtractStrokes, sketch=self.result, painted=painted), _take_copy)
        return {"FINISHED"}


def _take_copy(reply: Sketched) -> None:
    Hand.copied, brush().sample = Sample(reply.sketch), COPIED
    studio.switch_tools(TOOLS["copy"], TOOLS["paste"].idname)


class PasteStrokes(Editing, Press):
    """Paste a sample's mask and strokes"""

    bl_idname, bl_label = "hairlight.paste_strokes", "Paste Strokes"

    def begin(self, sketch: Sketch) -> None:
        studio.check_undoable(bpy.context.edit_image)
        if not (sample := chosen_sample()):
            raise HairlightError("Nothing has been copied yet, so use the Copy Strokes tool or choose a sample.")
        self.paste = partial(paste, sketch, sample, keeps_colors=brush().keeps_colors)
        self.pose: Pose | None = None

    def move(self, x: float, y: float, _pressure: float, is_last: bool) -> None:
        pose = self.pose or Pose(x, y, 0, brush().size, brush().is_mirrored)
        if self.placement.zoom * math.dist((x, y), pose[:2]) > LEAST_TURNING:
            pose = pose._replace(turn=math.atan2(pose.x - x, y - pose.y))  # its down points at the pointer
        if pose != self.pose:
            self.pose, self.easel.draft = pose, self.paste(pose)


class PickColor(Press):
    """Take the brush's color from the picture"""

    bl_idname, bl_label, bl_options = "hairlight.pick_color", "Pick Color", {"INTERNAL"}

    def move(self, x: float, y: float, _pressure: float, is_last: bool) -> None:
        shown, radius = self.easel.shown, max(brush().fine_radius / self.placement.zoom, 1)
        assert shown
        (left, top), (right, bottom) = np.maximum([(x - radius, y - radius), (x + radius, y + radius)], 0).astype(int)
        stride = math.ceil(radius / 32)
        if (pixels := shown.pixels[top:bottom:stride, left:right:stride]).size:
            brush().color = pixels[..., :3].mean((0, 1)) / 255


CLASSES = (BrushHair, CopyStrokes, PasteStrokes, PickColor)
