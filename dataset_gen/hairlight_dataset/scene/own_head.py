"""The user's own head, brought from its file into the current scene and into our frame."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from hairlight.core.errors import HairlightError
from hairlight.stills.opening import MESH_IMPORTERS, importing, quiet

from ..geometry import lengths
from ..head.fitting import Fit, fit_head
from ..head.fitting.poses import transformed
from ..head.fitting.surface import quick_tree
from ..head.heads import Head
from ..head.landmarks import landmarks

SCENE_IMPORTERS = {".glb": "gltf", ".gltf": "gltf", ".fbx": "fbx"}
HEAD_SUFFIXES = (".blend", *MESH_IMPORTERS, *SCENE_IMPORTERS)
REACH = 0.5  # metres from the eyes; a mesh with no vertex so near is scenery

Arrays = tuple[NDArray[np.float32], NDArray[np.int32]]  # vertices and triangles


@dataclass(frozen=True, eq=False)
class OwnHead:
    head: Head  # ours, lying on theirs
    objects: list[bpy.types.Object]  # theirs, with modifiers and pose applied; the first has the face


def add_own_head(path: Path) -> OwnHead:
    """Adds only the person's meshes, and what their materials need. A file that is refused adds nothing."""
    if path.suffix.lower() not in HEAD_SUFFIXES:
        raise HairlightError(f"Cannot read {path}: a head's name ends in one of {', '.join(HEAD_SUFFIXES)}.")
    before = set(bpy.data.user_map())
    objects: list[bpy.types.Object] = []
    try:
        with importing(path, "a mesh"), quiet():
            meshes = _blend_meshes(path, before) if path.suffix.lower() == ".blend" else _imported_meshes(path, before)
        arrays = [_arrays(mesh) for mesh in meshes]
        try:
            fit = _fit_parts(tuple((vertices.tobytes(), triangles.tobytes()) for vertices, triangles in arrays))
        except HairlightError as error:
            raise HairlightError(f"Cannot use {path}: {str(error)[0].lower()}{str(error)[1:]}") from error
        to_ours = np.linalg.inv(fit.to_mesh)
        ours = [transformed(vertices, to_ours) for vertices, _ in arrays]
        outline = landmarks(fit.head)[:31]  # the jaw, brows and nose
        for index in np.argsort([quick_tree(points).query(outline)[0].mean() for points in ours]):
            if lengths(ours[index]).min() < REACH:
                _transform(meshes[index], Matrix(to_ours.tolist()))
                objects.append(bpy.data.objects.new(meshes[index].name, meshes[index]))
                bpy.context.scene.collection.objects.link(objects[-1])
        return OwnHead(fit.head, objects)
    finally:
        _remove_added(before, objects)


def _blend_meshes(path: Path, before: set[bpy.types.ID]) -> list[bpy.types.Mesh]:
    """Those of the file's first scene that has any."""
    try:
        with bpy.data.libraries.load(str(path.resolve())) as (offered, taken):
            taken.scenes = offered.scenes
    except OSError as error:
        raise RuntimeError from error
    # Drivers are scripts. What they drove keeps the value that it was saved with.
    for added in set(bpy.data.user_map()) - before:
        for owner in (added, getattr(added, "node_tree", None)):
            if owner and getattr(owner, "animation_data", None):
                owner.animation_data_clear()
    for scene in taken.scenes:
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            if meshes := _evaluated_meshes(before):
                return meshes
    return []


def _imported_meshes(path: Path, before: set[bpy.types.ID]) -> list[bpy.types.Mesh]:
    suffix = path.suffix.lower()
    if suffix in MESH_IMPORTERS:
        getattr(bpy.ops.wm, MESH_IMPORTERS[suffix])(filepath=str(path.resolve()))
    else:
        getattr(bpy.ops.import_scene, SCENE_IMPORTERS[suffix])(filepath=str(path.resolve()))
    meshes = _evaluated_meshes(before)
    if suffix in (".ply", ".stl"):  # which cannot say that they are smooth
        for mesh in meshes:
            mesh.shade_smooth()
    return meshes


def _evaluated_meshes(before: set[bpy.types.ID]) -> list[bpy.types.Mesh]:
    """Copies of the new, visible meshes of the context's scene, in its coordinates."""
    depsgraph, meshes = bpy.context.evaluated_depsgraph_get(), []
    for item in sorted(bpy.context.view_layer.objects, key=lambda item: item.name):
        if item not in before and item.type == "MESH" and item.visible_get() and not item.hide_render:
            evaluated = item.evaluated_get(depsgraph)
            mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
            for index, slot in enumerate(item.material_slots[: len(mesh.materials)]):
                mesh.materials[index] = slot.material
            _transform(mesh, evaluated.matrix_world)
            mesh.name = item.name  # which says what part it is
            meshes.append(mesh)
    return [mesh for mesh in meshes if len(mesh.polygons)]


def _transform(mesh: bpy.types.Mesh, matrix: Matrix) -> None:
    mesh.transform(matrix)
    if matrix.is_negative:
        mesh.flip_normals()


def positions(mesh: bpy.types.Mesh) -> NDArray[np.float32]:
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.attributes["position"].data.foreach_get("vector", vertices.ravel())
    return vertices


def _arrays(mesh: bpy.types.Mesh) -> Arrays:
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    return positions(mesh), triangles


@lru_cache(maxsize=2)
def _fit_parts(parts: tuple[tuple[bytes, bytes], ...]) -> Fit:
    """Takes the bytes of each part's arrays, so that a file is fitted again just when its shape changes."""
    vertices = [np.frombuffer(part, np.float32).reshape(-1, 3) for part, _ in parts]
    triangles = [np.frombuffer(part, np.int32).reshape(-1, 3) for _, part in parts]
    if not parts:
        raise HairlightError("It holds no faces, or is damaged.")
    if len(parts) > 1:
        # The skin is likely one of the most detailed parts, and fits best without hair, clothes and scenery.
        for index in np.argsort([-len(part) for part in triangles], kind="stable")[:4]:
            with suppress(HairlightError):
                return fit_head(vertices[index], triangles[index])
    starts = np.cumsum([0, *map(len, vertices[:-1])])
    return fit_head(
        np.vstack(vertices), np.vstack([part + start for part, start in zip(triangles, starts, strict=True)])
    )


def _remove_added(before: set[bpy.types.ID], objects: list[bpy.types.Object]) -> None:
    """All that the file brought, but for these objects and what they use."""
    users = bpy.data.user_map()
    unwanted = set(users) - before - set(objects)
    needed = set(objects)
    while needed := {item for item in unwanted if users[item] & needed and not isinstance(item, bpy.types.Object)}:
        unwanted -= needed
    bpy.data.batch_remove(unwanted)
