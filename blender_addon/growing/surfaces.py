"""The mesh that hair is to grow on."""

import bpy
import numpy as np

from ..capture.busts import CHART_ATTRIBUTE
from ..capture.reading import read_mesh
from ..core.errors import HairlightError
from ..core.growing_messages import Surface

MAX_CORNERS = 24_000_000
# Fewer make a cube or a floor that merely happens to be selected.
FEWEST_VERTICES = 50


def selected_head(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active mesh; or the head that the active hair, eye or brows belong to."""
    active = context.active_object
    if not (active and active.select_get()):
        return None
    if active.type == "CURVES":
        active = active.data.surface or active.parent
    elif _is_mesh(active.parent) and CHART_ATTRIBUTE in active.parent.data.attributes:
        active = active.parent
    if not _is_mesh(active):
        return None
    # A head with no vertices at all is still on its way from the backend.
    return None if 0 < len(_evaluated(active).data.vertices) < FEWEST_VERTICES else active


def read_surface(head: bpy.types.Object | None) -> Surface:
    """As it is seen: sculpted, posed and with its modifiers."""
    if not _is_mesh(head):
        raise HairlightError("The head was removed before its hair had grown.")
    mesh = _evaluated(head).data
    if len(mesh.loops) > MAX_CORNERS:
        raise HairlightError(f"The mesh has more than the limit of {MAX_CORNERS // 4:,} quads.")
    if not (arrays := read_mesh(mesh)):
        raise HairlightError("The mesh has no faces.")
    if not mesh.uv_layers.active:
        return Surface(*arrays)
    uvs, corners = np.empty((len(mesh.loops), 2), np.float32), np.empty(arrays[1].shape, np.uint32)
    mesh.uv_layers.active.uv.foreach_get("vector", uvs.ravel())
    mesh.loop_triangles.foreach_get("loops", corners.ravel())
    return Surface(*arrays, uvs[corners])


def _is_mesh(item: bpy.types.Object | None) -> bool:
    return item is not None and item.type == "MESH"


def _evaluated(item: bpy.types.Object) -> bpy.types.Object:
    return item.evaluated_get(bpy.context.evaluated_depsgraph_get())
