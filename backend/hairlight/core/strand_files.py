"""Reading .hair, .data and .ply strand files; docs/files.md describes them."""

import struct
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from . import ply
from .chains import chain_edges
from .errors import HairlightError
from .records import bytes_left, limit_points, read_array, require_bytes
from .strands import MAX_POINTS, Floats, Strands

STRAND_SUFFIXES = (".hair", ".data", ".ply")

YUKSEL_HEADER = struct.Struct("<4x4I108x")
HAS_SEGMENTS, HAS_POINTS, HAS_THICKNESS, HAS_TRANSPARENCY, HAS_COLOR = 1, 2, 4, 8, 16
BYTES_A_POINT = {HAS_POINTS: 12, HAS_THICKNESS: 4, HAS_TRANSPARENCY: 4, HAS_COLOR: 12}
# Neural Haircut, Gaussian Haircut and HAAR save bare points, this many to a strand.
CLOUD_STRAND_POINTS = 100


def read_strands(path: Path) -> Strands:
    """The file's drawable strands, in its own axes and unit."""
    try:
        # Damaged numbers may overflow or be NaN; their strands are dropped.
        with np.errstate(all="ignore"):
            strands = _read(path).drawable()
        if not len(strands):
            raise HairlightError("it has no strand of two or more finite points")
    except HairlightError as error:
        raise HairlightError(f"Cannot read {path}: {error}.") from error
    except OSError as error:
        raise HairlightError(f"Cannot read {path}: {(error.strerror or str(error)).lower()}.") from error
    radii = strands.radii
    return strands if radii is None or (radii.min() >= 0 and 0 < radii.max() < np.inf) else replace(strands, radii=None)


def _read(path: Path) -> Strands:
    size, suffix = path.stat().st_size, path.suffix.lower()
    if path.is_dir():
        raise HairlightError("it is a folder")
    if suffix not in STRAND_SUFFIXES:
        raise HairlightError(f"a strand file's name ends in one of {', '.join(STRAND_SUFFIXES)}")
    if not size:
        raise HairlightError("it is empty")
    with path.open("rb") as file:
        if suffix == ".hair":
            return _read_yuksel(file) if file.peek(4).startswith(b"HAIR") else _read_monohair(file)
        return _read_usc(file) if suffix == ".data" else _read_ply(file)


def _check_total(counted: int, stored: int) -> None:
    if counted != stored:
        raise HairlightError(f"its strands add up to {counted:,} points, but its header says {stored:,}")


def _read_points(file: BinaryIO, count: int) -> Floats:
    return read_array(file, "<f4", 3 * count).reshape(-1, 3)


def _read_yuksel(file: BinaryIO) -> Strands:
    strand_count, point_count, flags, segments = YUKSEL_HEADER.unpack(read_array(file, "u1", YUKSEL_HEADER.size).data)
    if not flags & HAS_POINTS:
        raise HairlightError("its header says that it stores no points")
    limit_points(max(point_count, strand_count))
    point_bytes = sum(size for flag, size in BYTES_A_POINT.items() if flags & flag)
    require_bytes(file, point_count * point_bytes + (2 * strand_count if flags & HAS_SEGMENTS else 0))
    if flags & HAS_SEGMENTS:
        counts = read_array(file, "<u2", strand_count).astype(np.int32) + 1
        _check_total(int(counts.sum(dtype=np.int64)), point_count)
    else:
        _check_total(strand_count * (segments + 1), point_count)
        counts = np.full(strand_count, min(segments + 1, point_count), np.int32)
    points = _read_points(file, point_count)
    return Strands(points, counts, read_array(file, "<f4", point_count) / 2 if flags & HAS_THICKNESS else None)


def _read_monohair(file: BinaryIO) -> Strands:
    strand_count, point_count = read_array(file, "<u4", 2).tolist()
    # With no magic number, only the size tells this format from any other file.
    if bytes_left(file) != 2 * strand_count + 12 * point_count:
        raise HairlightError("it is cut short, or is neither a Yuksel nor a MonoHair .hair file")
    limit_points(max(point_count, strand_count))
    counts = read_array(file, "<u2", strand_count).astype(np.int32)
    _check_total(int(counts.sum(dtype=np.int64)), point_count)
    return Strands(_read_points(file, point_count), counts)


