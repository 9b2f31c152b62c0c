"""A Sketch: all that decides the hair painted on a photo. It is stored as versioned JSON.

Places are (x, y) in pixels of the upright photo, with y down; the first pixel's center is (0.5, 0.5).
"""

import base64
import json
import math
import re
import zlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import HairlightError
from .files import parse_stored, read_file, write_file
from .grids import sample
from .look import BLACK
from .polylines import Strokes
from .strands import Floats

FORMAT = "hairlight-sketch"
VERSION = 1
MAX_BYTES = 64_000_000
MAX_SIDE = 65_535
MASK_SIDE = 2048
MASK_FACE = 512  # a face is at most this many cells of the mask wide
FACE_MILLIMETERS = 140.0
KINDS = ("beard", "scalp")
RANGES = {"length": (0.5, 200.0), "density": (0.0, 1.0), "curl": (0.0, 1.0), "gray": (0.0, 1.0), "seed": (0, 2**31 - 1)}
_PLAIN = ("size", "kind", "color", *RANGES)
BROWN = (0.24, 0.17, 0.12)

Color = tuple[float, float, float]  # sRGB in 0..1


@dataclass(frozen=True)
class Anchor:
    """Where the face is, which sets the size of hairs and their natural direction. Edits never move it."""

    x: float  # the middle of the mouth
    y: float
    width: float  # from ear to ear, were the face seen from the front
    roll: float = 0.0  # radians, clockwise in the picture

    def __post_init__(self) -> None:
        if not (all(abs(value) < 1e6 for value in (self.x, self.y, self.width, self.roll)) and self.width >= 8):
            raise HairlightError("The face must be at least 8 pixels wide, and near the photo.")
        for name, value in asdict(self).items():
            object.__setattr__(self, name, float(value))

    @classmethod
    def guess(cls, size: tuple[int, int]) -> "Anchor":
        """Where a portrait would have its face."""
        return cls(size[0] / 2, size[1] * 0.58, max(0.42 * min(size), 8.0))

    @property
    def millimeter(self) -> float:
        """In pixels."""
        return self.width / FACE_MILLIMETERS

    @property
    def down(self) -> Floats:
        """The unit vector from the brow to the chin."""
        return np.array([-math.sin(self.roll), math.cos(self.roll)], np.float32)

    def upright(self, points: Any) -> tuple[Floats, Floats]:
        """How far (..., 2) points lie to the right of the mouth and below it, in the face's widths and directions."""
        cosine, sine = math.cos(self.roll), math.sin(self.roll)
        right, down = (points[..., 0] - self.x) / self.width, (points[..., 1] - self.y) / self.width
        return cosine * right + sine * down, cosine * down - sine * right


