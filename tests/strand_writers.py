"""Strand files as other tools write them, and a groom to put in them."""

import struct

import numpy as np

from hairlight.core.strands import Strands

PLY_TYPES = {"u1": "uchar", "u2": "ushort", "i4": "int", "f4": "float", "f8": "double"}
PLY_ENCODINGS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}


def scalp_groom(length=0.25, droop=(0, 0, -4), count=400, points=8, seed=0):
    """Hair on the top and back of a life-size head that has Z up and looks to -Y; `droop` bends it."""
    normals = np.random.default_rng(seed).normal(size=(4 * count, 3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    normals = normals[normals @ (0, 0.55, 0.83) > -0.1][:count]
    along = np.linspace(0, 1, points)[:, None]
    headings = normals[:, None] + along * droop
    headings /= np.linalg.norm(headings, axis=2, keepdims=True)
    curves = (normals * (0.075, 0.095, 0.09))[:, None] + length * along * headings
    return Strands(curves.reshape(-1, 3).astype(np.float32), np.full(count, points, np.int32))


def yuksel(strands, segments=True, extras=False):
    size = len(strands.points)
    arrays = {
        1: (strands.counts - 1).astype("<u2") if segments else None,
        2: strands.points,
        4: None if strands.radii is None else 2 * strands.radii,
        8: np.full(size, 0.5, "<f4") if extras else None,
        16: np.ones((size, 3), "<f4") if extras else None,
    }
    stored = {flag: array for flag, array in arrays.items() if array is not None}
    default_segments = 0 if segments else strands.counts[0] - 1
    header = struct.pack("<4s4I5f88x", b"HAIR", len(strands), size, sum(stored), default_segments, 0.1, 0, 1, 1, 1)
    return header + b"".join(array.tobytes() for array in stored.values())


def monohair(strands):
    header = struct.pack("<2I", len(strands), len(strands.points))
    return header + strands.counts.astype("<u2").tobytes() + strands.points.tobytes()


def usc(strands):
    curves = np.split(strands.points, strands.starts[1:])
    return struct.pack("<i", len(strands)) + b"".join(struct.pack("<i", len(c)) + c.tobytes() for c in curves)


def ply(elements, encoding="ascii", newline="\n"):
    """`elements` is {element: {property: array}}; a 2-D array makes a list property."""
    header, body = ["ply", f"format {encoding} 1.0", "comment Größe: end_header"], []
    for name, columns in elements.items():
        header.append(f"element {name} {len(next(iter(columns.values())))}")
        for column, values in columns.items():
            header.append(f"property {'list uchar ' * (values.ndim - 1)}{PLY_TYPES[values.dtype.str[1:]]} {column}")
        for row in zip(*columns.values(), strict=True):
            numbers = [n for cell in row for n in ([np.uint8(len(cell)), *cell] if cell.ndim else [cell])]
            if encoding == "ascii":
                body.append((" ".join(str(n.item()) for n in numbers) + newline).encode())
            else:
                body += [struct.pack(PLY_ENCODINGS[encoding] + n.dtype.char, n) for n in numbers]
    return newline.join([*header, "end_header", ""]).encode() + b"".join(body)


def vertex_columns(strands, dtype="f4"):
    columns = dict(zip("xyz", strands.points.astype(dtype).T, strict=True))
    return columns if strands.radii is None else columns | {"radius": strands.radii.astype(dtype)}


def edges_of(strands):
    first = np.delete(np.arange(len(strands.points), dtype="i4"), strands.starts + strands.counts - 1)
    return np.column_stack([first, first + 1])


def edge_columns(edges):
    return dict(zip(("vertex1", "vertex2"), np.asarray(edges, "i4").T, strict=True))


def strand_ply(strands, encoding="ascii"):
    return ply({"vertex": vertex_columns(strands), "strand": {"nsegs": (strands.counts - 1).astype("u2")}}, encoding)


def edge_ply(strands, encoding="ascii"):
    return ply({"vertex": vertex_columns(strands), "edge": edge_columns(edges_of(strands))}, encoding)
