"""What an engine is asked for, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hairlight.core.pigment import HairColor

from .head.identity import Identity
from .scene.staging import Staging

# The folders of a dataset. Each holds one PNG for each sample, under the sample's name.
FOLDERS = ("images", "masks", "classes", "orientation", "depth", "strokes", "clean")


@dataclass(frozen=True)
class Sitting:
    """One person in one light, seen from one side. Its samples differ in the beard alone."""

    identity: Identity
    staging: Staging
    yaw: float  # degrees around the head; 0 faces it, and 90 sees its left
    size: int
    quality: int  # Cycles' samples for each pixel
    head_file: Path | None = None  # the user's own mesh, in place of the identity's shape


@dataclass(frozen=True)
class Beard:
    style: str
    length: float  # times the style's own
    seed: int


@dataclass(frozen=True)
class Sample:
    sitting: Sitting
    beard: Beard | None  # None is clean-shaven
    color: HairColor


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]  # a PNG for each of FOLDERS
    facts: dict[str, Any]  # the camera and the landmarks, for the metadata
