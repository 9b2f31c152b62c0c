"""The sizes that follow from a sketch's settings: of the lattices that it is painted on, and of its locks and hairs."""

import math
from dataclasses import dataclass

from ..core.sketch import Sketch

NETWORK_FACE = 170  # pixels across a face at most, as the networks see it
SHARPEST_FACE = 1800  # a wider face is drawn at a half or a quarter of its size
SOFT = 2.0  # pixels of blur
HAIR_MILLIMETERS = 0.15
DRAWN_DEPTH = 2.0  # hairs over a point at most; an undercoat stands for those beneath
FULL_DEPTH = 5.0


@dataclass(frozen=True)
class Habit:
    """Lengths are in millimeters."""

    millimeter: float  # in the photo's pixels
    zoom: int  # the photo's pixels across a drawn pixel
    shrink: int  # drawn pixels across a pixel of the networks
    dots: int  # across a drawn pixel
    thickness: int  # of a hair, in dots
    cell: int  # the photo's pixels across a cell of the maps
    is_scalp: bool
    seed: int
    curl: float
    gray: float
    length: float  # as much of a hair as is drawn: of a longer one, no more than this is seen at a stretch
    bulk: float  # from 0 for hair that lies on the skin to 1 for a mass with a form of its own
    depth: float  # hairs over a point where the mask is full
    fringe: float  # how far from the mask hair and its shadow may lie

    @classmethod
    def of(cls, sketch: Sketch, softness: float) -> "Habit":
        """`softness` is the photo's blur: a soft photo needs no hair drawn at its full size."""
        millimeter, is_scalp = sketch.anchor.millimeter, sketch.kind == "scalp"
        width = sketch.anchor.width
        zoom = 2 ** max(math.ceil(math.log2(width / SHARPEST_FACE)), (softness > SOFT and width > SHARPEST_FACE / 2))
        drawn = millimeter / zoom
        dots = min(max(round(5.5 / drawn), 2), 4)
        return cls(
            millimeter=millimeter,
            zoom=zoom,
            shrink=2 ** max(math.ceil(math.log2(width / zoom / NETWORK_FACE)), 0),
            dots=dots,
            thickness=min(max(round(HAIR_MILLIMETERS * drawn * dots), 1), 4),
            cell=sketch.step * max(round(1.3 * millimeter / sketch.step), 1),
            is_scalp=is_scalp,
            seed=sketch.seed,
            curl=sketch.curl,
            gray=sketch.gray,
            length=min(sketch.length, (70 if is_scalp else 42) * (1 - 0.75 * sketch.curl**1.5)),
            bulk=sketch.length**2 / (sketch.length**2 + 150),
            depth=min((0.6 if is_scalp else 0.24) * sketch.length, FULL_DEPTH) * sketch.density**1.5,
            fringe=min(10.0, 0.043 * max(sketch.size) / millimeter),
        )

    @property
    def hair_width(self) -> float:
        """As it is drawn."""
        return self.thickness * self.zoom / self.dots / self.millimeter

    @property
    def opacity(self) -> float:
        """Short hairs stand alone, and one drawn too wide must be fainter."""
        return max(min(0.105 / self.hair_width, 1), min(0.35 + self.length / 14, 1))

    @property
    def lock_spacing(self) -> float:
        return min(1.0 + 0.15 * self.length, 8.0)

    @property
    def tuft(self) -> float:
        """The size of a group of locks that lean and shine alike."""
        return 5 + 1.3 * self.lock_spacing

    @property
    def segments(self) -> int:
        """Corners show on curls sooner, and sooner still in a large face."""
        longest = 2.8 - 2.0 * self.curl
        return 2 * max(
            round(
                self.length / 2 / (min(longest, self.wavelength / 14) if self.millimeter / self.zoom > 4 else longest)
            ),
            1,
        )

    @property
    def wavelength(self) -> float:
        return (110 if self.is_scalp else 42) * (0.055 if self.is_scalp else 0.12) ** self.curl**1.3

    @property
    def stray(self) -> float:
        """How far a hair may leave the line of its lock."""
        return 1.3 * self.lock_spacing + min(0.5 * self.length, 4.0) + 0.1 * self.wavelength * self.curl * self.bulk

    @property
    def ragged(self) -> float:
        """How far short of the mask's edge a lock may end."""
        return (0.3 if self.is_scalp else 0.2) * self.length * self.bulk

    @property
    def reach(self) -> float:
        """How far a hair may lie from the middle of its lock."""
        return 0.62 * self.length + 1.42 * self.stray + 1

    @property
    def influence(self) -> float:
        """How far from a cell of the maps a hair may lie that depends on it."""
        return self.reach + 0.62 * self.length + self.ragged
