"""The messages about understanding a photo. Each carries the contents of its file."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .errors import HairlightError
from .frame import Pixels
from .photo_choices import PARTS
from .style import Style

Mask = NDArray[np.bool_]  # (H, W): where a whole, upright photo has hair, at any size


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise HairlightError(f"The {name} {value!r} is not one of {', '.join(choices)}.")


@dataclass(frozen=True)
class PhotoFile:
    name: str
    data: bytes


@dataclass(frozen=True)
class Segment:
    photo: PhotoFile
    part: str

    def __post_init__(self) -> None:
        check_choice("part", self.part, PARTS)


@dataclass(frozen=True)
class Recolor:
    """To a color, in sRGB, or to a reference's."""

    photo: PhotoFile
    part: str
    method: str
    color: tuple[float, float, float] | None = None
    reference: PhotoFile | None = None


@dataclass(frozen=True)
class PictureMade:
    picture: bytes  # a PNG of the upright photo's size


@dataclass(frozen=True)
class Recognize:
    photo: PhotoFile
    marks_braids: bool = False


@dataclass(frozen=True)
class Recognized:
    scores: list[tuple[str, float]]  # of each style, the photo's own first
    overlay: bytes | None  # a PNG of the photo with its braids marked, if that was asked for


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


PhotoRequest = Segment | Recolor | Recognize | FindHair | Relight
PhotoReply = PictureMade | Recognized | HairFound | Relit
