"""A sample's scene among the artist's own. Renaming it keeps it for good."""

from pathlib import Path

import bpy

from ..core.errors import HairlightError

NAME, PLANNER, APPENDED = "hairlight_preview", "hairlight_planner", "hairlight_appended"  # custom properties

_perspectives: dict[int, str] = {}  # of the viewports before they were turned to a sample's camera


def preview_scene() -> bpy.types.Scene | None:
    return next((scene for scene in bpy.data.scenes if scene.get(NAME) == scene.name and not scene.library), None)


def planner(scene: bpy.types.Scene) -> bpy.types.Scene:
    """The scene whose plan the panel shows: in a preview, that of the scene it was made from."""
    return (scene.get(NAME) == scene.name and scene.get(PLANNER)) or scene


def show(path: Path, index: int, source: bpy.types.Scene) -> None:
    before = set(bpy.data.user_map())
    try:
        with bpy.data.libraries.load(str(path)) as (offered, taken):
            taken.scenes = offered.scenes[:1]
        (scene,) = filter(None, taken.scenes)
    except (OSError, ValueError) as error:
        raise HairlightError("This Blender cannot open the preview: the backend's bpy is too new for it.") from error
    appended = set(bpy.data.user_map()) - before
    if (previous := preview_scene()) != source:
        _discard(previous, scene)
    for block in appended:
        if isinstance(block, bpy.types.Library):
            bpy.data.libraries.remove(block)
        else:
            block[APPENDED] = True
    scene.name = f"Hairlight Sample {index}"
    scene[NAME], scene[PLANNER] = scene.name, source
    windows = bpy.context.window_manager.windows
    for window in windows:
        if window.scene == source:
            window.scene = scene
        for view in _views(window) if window.scene == scene else ():
            _perspectives.setdefault(view.as_pointer(), view.view_perspective)
            view.view_perspective = "CAMERA"
    if not bpy.app.background:  # or the next undo would take it away along with the artist's last step
        with bpy.context.temp_override(window=windows[0]):
            bpy.ops.ed.undo_push(message="Preview Sample")


def remove() -> None:
    if scene := preview_scene():
        others = [other for other in (planner(scene), *bpy.data.scenes) if other != scene]
        _discard(scene, others[0] if others else bpy.data.scenes.new("Scene"))
    for view in (view for window in bpy.context.window_manager.windows for view in _views(window)):
        view.view_perspective = _perspectives.pop(view.as_pointer(), view.view_perspective)


def _views(window: bpy.types.Window) -> list[bpy.types.RegionView3D]:
    return [area.spaces.active.region_3d for area in window.screen.areas if area.type == "VIEW_3D"]


def _discard(scene: bpy.types.Scene | None, successor: bpy.types.Scene) -> None:
    """With all that came with it, but for what the artist has put to use elsewhere."""
    if not scene:
        return
    for window in bpy.context.window_manager.windows:
        if window.scene == scene:
            window.scene = successor
    bpy.data.scenes.remove(scene)
    while unused := [block for block in bpy.data.user_map() if not block.users and block.get(APPENDED)]:
        bpy.data.batch_remove(unused)
