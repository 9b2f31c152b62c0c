"""The messages between Blender and the backend: a JSON header, then raw frames of bytes."""

import json
from collections.abc import Sequence
from dataclasses import Field, dataclass, fields, is_dataclass
from typing import Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from .errors import HairlightError
from .frame import OVERVIEW_SIZE, STAGES, Pixels, StrandFrame, check_size
from .growing_messages import GrowingReply, GrowingRequest
from .look import Codes
from .painting_messages import PaintingReply, PaintingRequest
from .photo_messages import PhotoReply, PhotoRequest
from .style import Style

PROTOCOL = 1
MAX_FRAME_BYTES = 1_000_000_000

Mask = NDArray[np.bool_]  # (H, W): where a whole, upright photo has hair, at any size


@dataclass(frozen=True)
class Hello:
    pass


@dataclass(frozen=True)
class Welcome:
    version: str
    device: str
    weights: str


@dataclass(frozen=True)
class Encode:
    name: str
    photo: bytes  # an image file's contents
    region: Mask | None = None  # in place of the one that the segmenter finds


@dataclass(frozen=True)
class Encoded:
    look: str  # as in a look file
    thumbnail: bytes  # a PNG of the photo, with its hair marked


@dataclass(frozen=True)
class FindHair:
    name: str
    photo: bytes


@dataclass(frozen=True, eq=False)
class HairFound:
    photo: Pixels  # upright, and small enough to paint over
    region: Mask  # of the same size; empty if no hair was found


@dataclass(frozen=True)
class Relight:
    name: str
    photo: bytes
    style: Style
    kept: list[str]  # the slots whose first source is the photo's own look, whatever `style` says
    region: Mask | None = None


@dataclass(frozen=True)
class Relit:
    picture: bytes  # a PNG of the photo's size


@dataclass(frozen=True)
class Layer:
    frame: StrandFrame
    style: Style


@dataclass(frozen=True)
class Render:
    layers: list[Layer]
    stage: str = "final"


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Pixels  # sRGB with straight alpha
    origin: tuple[int, int]


@dataclass(frozen=True)
class Failure:
    message: str


Request = Hello | Encode | FindHair | Relight | Render | GrowingRequest | PaintingRequest | PhotoRequest
Reply = Welcome | Encoded | HairFound | Relit | Picture | Failure | GrowingReply | PaintingReply | PhotoReply
_KINDS = {kind.__name__: kind for kind in get_args(Request | Reply)}


def pack(job: int, message: Request | Reply) -> list[Any]:
    blobs: list[Any] = []
    header = {"protocol": PROTOCOL, "job": job, "kind": type(message).__name__, "body": _dump(message, blobs)}
    return [json.dumps(header).encode(), *blobs]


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
        message = _load(_KINDS[header["kind"]], header["body"], frames[1:])
        if isinstance(message, Render):
            _check(message)
    except HairlightError as error:
        return job, Failure(str(error))
    except (ValueError, TypeError, LookupError, RecursionError):
        return job, Failure("The message does not follow Hairlight's protocol.")
    return job, message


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


def _sent(kind: Any) -> list[Field]:
    return [field for field in fields(kind) if not field.metadata.get("local")]


def _dump(value: Any, blobs: list[Any]) -> Any:
    if isinstance(value, Codes):
        return value.to_dict()
    if is_dataclass(value):
        return {field.name: _dump(getattr(value, field.name), blobs) for field in _sent(value)}
    if isinstance(value, list | tuple):
        return [_dump(item, blobs) for item in value]
    if isinstance(value, bytes):
        blobs.append(value)
        return {"frame": len(blobs) - 1}
    if isinstance(value, np.ndarray):
        blobs.append(np.ascontiguousarray(value))
        return {"frame": len(blobs) - 1, "shape": value.shape}
    return value


def _load(kind: Any, value: Any, blobs: Sequence[Any]) -> Any:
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
        return bytes(blobs[value["frame"]])
    if get_origin(kind) in (np.ndarray, NDArray):  # the latter is an alias of its own in newer numpy
        return _load_array(kind, _load(list[int], value["shape"], ()), blobs[value["frame"]])
    if kind is float and type(value) in (int, float) and abs(value) < 1e12:
        return float(value)
    if kind is float or type(value) is not kind:
        raise TypeError
    return value


def _load_array(kind: Any, shape: list[int], blob: Any) -> NDArray[Any]:
    """Arrays of bytes are RGBA pictures, and arrays of booleans masks. Their messages check the shapes of others."""
    if min(shape, default=-1) < 0 or (kind == Pixels and shape[2:] != [4]):
        raise ValueError
    if kind != Mask:
        return np.frombuffer(blob, (get_args(get_args(kind)[-1]) or get_args(kind))[0]).reshape(shape)
    if len(shape) != 2 or not min(shape):
        raise ValueError
    return np.frombuffer(blob, np.uint8).reshape(shape) > 0
