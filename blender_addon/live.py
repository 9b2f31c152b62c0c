"""Ties the session to Blender: its handlers, its timer and the viewport's draw callback."""

import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from subprocess import TimeoutExpired
from typing import Any

import bpy
import numpy as np
from bpy.app.handlers import persistent

from . import overlay
from .capture import settings, shaders
from .core.view import View
from .session import IDLE_INTERVAL, Session

# In these modes the artist must see the points under the picture.
EDITING = {"EDIT_CURVES", "EDIT_CURVE", "PARTICLE"}
EDITING_OPACITY = 0.6
DYING_SECONDS = 0.5

session = Session()
_draw_handlers: list[Any] = []


def _regions() -> Iterator[tuple[bpy.types.Window, bpy.types.Area, bpy.types.Region]]:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in {"VIEW_3D", "IMAGE_EDITOR"}:
                yield from ((window, area, region) for region in area.regions if region.type in {"WINDOW", "UI"})


def tick() -> float:
    has_changed = session.tick()
    regions = {region.as_pointer(): (window, area, region) for window, area, region in _regions()}
    if not bpy.app.background:
        session.viewports = {key: viewport for key, viewport in session.viewports.items() if key in regions}
    due = {key for key, viewport in session.viewports.items() if viewport.take_due()}
    for key in session.wipes.keys() & regions.keys():
        window, area, region = regions[key]
        if session.refresh_wipe(window.view_layer.depsgraph, area.spaces.active, region):
            due.add(key)
    for key, (_, area, region) in regions.items():
        if has_changed or key in due or (due and (area.type, region.type) == ("VIEW_3D", "UI")):
            region.tag_redraw()
    return session.interval


@contextmanager
def _reported() -> Iterator[None]:
    """Shows a bug in the panel and on the console, once however often it repeats."""
    try:
        yield
    except Exception as error:
        notice = f"Hairlight met an unexpected {type(error).__name__}; the system console has the details."
        details = traceback.format_exc()
        if (notice, details) != (session.notice, session.last_traceback):
            session.notice, session.last_traceback = notice, details
            traceback.print_exc()
            for *_, region in _regions():
                region.tag_redraw()


def lasting(timer: Callable[[], float]) -> Callable[[], float]:
    """Blender would drop a timer that raises."""

    def guarded() -> float:
        with _reported():
            return timer()
        return IDLE_INTERVAL

    return guarded


_timer = lasting(tick)


def wake() -> None:
    """Runs the timer now, instead of at the end of its idle interval."""
    if bpy.app.timers.is_registered(_timer):
        bpy.app.timers.unregister(_timer)
    bpy.app.timers.register(_timer, persistent=True)


def _draw() -> None:
    context = bpy.context
    if not context.scene.hairlight.preview:  # another scene's may be on
        session.viewports.pop(context.region.as_pointer(), None)
        return
    region, camera, space = context.region, context.region_data, context.space_data
    view = View(np.array(camera.view_matrix), np.array(camera.window_matrix), region.width, region.height)
    owners = None
    if space.local_view or space.use_local_collections:
        owners = frozenset(item.session_uid for item in context.view_layer.objects if item.visible_get(viewport=space))
    was_busy = session.backend.is_busy
    wipe = session.wipes.get(region.as_pointer())
    for card, span in session.cards(region.as_pointer(), context.view_layer.depsgraph, view, owners):
        is_hair = not (wipe and card is wipe.backdrop)
        overlay.draw(card, view, EDITING_OPACITY if is_hair and context.mode in EDITING else 1.0, span)
    if session.backend.is_busy and not was_busy:
        wake()


def _is_viewport_update() -> bool:
    """A final render calls the frame handlers too, from its own thread."""
    return threading.current_thread() is threading.main_thread()


@persistent
def _before_evaluation(scene: bpy.types.Scene, *_: Any) -> None:
    if _is_viewport_update():
        session.before_evaluation(scene.original)


@persistent
def _after_evaluation(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if _is_viewport_update() and depsgraph.mode == "VIEWPORT":
        session.after_evaluation(depsgraph)


@persistent
def _after_undo(*_: Any) -> None:
    session.note_change()
    for layer in session.layers.values():
        layer.reader.note_all_edited()


@persistent
def _after_load(*_: Any) -> None:
    session.layers.clear()
    session.viewports.clear()
    session.forget_file()
    session.references.error = session.scene_error = session.notice = ""
    session.note_change()


HANDLERS = (
    ("depsgraph_update_pre", _before_evaluation),
    ("frame_change_pre", _before_evaluation),
    ("depsgraph_update_post", _after_evaluation),
    ("frame_change_post", _after_evaluation),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("load_post", _after_load),
)


def register() -> None:
    for name, handler in HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)
    settings.listeners.append(session.note_change)
    _draw_handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))
    wake()


def unregister() -> None:
    with _reported():
        session.finish_exports()
    if bpy.app.timers.is_registered(_timer):
        bpy.app.timers.unregister(_timer)
    bpy.types.SpaceView3D.draw_handler_remove(_draw_handlers.pop(), "WINDOW")
    settings.listeners.remove(session.note_change)
    for name, handler in HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    process = session.backend.process
    session.stop()
    if process:  # it has been killed, and no later tick will take it off the system's table
        with suppress(TimeoutExpired):
            process.wait(DYING_SECONDS)
    session.forget_file()
    overlay.shader.cache_clear()
    shaders.release()
