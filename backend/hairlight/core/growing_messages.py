"""The messages about growing: heads, beards and scalp hair are made in the backend, and reach Blender as arrays."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from .bust import Bust
from .errors import HairlightError
from .strands import Floats, Ints, Strands

# The lowest and the highest that each may be. The first three multiply a style's own.
LIMITS = {
    "length": (0.25, 2.5),
    "density": (0.05, 3),
    "curl": (0, 2),
    "masculinity": (0, 1),
    "age": (18, 80),
    "skin_tone": (1, 10),
    "seed": (0, 2**31 - 1),
}


def _check_limits(request: object) -> None:
    for name, (low, high) in LIMITS.items():
        value = getattr(request, name, None)
        if value is not None and not low <= value <= high:
            raise HairlightError(f"The {name.replace('_', ' ')} must be from {low} to {high}, not {value:g}.")


@dataclass(frozen=True, eq=False)
class Surface:
    """A mesh that has a head, in its own coordinates. It is known by its contents, so that answers can be kept."""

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

    @cached_property
    def _digest(self) -> str:
        arrays = (self.vertices, self.triangles, self.uvs)
        return sha256(b"".join(sha256(array.tobytes()).digest() for array in arrays if array is not None)).hexdigest()

    def __repr__(self) -> str:
        return f"Surface({self._digest})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Surface) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)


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
