"""Keeps Blender from drawing the hair that the preview draws.

Only the depsgraph's evaluated copies are changed. They are never saved, so no save, autosave or crash keeps the change.
"""

from itertools import chain
from typing import Any

import bpy
import numpy as np

from .capture.scene import CURVES, SceneReader


def _set(items: Any, flag: str, values: dict[int, bool]) -> None:
    """Unlike an assignment, `foreach_set` does not make the depsgraph copy the original again."""
    flags = np.empty(len(items), bool)
    items.foreach_get(flag, flags)
    flags[list(values)] = list(values.values())
    items.foreach_set(flag, flags)


def set_hidden(depsgraph: bpy.types.Depsgraph, reader: SceneReader, hidden: bool) -> None:
    """Hides the hair that `reader` found, or gives it its original's visibility back."""
    indices: dict[int, list[int]] = {}
    for uid, index in reader.sources:
        indices.setdefault(uid, []).append(index)
    for original in bpy.data.objects if indices else ():
        if original.session_uid not in indices:
            continue
        evaluated = original.evaluated_get(depsgraph)
        hide = hidden and original.mode not in {"EDIT", "PARTICLE_EDIT"}
        if not evaluated.is_evaluated:
            continue
        count = min(len(original.modifiers), len(evaluated.modifiers))
        systems = [index for index in indices[original.session_uid] if 0 <= index < count]
        for flag in ("show_viewport", "show_render") if systems else ():
            _set(evaluated.modifiers, flag, {i: getattr(original.modifiers[i], flag) and not hide for i in systems})
        # Curves cannot be hidden apart from the meshes that the same nodes make.
        if CURVES in indices[original.session_uid] and original.session_uid not in reader.with_meshes:
            _hide_object(depsgraph, evaluated, hide or original.hide_viewport)


def _hide_object(depsgraph: bpy.types.Depsgraph, evaluated: bpy.types.Object, hide: bool) -> None:
    if evaluated.hide_viewport == hide:
        return
    # An object that is only instanced is not in the view layer, but in its collection.
    collections = (collection.evaluated_get(depsgraph) for collection in evaluated.original.users_collection)
    for holder in chain([depsgraph.view_layer_eval], collections):
        if positions := [index for index, member in enumerate(holder.objects) if member == evaluated]:
            return _set(holder.objects, "hide_viewport", {positions[0]: hide})


def resync(sources: set[tuple[int, int]]) -> None:
    """Makes render engines look at these objects again: unlike the viewport's own, they keep what they were given."""
    uids = {uid for uid, _ in sources}
    for original in bpy.data.objects if uids else ():
        if original.session_uid in uids:
            original.update_tag(refresh={"OBJECT", "DATA"})
