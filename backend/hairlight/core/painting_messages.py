"""The messages about painting. A photo's file travels once; after that its key stands for it."""

from dataclasses import dataclass

from .frame import Pixels
from .sketch import Anchor, Color, Sketch

MAX_PIXELS = 100_000_000  # Blender holds the photo and the picture whole


@dataclass(frozen=True)
class PhotoKey:
    name: str
    digest: str = ""  # as `PhotoOpened` gave it
    file: bytes | None = None  # at first, and again after a `PhotoForgotten`


@dataclass(frozen=True)
class PhotoForgotten:
    """The backend was restarted, or has made room for other photos."""


@dataclass(frozen=True)
class OpenPhoto:
    photo: PhotoKey


@dataclass(frozen=True, eq=False)
class PhotoOpened:
    digest: str
    pixels: Pixels  # upright sRGB, at full size
    blank: Sketch  # for the largest face
    faces: list[Anchor]


@dataclass(frozen=True)
class Paint:
    photo: PhotoKey
    sketch: Sketch
    shown: str = ""  # the `version` of the picture that the sender has


@dataclass(frozen=True, eq=False)
class Painted:
    """The part of the picture that differs from the one `shown`."""

    pixels: Pixels
    origin: tuple[int, int]
    version: str


@dataclass(frozen=True)
class FitStyle:
    photo: PhotoKey
    style: str
    color: Color


@dataclass(frozen=True)
class MaskOwnHair:
    photo: PhotoKey


@dataclass(frozen=True)
class ExtractStrokes:
    photo: PhotoKey
    sketch: Sketch  # they are taken under its mask
    painted: Sketch | None = None  # from the picture that this gives, and not from the photo


@dataclass(frozen=True)
class Sketched:
    sketch: Sketch


@dataclass(frozen=True)
class ExportPainting:
    photo: PhotoKey
    sketch: Sketch
    is_layer: bool  # the hair alone


@dataclass(frozen=True)
class PaintingExported:
    png: bytes


PaintingRequest = OpenPhoto | Paint | FitStyle | MaskOwnHair | ExtractStrokes | ExportPainting
PaintingReply = PhotoForgotten | PhotoOpened | Painted | Sketched | PaintingExported
