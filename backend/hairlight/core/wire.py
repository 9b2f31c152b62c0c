"""Messages as ZeroMQ frames: a JSON header, then the bytes of each array or file, in parts."""

import json
from collections.abc import Sequence
from dataclasses import Field, fields, is_dataclass
from itertools import islice
from typing import Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from .errors import HairlightError
from .frame import OVERVIEW_SIZE, STAGES, Pixels, check_size
from .look import Codes
from .photo_messages import Mask
from .protocol import Failure, Render, Reply, Request

PROTOCOL = 2
MAX_MESSAGE_BYTES = 2_000_000_000
MAX_FRAME_BYTES = 16_000_000  # ZeroMQ drops a peer that announces more, before it allocates anything
# One side decrypts a part while the other encrypts the next, and heartbeats pass between parts.
PART_BYTES = 2**17

_KINDS = {kind.__name__: kind for kind in get_args(Request | Reply)}


def pack(job: int, message: Request | Reply) -> list[Any]:
    found: dict[int, tuple[int, Any]] = {}
    body = _dump(message, found)
    blobs = [np.frombuffer(blob if isinstance(blob, bytes) else blob.ravel(), np.uint8) for _, blob in found.values()]
    parts = [[blob[start : start + PART_BYTES].data for start in range(0, len(blob), PART_BYTES)] for blob in blobs]
    head = {"protocol": PROTOCOL, "job": job, "kind": type(message).__name__, "parts": list(map(len, parts))}
    header = json.dumps({**head, "body": body}).encode()
    _limit(len(header), MAX_FRAME_BYTES)
    _limit(sum(map(len, blobs)), MAX_MESSAGE_BYTES)
    return [header, *(part for blob in parts for part in blob)]


def unpack(frames: Sequence[Any]) -> tuple[int, Request | Reply]:
    """The job and the message. What cannot be read becomes a Failure, with its job if that is known."""
    job = 0
    try:
        header = json.loads(bytes(frames[0]))
        job = _load(int, header["job"], ())
        if header["protocol"] != PROTOCOL:
            raise HairlightError(
                "The add-on and the backend are of different versions, so install both from one release."
            )
        parts = iter(frames[1:])
        _limit(sum(map(len, frames[1:])), MAX_MESSAGE_BYTES)
        if sum(header["parts"]) != len(frames) - 1:
            raise ValueError
        blobs = [b"".join(islice(parts, count)) for count in header["parts"]]
        message = _load(_KINDS[header["kind"]], header["body"], blobs)
        if isinstance(message, Render):
            _check(message)
    except HairlightError as error:
        return job, Failure(str(error))
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        return job, Failure("The message does not follow Hairlight's protocol.")
    return job, message


def _limit(size: int, most: int) -> None:
    if size > most:
        raise HairlightError(f"A message of {size // 10**6:,} MB is over the backend's limit of {most // 10**6:,} MB.")


def _check(request: Render) -> None:
    frames = [layer.frame for layer in request.layers]
    if request.stage not in STAGES or not frames:
        raise ValueError
    for frame in frames:
        if frame.overview.shape[:2] != (OVERVIEW_SIZE,) * 2 or min(frame.origin) < 0 or frame.zoom <= 0:
            raise ValueError
        if any(image is not None and image.shape != frame.pixels.shape for image in (frame.dye, frame.light_color)):
            raise ValueError
        check_size(frame.box.width, frame.box.height)
    check_size(*(max(frame.box[axis] + frame.box[axis + 2] for frame in frames) for axis in (0, 1)))
    if sum(frame.pixels.nbytes for frame in frames) > MAX_MESSAGE_BYTES:  # layers may share a blob
        raise ValueError


def _sent(kind: Any) -> list[Field]:
    return [field for field in fields(kind) if not field.metadata.get("local")]


def _dump(value: Any, blobs: dict[int, tuple[int, Any]]) -> Any:
    if isinstance(value, Codes):
        return value.to_dict()
    if is_dataclass(value):
        return {field.name: _dump(getattr(value, field.name), blobs) for field in _sent(value)}
    if isinstance(value, list | tuple):
        return [_dump(item, blobs) for item in value]
    if isinstance(value, bytes | np.ndarray):
        # A style names one look three times, and its swatch travels once.
        index, _ = blobs.setdefault(id(value), (len(blobs), value))
        return {"blob": index} if isinstance(value, bytes) else {"blob": index, "shape": value.shape}
    return value


def _load(kind: Any, value: Any, blobs: Sequence[bytes]) -> Any:
    """Builds a value of the annotated type from JSON, or raises."""
    if type(None) in get_args(kind):
        return None if value is None else _load(get_args(kind)[0], value, blobs)
    if kind is Codes:
        return Codes.from_dict(value)
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(*(_load(field.type, value[field.name], blobs) for field in _sent(kind)))
    if get_origin(kind) is list:
        return [_load(get_args(kind)[0], item, blobs) for item in value]
    if get_origin(kind) is tuple:
        return tuple(_load(part, item, blobs) for part, item in zip(get_args(kind), value, strict=True))
    if kind is bytes:
        return blobs[value["blob"]]
    if get_origin(kind) in (np.ndarray, NDArray):  # the latter is an alias of its own in newer numpy
        return _load_array(kind, _load(list[int], value["shape"], ()), blobs[value["blob"]])
    if kind is float and type(value) in (int, float) and abs(value) < 1e12:
        return float(value)
    if kind is float or type(value) is not kind:
        raise TypeError
    return value


def _load_array(kind: Any, shape: list[int], blob: bytes) -> NDArray[Any]:
    """Arrays of bytes are RGBA pictures, and arrays of booleans masks. Their messages check the shapes of others."""
    if min(shape, default=-1) < 0 or (kind == Pixels and shape[2:] != [4]):
        raise ValueError
    if kind != Mask:
        return np.frombuffer(blob, (get_args(get_args(kind)[-1]) or get_args(kind))[0]).reshape(shape)
    if len(shape) != 2 or not min(shape):
        raise ValueError
    return np.frombuffer(blob, np.uint8).reshape(shape) > 0
