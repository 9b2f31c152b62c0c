"""Opens any supported groom file as the current Blender scene."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import bpy
import numpy as np

from ..capture.objects import add_curves
from ..capture.reading import read_curves
from ..core.axes import life_size_scale, upright_matrix
from ..core.errors import HairlightError
from ..core.files import explained
from ..core.strand_files import STRAND_SUFFIXES, read_strands
from ..core.strands import concatenate
from ..core.view import Matrix

USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
GROOM_SUFFIXES = (".blend", ".abc", *USD_SUFFIXES, *STRAND_SUFFIXES)
FROM_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
MESH_IMPORTERS = {".obj": "obj_import", ".ply": "ply_import", ".stl": "stl_import"}


@contextmanager
def quiet() -> Iterator[None]:
    """Blender prints its progress and its driver's warnings, on the process's own descriptors."""
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        with Path(os.devnull).open("w") as sink, redirect_stdout(sink):
            for descriptor in saved:
                os.dup2(sink.fileno(), descriptor)
            yield
    finally:
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)


def clear_scene() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def open_groom(path: Path, head: Path | None, up: str | None, front: str | None) -> None:
    """`head` is a mesh in the groom's coordinates. It, `up` and `front` are for all files but .blend."""
    suffix = path.suffix.lower()
    if suffix not in GROOM_SUFFIXES:
        raise HairlightError(f"Cannot read {path}: a groom's name ends in one of {', '.join(GROOM_SUFFIXES)}.")
    if suffix == ".blend":
        if head or up or front:
            raise HairlightError(f"{path} holds a scene with its own axes; a head and axes are for other files.")
        return _open_blend(path)
    if suffix in STRAND_SUFFIXES:
        strands = read_strands(path)
        matrix = upright_matrix(strands, up, front) @ np.diag([life_size_scale(strands)] * 3 + [1])
        clear_scene()
        curves = add_curves("Hair", strands.transformed(matrix), bpy.context.scene.collection).data
        # Blender would work out twelve points a segment just to find the bounds: 7 s and 2 GB for a million strands.
        curves.attributes.new("resolution", "INT", "CURVE").data.foreach_set("value", np.ones(len(strands), np.int32))
    else:
        _import_scene(path)
        matrix = _stand_upright(up, front)
    if head:
        _add_head(head, matrix)


def _open_blend(path: Path) -> None:
    with importing(path, "a .blend file"):
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
    if bpy.context.mode != "OBJECT":  # an emitter in Edit Mode grows no hair
        bpy.ops.object.mode_set(mode="OBJECT")


def _import_scene(path: Path) -> None:
    is_alembic = path.suffix.lower() == ".abc"
    with importing(path, "an Alembic file" if is_alembic else "a USD file"):
        clear_scene()
        if not is_alembic:
            bpy.ops.wm.usd_import(filepath=str(path.resolve()))
        elif _is_whole_alembic(path):
            bpy.ops.wm.alembic_import(filepath=str(path.resolve()), as_background_job=False)
        if not bpy.data.objects:  # the Alembic importer reports nothing
            raise RuntimeError


def _is_whole_alembic(path: Path) -> bool:
    """Blender aborts on one that is cut short. The header points to the root's list of children, which comes last."""
    with path.open("rb") as file:
        size, root = path.stat().st_size, int.from_bytes(file.read(16)[8:], "little")
        file.seek(min(root, size))
        return root + 8 + 8 * int.from_bytes(file.read(8), "little") <= size


def _stand_upright(up: str | None, front: str | None) -> Matrix:
    """Returns the matrix from the file's coordinates, which have Y up, to the scene's.

    Bare curves were often converted from a strand file with no regard for axes, so theirs are guessed like its own.
    """
    scene, depsgraph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    grooms = [item.evaluated_get(depsgraph) for item in scene.objects if item.type == "CURVES" and item.data.points]
    if not grooms or not (up or front or all(item.type in {"CURVES", "EMPTY"} for item in scene.objects)):
        return FROM_Y_UP
    parts = [read_curves(item.data, "").transformed(FROM_Y_UP.T @ np.array(item.matrix_world)) for item in grooms]
    matrix = upright_matrix(concatenate(parts).drawable(), up, front)
    pivot = bpy.data.objects.new("Upright", None)
    for item in scene.objects:
        item.parent = item.parent or pivot
    scene.collection.objects.link(pivot)
    pivot.matrix_world = (matrix @ FROM_Y_UP.T).T.tolist()
    return matrix


@contextmanager
def importing(path: Path, kind: str) -> Iterator[None]:
    with explained("read", path):
        path.open("rb").close()
    try:
        yield
    except RuntimeError as error:
        version = bpy.app.version_string
        raise HairlightError(
            f"Cannot read {path}: it is empty or damaged, or is not {kind} that Blender {version} opens."
        ) from error


def _add_head(path: Path, matrix: Matrix) -> None:
    if path.suffix.lower() not in MESH_IMPORTERS:
        raise HairlightError(f"Cannot read {path}: a head's name ends in one of {', '.join(MESH_IMPORTERS)}.")
    with importing(path, "a mesh"):
        importer = getattr(bpy.ops.wm, MESH_IMPORTERS[path.suffix.lower()])
        importer(filepath=str(path.resolve()), up_axis="Z", forward_axis="Y")
    meshes = [added for added in bpy.context.scene.objects if added.type == "MESH" and len(added.data.polygons)]
    if not meshes:
        raise HairlightError(f"Cannot read {path}: it holds no faces.")
    for mesh in meshes:
        mesh.matrix_world = matrix.T.tolist()
        mesh.data.shade_smooth()
