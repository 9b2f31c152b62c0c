"""Opens any supported groom file as the current Blender scene."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import bpy
import numpy as np

from ..capture.objects import add_curves
from ..core.axes import life_size_scale, upright_matrix
from ..core.errors import HairlightError
from ..core.files import explained
from ..core.strand_files import STRAND_SUFFIXES, read_strands
from ..core.view import Matrix

USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
GROOM_SUFFIXES = (".blend", ".abc", *USD_SUFFIXES, *STRAND_SUFFIXES)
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
    """`head` is a mesh in the coordinates of a strand file, to which `up` and `front` also apply."""
    suffix = path.suffix.lower()
    if suffix not in GROOM_SUFFIXES:
        raise HairlightError(f"Cannot read {path}: a groom's name ends in one of {', '.join(GROOM_SUFFIXES)}.")
    if suffix in STRAND_SUFFIXES:
        strands = read_strands(path)
        matrix = upright_matrix(strands, up, front) @ np.diag([life_size_scale(strands)] * 3 + [1])
        clear_scene()
        add_curves("Hair", strands.transformed(matrix), bpy.context.scene.collection)
        if head:
            _add_head(head, matrix)
        return
    if head or up or front:
        raise HairlightError(f"{path} holds a scene with its own axes; a head and axes are for strand files.")
    with _importing(path, {".blend": "a .blend file", ".abc": "an Alembic file"}.get(suffix, "a USD file")):
        if suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
            return
        clear_scene()
        if suffix == ".abc":
            bpy.ops.wm.alembic_import(filepath=str(path.resolve()), as_background_job=False)
        else:
            bpy.ops.wm.usd_import(filepath=str(path.resolve()))
        if not bpy.data.objects:  # the Alembic importer reports nothing
            raise RuntimeError


@contextmanager
def _importing(path: Path, kind: str) -> Iterator[None]:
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
    with _importing(path, "a mesh"):
        importer = getattr(bpy.ops.wm, MESH_IMPORTERS[path.suffix.lower()])
        importer(filepath=str(path.resolve()), up_axis="Z", forward_axis="Y")
    meshes = [added for added in bpy.context.scene.objects if added.type == "MESH" and len(added.data.polygons)]
    if not meshes:
        raise HairlightError(f"Cannot read {path}: it holds no faces.")
    for mesh in meshes:
        mesh.matrix_world = matrix.T.tolist()
        mesh.data.shade_smooth()
