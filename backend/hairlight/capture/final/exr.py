"""Writes OpenEXR files with named channels, which Blender can do only for its own passes."""

import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.files import replacing

MAGIC, VERSION, ZIP = 20000630, 2, 3
ROWS = 16  # in a block of a ZIP file
PIXEL_TYPES = {"float16": 1, "float32": 2}


def write_exr(path: Path, channels: Mapping[str, NDArray[Any]], pixel_aspect: float = 1.0) -> None:
    """Each channel is (H, W), of half or single floats."""
    planes = dict(sorted(channels.items()))
    height, width = next(iter(planes.values())).shape
    listed = (n.encode() + struct.pack("<xi4xii", PIXEL_TYPES[p.dtype.name], 1, 1) for n, p in planes.items())
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    attributes = (
        ("channels", "chlist", b"".join(listed) + b"\0"),
        ("compression", "compression", bytes([ZIP])),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", pixel_aspect)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    )
    header = b"".join(
        f"{n}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value for n, kind, value in attributes
    )
    header = struct.pack("<2i", MAGIC, VERSION) + header + b"\0"
    blocks = [_block(top, [plane[top : top + ROWS] for plane in planes.values()]) for top in range(0, height, ROWS)]
    offsets = np.cumsum([len(header) + 8 * len(blocks), *map(len, blocks[:-1])], dtype="<u8")
    with replacing(path) as partial, partial.open("wb") as file:
        file.writelines([header, offsets.tobytes(), *blocks])


def _block(top: int, planes: list[NDArray[Any]]) -> bytes:
    raw = np.hstack([np.ascontiguousarray(plane).view(np.uint8) for plane in planes]).ravel()
    split = np.concatenate([raw[0::2], raw[1::2]])
    split[1:] = np.diff(split) + np.uint8(128)
    packed = zlib.compress(split.tobytes(), 4)
    data = packed if len(packed) < len(raw) else raw.tobytes()
    return struct.pack("<2i", top, len(data)) + data
