"""Keeps an easel for each photo that an Image Editor is painting, and for no other."""

from collections.abc import Iterator

import bpy

from ..core.errors import HairlightError
from ..core.sketch import Sketch
from ..images import find_image
from ..live import lasting
from .easel import Easel
from .stored import brush, store_sketch
from .tools import Tool, tool_of

INTERVAL = 0.05

easels: dict[int, Easel] = {}  # by the image's session id
# The last to leave the screen: for a reference photo, another workspace or a maximized file browser.
_resting: dict[int, Easel] = {}


def editors() -> Iterator[tuple[bpy.types.Window, bpy.types.Area]]:
    for window in bpy.context.window_manager.windows:
        yield from ((window, area) for area in window.screen.areas if area.type == "IMAGE_EDITOR")


def shown_photo(space: bpy.types.Space | None) -> bpy.types.Image | None:
    """In the editor's other modes, Blender's own painting must be seen."""
    is_viewing = space is not None and space.type == "IMAGE_EDITOR" and space.mode == "VIEW"
    return space.image if space and is_viewing and space.image and space.image.source != "VIEWER" else None


def active_tool(workspace: bpy.types.WorkSpace) -> Tool | None:
    active = workspace.tools.from_space_image_mode("VIEW")
    return active and tool_of(active.idname)


def switch_tools(old: Tool, idname: str) -> None:
    """In each window whose tool is `old`."""
    for window, area in editors():
        if area.spaces.active.mode == "VIEW" and active_tool(window.workspace) is old:
            with bpy.context.temp_override(window=window, area=area):
                bpy.ops.wm.tool_set_by_id(name=idname)


def shown_easel(context: bpy.types.Context) -> Easel | None:
    photo = shown_photo(context.space_data)
    return photo and easels.get(photo.session_uid)


def redraw() -> None:
    for _, area in editors():
        area.tag_redraw()


def watch() -> float:
    """Sliders, undo and new files all show as a sketch that is not the one painted."""
    wanted = {
        photo.session_uid: photo
        for window, area in editors()
        if (photo := shown_photo(area.spaces.active)) and (photo.hairlight_sketch.data or active_tool(window.workspace))
    }
    before = list(easels.values())
    known = _resting | easels
    easels.clear()
    _resting.clear()
    for uid in [uid for uid in known if uid not in wanted][-1:]:
        if (photo := find_image(uid)) and not photo.is_dirty:  # nothing tells of further edits to its pixels
            _resting[uid] = known[uid]
    for uid, photo in wanted.items():
        easels[uid] = known[uid] if uid in known and known[uid].is_current(photo) else Easel(photo, redraw)
        if opened := easels[uid].opened:
            _suggest_color(photo, opened.blank)
        easels[uid].advance()
    if before != list(easels.values()):
        redraw()
    return INTERVAL


_timer = lasting(watch)


def _suggest_color(photo: bpy.types.Image, blank: Sketch) -> None:
    """The person's own hair color, until the artist chooses one."""
    if not photo.hairlight_sketch.is_property_set("color"):
        photo.hairlight_sketch.color = blank.color
    if not brush().is_property_set("color"):
        brush().color = photo.hairlight_sketch.color


def check_undoable(photo: bpy.types.Image) -> None:
    if bpy.context.mode != "OBJECT":
        raise HairlightError("Blender can undo painting only in Object Mode, so switch to it first.")
    if photo.library:
        raise HairlightError(f"{photo.name} is linked from another file, so make it local first.")


def push_undo(message: str) -> None:
    """For a change that comes from the backend, after its operator has ended."""
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        bpy.ops.ed.undo_push(message=message)


def store_as_step(uid: int, sketch: Sketch, message: str) -> None:
    if photo := find_image(uid):
        store_sketch(photo, sketch)
        push_undo(message)


def register() -> None:
    bpy.app.timers.register(_timer, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_timer):
        bpy.app.timers.unregister(_timer)
    easels.clear()
    _resting.clear()
