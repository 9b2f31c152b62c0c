"""Final frames, from the Render menu."""

import time
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty

from .backend import State
from .core.errors import HairlightError
from .final_process import FinalProcess, Status
from .live import session

INTERVAL = 0.2
RESULT = "Hairlight Render"

_running: list["_Render"] = []


def is_rendering() -> bool:
    return bool(_running)


class _Render:
    """Waits for the photos to be encoded, then for the process that renders."""

    def __init__(self, scene: bpy.types.Scene, animation: bool, redo: bool) -> None:
        self._scene, self._options = scene.name, (animation, redo)
        self._process: FinalProcess | None = None
        session.references.may_be_pending = True
        self._has_photos = bool(session.references.pending())
        if self._has_photos:
            session.references.error = ""
        _running.append(self)

    def step(self) -> Status:
        if self not in _running:
            raise HairlightError("The render was stopped, as Hairlight was disabled.")
        if not self._process:
            if self._has_photos and not self._are_photos_encoded():
                return Status("Finding the hair in the photo")
            if self._scene not in bpy.data.scenes:
                raise HairlightError(f"The scene {self._scene} was renamed or removed before its render began.")
            self._process = FinalProcess(bpy.data.scenes[self._scene], *self._options)
        return self._process.status()

    def _are_photos_encoded(self) -> bool:
        if session.backend.state is State.FAILED:
            raise HairlightError(session.backend.failure)
        session.tick()  # no timer does while a script waits
        if session.references.error:
            raise HairlightError(session.references.error)
        return not session.references.pending()

    def close(self) -> None:
        if self in _running:
            _running.remove(self)
            if self._process:
                self._process.close()


class RenderFinal(bpy.types.Operator):
    """Render the scene with Hairlight's hair, to the scene's output path and in its format"""

    bl_idname, bl_label = "hairlight.render", "Render with Hairlight"

    animation: BoolProperty(name="Animation", description="Render the frame range", options={"SKIP_SAVE"})
    redo: BoolProperty(name="Redo", description="Render the finished frames again too", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        cls.poll_message_set("Hairlight is rendering already")
        return not _running

    def execute(self, context: bpy.types.Context) -> set[str]:
        render, shown = self._begin(context), ""
        try:
            while not (status := render.step()).files:
                if status.text != shown:
                    print(f"Hairlight: {(shown := status.text)}...", flush=True)
                time.sleep(INTERVAL / 4)
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            render.close()
        self.report({"INFO"}, status.text)
        return {"FINISHED"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        self._render = self._begin(context)
        self._timer = context.window_manager.event_timer_add(INTERVAL, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            return self._end(context, "WARNING", "The render was cancelled. Finished frames are kept.")
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        try:
            status = self._render.step()
        except HairlightError as error:
            return self._end(context, "ERROR", str(error))
        except BaseException:
            self.cancel(context)
            raise
        if not status.files:
            context.workspace.status_text_set(lambda header, _: _draw_status(header.layout, status))
            return {"PASS_THROUGH"}
        if not self.animation:  # later, since Blender does not end a modal operator that opens a window
            bpy.app.timers.register(partial(_show, status.files[0]))
        return self._end(context, "INFO", status.text)

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender also calls this when it quits or opens another file."""
        self._render.close()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)

    def _begin(self, context: bpy.types.Context) -> _Render:
        if painted := [image.name for image in bpy.data.images if image.is_dirty and image.type != "RENDER_RESULT"]:
            self.report({"WARNING"}, f"Unsaved changes to {', '.join(painted)} do not show in the render.")
        return _Render(context.scene, self.animation, self.redo)

    def _end(self, context: bpy.types.Context, level: str, sentence: str) -> set[str]:
        self.cancel(context)
        self.report({level}, sentence)
        return {"FINISHED" if level == "INFO" else "CANCELLED"}


def _draw_status(layout: bpy.types.UILayout, status: Status) -> None:
    row = layout.row()
    row.ui_units_x = 20
    row.progress(text=f"Hairlight: {status.text}", factor=status.share, translate=False)
    layout.label(text="Cancel", icon="EVENT_ESC")


def _show(path: Path) -> None:
    """Where the preferences put a render."""
    previous, loaded = bpy.data.images.get(RESULT), bpy.data.images.load(str(path))
    if previous:
        previous.user_remap(loaded)
        bpy.data.images.remove(previous)
    loaded.name, loaded.use_view_as_render = RESULT, path.suffix.lower() == ".exr"
    if not _editors(loaded):
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            bpy.ops.render.view_show("INVOKE_DEFAULT")
    for area in _editors(loaded):
        area.spaces.active.image = loaded
        area.tag_redraw()


def _editors(result: bpy.types.Image) -> list[bpy.types.Area]:
    """The Image Editors that show a render."""
    areas = (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
    shown = ((area, area.spaces.active.image) for area in areas if area.type == "IMAGE_EDITOR")
    return [area for area, image in shown if image and (image == result or image.type == "RENDER_RESULT")]


def _draw_menu(menu: Any, _context: bpy.types.Context) -> None:
    layout = menu.layout
    layout.separator()
    layout.operator_context = "INVOKE_DEFAULT"
    layout.operator(RenderFinal.bl_idname, text="Render Image with Hairlight", icon="RENDER_STILL")
    entry = layout.operator(RenderFinal.bl_idname, text="Render Animation with Hairlight", icon="RENDER_ANIMATION")
    entry.animation = True


CLASSES = (RenderFinal,)


def register() -> None:
    bpy.types.TOPBAR_MT_render.append(_draw_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_render.remove(_draw_menu)
    for render in list(_running):
        render.close()
