"""Corrects which part of a photo counts as its hair, with a brush over the editor that asked."""

from contextlib import suppress
from functools import partial

import bpy
import gpu
import numpy as np
from bpy.props import StringProperty
from gpu_extras.presets import draw_circle_2d

from . import marks
from .capture import shaders
from .core.errors import HairlightError
from .core.photo_messages import FindHair, HairFound, Mask
from .core.protocol import Failure
from .images import find_image, photo_bytes, store_region, stored_region
from .live import session
from .operators import source_at
from .region_canvas import Point, RegionCanvas

HINTS = (
    "Drag: paint hair     Right-drag or Ctrl: erase     Wheel: brush size",
    "X: clear     R: detected region     Ctrl Z: undo     Enter: apply     Esc: cancel",
)
BRUSH_STEPS = {"WHEELUPMOUSE": 1.2, "RIGHT_BRACKET": 1.2, "WHEELDOWNMOUSE": 1 / 1.2, "LEFT_BRACKET": 1 / 1.2}
BUTTONS = ("LEFTMOUSE", "RIGHTMOUSE")


class Easel:
    """The canvas as one editor shows it."""

    def __init__(self, area: bpy.types.Area) -> None:
        self.area, self.region = area, next(region for region in area.regions if region.type == "WINDOW")
        self.canvas: RegionCanvas | None = None
        self.failure = ""
        self.mouse: Point = (0, 0)  # in the region
        self.radius = 24 * bpy.context.preferences.system.ui_scale
        self._is_hair: bool | None = None  # what the stroke under way paints
        self._texture: gpu.types.GPUTexture | None = None
        self._space = type(area.spaces.active)
        self._handler = self._space.draw_handler_add(self._draw, (), "WINDOW", "POST_PIXEL")
        easels.append(self)

    def close(self) -> None:
        if self in easels:
            easels.remove(self)
            self._space.draw_handler_remove(self._handler, "WINDOW")
            self._texture = None

    def receive(self, corrected: Mask | None, reply: HairFound | Failure) -> None:
        if isinstance(reply, Failure):
            self.failure = reply.message
        else:
            self.canvas = RegionCanvas(reply.photo, reply.region, corrected)

    def handle(self, event: bpy.types.Event) -> None:
        canvas, is_press = self.canvas, event.value == "PRESS"
        last, self.mouse = self.mouse, (event.mouse_x - self.region.x, event.mouse_y - self.region.y)
        if not canvas:
            return
        before = canvas.region.copy()
        if event.type in BUTTONS and is_press:
            canvas.checkpoint()
            last, self._is_hair = self.mouse, event.type == "LEFTMOUSE" and not event.ctrl
        elif event.type in BUTTONS and event.value == "RELEASE":
            self._is_hair = None
        elif event.type in BRUSH_STEPS and is_press:
            self.radius = min(max(self.radius * BRUSH_STEPS[event.type], 2), 400)
        elif event.type in {"X", "R"} and is_press:
            canvas.fill(canvas.detected if event.type == "R" else False)
        elif event.type == "Z" and is_press and (event.ctrl or event.oskey):
            canvas.undo()
        if self._is_hair is not None:
            left, _, right, top = self.placement(canvas)
            scale = canvas.region.shape[1] / (right - left)
            start, end = (((x - left) * scale, (top - y) * scale) for x, y in (last, self.mouse))
            canvas.stroke(start, end, self.radius * scale, self._is_hair)
        if not np.array_equal(before, canvas.region):
            self._texture = None

    def placement(self, canvas: RegionCanvas) -> marks.Rectangle:
        left, bottom, right, top = self._room()
        height, width = canvas.region.shape
        scale = max(min((right - left) / width, (top - bottom) / height), 0.01) / 2
        x, y = (left + right) / 2, (bottom + top) / 2
        return x - width * scale, y - height * scale, x + width * scale, y + height * scale

    def _room(self) -> marks.Rectangle:
        """Clear of the toolbar, the sidebar, the headers and the hints."""
        widths = {region.type: region.width for region in self.area.regions}
        margin = 64 * bpy.context.preferences.system.ui_scale
        return widths.get("TOOLS", 0), margin, self.region.width - widths["UI"], self.region.height - margin

    def _draw(self) -> None:
        if bpy.context.region != self.region:
            return
        marks.fill((0, 0, self.region.width, self.region.height), (0.1, 0.1, 0.1, 1))
        if self.canvas:
            if not self._texture:
                # Blender shows its overlay buffer with a plain gamma of 2.2.
                self._texture = shaders.texture(self.canvas.picture() ** 2.2, "RGBA16F")
            marks.picture(self.placement(self.canvas), self._texture)
            draw_circle_2d(self.mouse, (1, 1, 1, 1), self.radius, segments=48)
        left, bottom, right, _ = self._room()
        for line, text in enumerate(HINTS if self.canvas else ("Finding the hair...", "Esc: cancel")):
            marks.label(text, (left + right) / 2, bottom * (0.62 - 0.38 * line))


easels: list[Easel] = []


class CorrectRegion(bpy.types.Operator):
    """Paint or erase the part of the photo that counts as hair. The photo is not changed"""

    bl_idname, bl_label, bl_options = "hairlight.correct_region", "Correct Region", {"UNDO"}

    # Empty for the Image Editor's own image.
    source: StringProperty(options={"HIDDEN", "SKIP_SAVE"})

    _timer = None  # wakes `modal` while the backend is looking for the hair

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not easels and context.area is not None and context.area.type in {"VIEW_3D", "IMAGE_EDITOR"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if self.source:
            source = source_at(context, self.source)
            photo = source.refused_photo or source.photo
        else:
            photo = (image := getattr(context.space_data, "image", None)) and (image.hairlight.original or image)
        corrected = None
        try:
            if not photo:
                raise HairlightError("There is no photo to mark the hair in.")
            request = FindHair(photo.name, photo_bytes(photo))
        except HairlightError as error:
            return self._refuse(str(error))
        with suppress(HairlightError):  # a damaged region is painted anew
            corrected = stored_region(photo)
        self._photo, self._easel = photo.session_uid, Easel(context.area)
        session.errands.add(request, partial(self._easel.receive, corrected))
        self._timer = context.window_manager.event_timer_add(0.2, window=context.window)
        context.window_manager.modal_handler_add(self)
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        easel, photo = self._easel, find_image(self._photo)
        if easel.failure or not photo or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            return self._refuse(easel.failure) if easel.failure else {"CANCELLED"}
        if easel.canvas and event.type in {"RET", "NUMPAD_ENTER"} and event.value == "PRESS":
            self.cancel(context)
            store_region(photo, easel.canvas.correction)
            if self.source:
                source_at(context, self.source).photo = photo
            return {"FINISHED"}
        if event.type == "TIMER" and self._timer and easel.canvas:
            self._stop_timer(context)
        easel.handle(event)
        easel.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        self._stop_timer(context)
        self._easel.close()
        if context.area:
            context.area.tag_redraw()

    def _stop_timer(self, context: bpy.types.Context) -> None:
        if self._timer:
            context.window_manager.event_timer_remove(self._timer)
        self._timer = None

    def _refuse(self, sentence: str) -> set[str]:
        self.report({"ERROR"}, sentence)
        return {"CANCELLED"}


CLASSES = (CorrectRegion,)


def unregister() -> None:
    for easel in list(easels):
        easel.close()
