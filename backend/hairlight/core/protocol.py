"""The messages between Blender and the backend. docs/protocol.md describes them."""

from dataclasses import dataclass

from .frame import Pixels, StrandFrame
from .growing_messages import GrowingReply, GrowingRequest
from .painting_messages import PaintingReply, PaintingRequest
from .photo_messages import Mask, PhotoReply, PhotoRequest
from .style import Style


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


RenderingRequest = Hello | Encode | Render
RenderingReply = Welcome | Encoded | Picture
Request = RenderingRequest | GrowingRequest | PaintingRequest | PhotoRequest
Reply = Failure | RenderingReply | GrowingReply | PaintingReply | PhotoReply
