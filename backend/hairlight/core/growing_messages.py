"""The messages about growing: heads, beards and scalp hair are made in the backend, and reach Blender as arrays."""

from dataclasses import dataclass

import numpy as np

from .bust import Bust
from .errors import HairlightError
from .strands import Floats, Ints, Strands

MAX_TRIANGLES = 10_000_000
MAX_SEED = 2**31 - 1
# The lowest and the highest that each may be. The first three multiply a style's own.
LIMITS = {
    "length": (0.25, 2.5),
    "density": (0.05, 3),
    "curl": (0, 2),
    "masculinity": (0, 1),
    "age": (18, 80),
    "skin_tone": (1, 10),
    "seed": (0, MAX_SEED),
}


def _check_limits(request: object) -> None:
    for name, (low, high) in LIMITS.items():
        value = getattr(request, name, None)
        if value is not None and not np.float32(low) - 1e-6 <= value <= high:
            raise HairlightError(f"The {name.replace('_', ' ')} must be from {low} to {high}, not {value:g}.")


@dataclass(frozen=True, eq=False)
class Surface:
    """A mesh that has a head, in its own coordinates."""

    vertices: Floats  # (V, 3)
    triangles: Ints  # (T, 3)
    uvs: Floats | None = None  # (T, 3, 2)

    def __post_init__(self) -> None:
        if self.vertices.shape[1:] != (3,) or self.triangles.shape[1:] != (3,):
            raise ValueError
        if self.uvs is not None and self.uvs.shape != (*self.triangles.shape, 2):
            raise ValueError
        if self.triangles.size and not 0 <= self.triangles.min() <= self.triangles.max() < len(self.vertices):
            raise ValueError


@dataclass(frozen=True)
class Grow:
    surface: Surface
    kind: str  # "beard" or "scalp"
    style: str
    length: float = 1.0
    density: float = 1.0
    curl: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        _check_limits(self)


@dataclass(frozen=True, eq=False)
class Grown:
    strands: Strands  # upright and in metres, with the origin between the eyes
    to_surface: Floats  # (4, 4) from there to the surface's coordinates
    root_uvs: Floats | None  # (S, 2)

    def __post_init__(self) -> None:
        if self.strands.points.shape != (self.strands.counts.sum(), 3) or self.to_surface.shape != (4, 4):
            raise ValueError
        if self.root_uvs is not None and self.root_uvs.shape != (len(self.strands), 2):
            raise ValueError


@dataclass(frozen=True)
class MakeHead:
    """What is None, and all else about the person, is drawn from the seed."""

    seed: int = 0
    masculinity: float = 1.0
    age: int | None = None
    skin_tone: float | None = None

    def __post_init__(self) -> None:
        _check_limits(self)


@dataclass(frozen=True)
class HeadMade:
    bust: Bust


GrowingRequest = Grow | MakeHead
GrowingReply = Grown | HeadMade
