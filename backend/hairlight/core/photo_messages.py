"""The messages about understanding a photo. Each carries the contents of its file."""

from dataclasses import dataclass

from .errors import HairlightError

PARTS = ("hair", "beard", "both")
METHODS = ("network", "table")  # of recoloring; the first is the default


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


PhotoRequest = Segment | Recolor | Recognize
PhotoReply = PictureMade | Recognized