def _read_usc(file: BinaryIO) -> Strands:
    damaged = HairlightError("it is cut short, or is not a USC-HairSalon .data file")
    strand_count = int(read_array(file, "<u4", 1)[0])
    point_count, spare = divmod(bytes_left(file) - 4 * strand_count, 12)
    if point_count < 0 or spare or strand_count > MAX_POINTS:
        raise damaged
    limit_points(point_count)
    words = read_array(file, "<u4", strand_count + 3 * point_count)
    # Each count says where the next one is, so only this walk is not vectorised.
    is_coordinate = np.ones(len(words), bool)
    values, marks, position = words.data, is_coordinate.data, 0
    try:
        for _ in range(strand_count):
            marks[position] = False
            position += 1 + 3 * values[position]
    except IndexError:
        raise damaged from None
    if position != len(words):
        raise damaged
    return Strands(words[is_coordinate].view("<f4").reshape(-1, 3), words[~is_coordinate].astype(np.int32))


def _read_ply(file: BinaryIO) -> Strands:
    header = ply.read_header(file)
    if not header.has("vertex", "xyz"):
        raise HairlightError("it has no vertices with x, y and z")
    limit_points(header.rows("vertex"))
    wanted = {"vertex": ["x", "y", "z", "radius"]}
    if header.has("strand", ["nsegs"]):
        wanted["strand"] = ["nsegs"]
    elif header.has("edge", ["vertex1", "vertex2"]):
        wanted["edge"] = ["vertex1", "vertex2"]
    elif header.rows("face"):
        raise HairlightError("it is a mesh of faces, not hair strands")
    tables = ply.read_tables(file, header, wanted)
    vertices = tables["vertex"]
    points = np.empty((header.rows("vertex"), 3), np.float32)
    points[:, 0], points[:, 1], points[:, 2] = (vertices[axis] for axis in "xyz")
    radii = vertices["radius"].astype(np.float32) if "radius" in vertices else None
    if "strand" in wanted:
        counts = _whole_numbers(tables["strand"]["nsegs"], len(points), "a strand's nsegs") + 1
        _check_total(int(counts.sum()), len(points))
    elif "edge" in wanted:
        ends = (_whole_numbers(tables["edge"][end], len(points), "an edge's vertex") for end in wanted["edge"])
        order, counts = chain_edges(*ends)
        points, radii = points.take(order, axis=0), None if radii is None else radii[order]
    elif _is_strand_cloud(points):
        counts = np.full(len(points) // CLOUD_STRAND_POINTS, CLOUD_STRAND_POINTS)
    else:
        raise HairlightError("it is a point cloud, with no 'strand' or 'edge' element to join its points into strands")
    return Strands(points, counts.astype(np.int32), radii)


def _whole_numbers(values: NDArray[Any], limit: int, meaning: str) -> NDArray[np.intp]:
    numbers = values.astype(np.intp)
    wrong = (numbers != values) | (numbers < 0) | (numbers >= limit)
    if wrong.any():
        raise HairlightError(f"{meaning} is {values[wrong.argmax()]:g}, which does not fit its {limit:,} vertices")
    return numbers


def _is_strand_cloud(points: Floats) -> bool:
    """Whether the points move in small steps, and jump only where a strand of the usual length would end."""
    if len(points) % CLOUD_STRAND_POINTS or len(points) == CLOUD_STRAND_POINTS:
        return False
    runs = points.reshape(-1, CLOUD_STRAND_POINTS, 3)[:1000]
    longest_steps = np.linalg.norm(np.diff(runs[:-1], axis=1), axis=2).max(axis=1)
    jumps = np.linalg.norm(runs[1:, 0] - runs[:-1, -1], axis=1)
    return bool(np.mean(jumps > 2 * longest_steps) > 0.75)