@dataclass(frozen=True, eq=False)
class Sketch:
    """Change it with `dataclasses.replace`, `with_mask` and `recolored`."""

    size: tuple[int, int]  # the photo's width and height
    anchor: Anchor
    cells: bytes = field(default=b"", repr=False)  # the rows of `mask`, or nothing
    strokes: Strokes = field(default_factory=Strokes.empty)
    color: Color = BROWN  # where no stroke is near
    length: float = 14.0  # millimeters
    density: float = 0.8
    curl: float = 0.2
    gray: float = 0.0  # the share of white hairs
    seed: int = 0
    kind: str = "beard"

    def __post_init__(self) -> None:
        if len(self.size) != 2 or not all(1 <= side <= MAX_SIDE for side in self.size):
            raise HairlightError(f"The photo's sides must be from 1 to {MAX_SIDE:,} pixels.")
        if self.anchor.width > 4 * max(*self.size, 2):
            raise HairlightError("The face must be at most four times as wide as the photo.")
        if len(self.cells) not in (0, math.prod(self.mask_shape)):
            raise HairlightError("The mask does not fit the photo's size.")
        if len(self.color) != 3 or not all(0 <= value <= 1 for value in self.color):
            raise HairlightError("The color must be three numbers from 0 to 1.")
        if self.kind not in KINDS:
            raise HairlightError(f"The kind of hair must be {' or '.join(KINDS)}.")
        for name, (least, most) in RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise HairlightError(f"The {name} must be from {least:.10g} to {most:.10g}.")
            object.__setattr__(self, name, type(least)(getattr(self, name)))
        # Python's own numbers, whatever was given, so that a saved sketch paints the same picture.
        object.__setattr__(self, "size", tuple(map(int, self.size)))
        object.__setattr__(self, "color", tuple(map(float, self.color)))

    @property
    def step(self) -> int:
        """The side of a cell of the mask, in pixels. The first cell starts at the photo's corner."""
        return math.ceil(max(max(self.size) / MASK_SIDE, self.anchor.width / MASK_FACE))

    @property
    def mask_shape(self) -> tuple[int, int]:
        return -(-self.size[1] // self.step), -(-self.size[0] // self.step)

    @property
    def mask_bounds(self) -> tuple[int, int, int, int]:
        """Its left, top, right and bottom, in pixels. The last cells may reach past the photo."""
        return 0, 0, self.mask_shape[1] * self.step, self.mask_shape[0] * self.step

    @property
    def mask(self) -> NDArray[np.uint8]:
        """Where hair is seen, and how thickly: 255 is the full `density`. Read-only."""
        cells = self.cells or bytes(math.prod(self.mask_shape))
        return np.frombuffer(cells, np.uint8).reshape(self.mask_shape)

    def require_size(self, size: tuple[int, ...]) -> None:
        if tuple(size) != self.size:
            raise HairlightError(
                f"The sketch is for a photo of {_named(self.size)} pixels, but this one is {_named(size)}."
            )

    def mask_at(self, points: Floats) -> Floats:
        """In 0..1, at (..., 2) points."""
        return sample(self.mask, np.asarray(points) / self.step) / np.float32(255)

    def with_mask(self, mask: NDArray[Any]) -> "Sketch":
        """`mask` has the shape `mask_shape` or the photo's, and holds bytes, or else values in 0..1."""
        if mask.dtype != np.uint8:
            mask = (np.nan_to_num(mask.astype(np.float32)).clip(0, 1) * 255).round().astype(np.uint8)
        if mask.shape != self.mask_shape:
            if mask.shape != self.size[::-1]:
                raise HairlightError(
                    f"The mask is {_named(mask.shape[::-1])} pixels, but the photo is {_named(self.size)}."
                )
            (rows, columns), step = self.mask_shape, self.step
            mask = np.pad(mask, [(0, -side % step) for side in mask.shape], "edge")
            mask = mask.reshape(rows, step, columns, step).mean((1, 3), np.float32).round().astype(np.uint8)
        return replace(self, cells=mask.tobytes())

    def recolored(self, color: Color) -> "Sketch":
        """In another base color, with the strokes as much lighter, darker or redder than it as they were."""
        changed, colors = replace(self, color=color), self.strokes.colors.copy()
        colors[:, :3] = ((colors[:, :3] + BLACK) * np.add(color, BLACK) / np.add(self.color, BLACK) - BLACK).clip(0, 1)
        return replace(changed, strokes=replace(self.strokes, colors=colors))

    def to_json(self) -> str:
        values = {name: getattr(self, name) for name in _PLAIN}
        strokes = {name: _packed(array.tobytes()) for name, array in asdict(self.strokes).items()}
        parts = {"anchor": asdict(self.anchor), "mask": _packed(self.cells), "strokes": strokes}
        return json.dumps({"format": FORMAT, "version": VERSION, **values, **parts})

    def save(self, path: Path | str) -> None:
        write_file(Path(path), f"{self.to_json()}\n".encode())

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "the stored sketch") -> "Sketch":
        values = parse_stored(text, source, FORMAT, VERSION)
        try:
            return cls._from_dict(values)
        except HairlightError as error:
            raise HairlightError(f"Cannot read {source}: t{str(error)[1:]}") from error
        except (ValueError, TypeError, LookupError, OverflowError, zlib.error) as error:
            raise HairlightError(f"Cannot read {source}: a part of it is missing or damaged.") from error

    @classmethod
    def _from_dict(cls, values: dict[str, Any]) -> "Sketch":
        points, counts, colors = (_unpacked(values["strokes"][name]) for name in ("points", "counts", "colors"))
        strokes = Strokes(
            np.frombuffer(points, np.float32).reshape(-1, 2),
            np.frombuffer(counts, np.int32),
            np.frombuffer(colors, np.float32).reshape(-1, 4),
        )
        plain = {name: values[name] for name in _PLAIN}
        return cls(anchor=Anchor(**values["anchor"]), cells=_unpacked(values["mask"]), strokes=strokes, **plain)


def load_sketch(path: Path | str) -> Sketch:
    return Sketch.from_json(read_file(Path(path), MAX_BYTES), str(path))


def parse_color(text: str) -> Color:
    match = re.fullmatch(r"#?([0-9a-f]{6}|[0-9a-f]{3})", text.strip().lower())
    if not match:
        raise HairlightError(f"{text!r} is not a color such as '#3d2b1f'.")
    red, green, blue = bytes.fromhex("".join(digit * (6 // len(match[1])) for digit in match[1]))
    return red / 255, green / 255, blue / 255


def _named(size: tuple[int, ...]) -> str:
    return " x ".join(map(str, size))


def _packed(data: bytes) -> str:
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    return base64.b64encode(packer.compress(data) + packer.flush()).decode()


def _unpacked(text: str) -> bytes:
    unpacker = zlib.decompressobj()
    data = unpacker.decompress(base64.b64decode(text, validate=True), MAX_BYTES)
    if not unpacker.eof:
        raise ValueError
    return data
