"""A Look: the color, light and structure of a photo's hair. It is stored as versioned JSON."""

import base64
import binascii
import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from .errors import HairlightError
from .files import parse_stored, read_file, write_file
from .strands import Floats

FORMAT = "hairlight-look"
VERSION = 1
MAX_BYTES = 16_000_000
TONES = 9
# Added before a logarithm, so that the noise in black does not count as contrast.
BLACK = 0.06
LUMA = (0.299, 0.587, 0.114)
# The networks know hair of this size: the standard deviation of its pixels' positions, in pixels.
SWATCH_SPREAD = 100.0
SWATCH_SIDE = 768
RIM = 3  # pixels at the edge of the hair, which are mixed with what lies behind it
BUILT_IN = Path(__file__).with_name("looks")
DEFAULT = "chestnut"

_SHAPES = {
    "structure": (16,),
    "lighting": (16,),
    "color": (16,),
    "tint": (3,),
    "contrast": (2,),
    "layout": (5, 5),
    "tones": (TONES, 3),
    "light": (5,),
}


@dataclass(frozen=True, eq=False)
class Codes:
    """All that the renderer needs of a look."""

    structure: Floats
    lighting: Floats
    color: Floats
    tint: Floats  # the mean log color
    contrast: Floats  # of the clump-sized and the head-sized shading
    layout: Floats  # the broad shading, on a grid over the hair
    tones: Floats  # the mean log color of equal shares of the hair, from the darkest to the lightest
    light: Floats  # the direction toward the key light in the camera's axes, its softness, and the share of fill
    squeeze: float = 1.0  # of the lighting's tones, to fit a color from another look; never stored

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name).astype(float).round(5).tolist() for name in _SHAPES}

    @classmethod
    def from_dict(cls, values: Any) -> "Codes":
        """Raises ValueError for values that no photo gives."""
        arrays: dict[str, Any] = {}
        for name, shape in _SHAPES.items():
            try:
                array = np.array(values[name], float)
            except (KeyError, TypeError, ValueError, OverflowError, IndexError):
                array = np.empty(0)
            if array.shape != shape or not (np.abs(array) < 1000).all():
                raise ValueError(f"its {name} is missing or damaged")
            arrays[name] = array.astype(np.float32)
        return cls(**arrays)


@dataclass(frozen=True, eq=False)
class Look:
    name: str
    codes: Codes
    weights: str  # the id of the weights that made the codes
    swatch: bytes  # the reference's hair alone, as WebP with alpha: other weights encode the look again from it

    def to_json(self) -> str:
        head = {"format": FORMAT, "version": VERSION, "name": self.name, "weights": self.weights}
        return json.dumps({**head, **self.codes.to_dict(), "swatch": base64.b64encode(self.swatch).decode()})

    def save(self, path: Path | str) -> None:
        write_file(Path(path), f"{self.to_json()}\n".encode())

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "the stored look") -> "Look":
        values = parse_stored(text, source, FORMAT, VERSION)
        try:
            name, weights, swatch = (values.get(key) for key in ("name", "weights", "swatch"))
            if not (isinstance(name, str) and isinstance(weights, str) and isinstance(swatch, str)):
                raise ValueError("its name, weights or swatch is missing")
            return cls(name, Codes.from_dict(values), weights, base64.b64decode(swatch, validate=True))
        except ValueError as error:
            cause = "its swatch is damaged" if isinstance(error, binascii.Error) else error
            raise HairlightError(f"Cannot read {source}: {cause}.") from error


def built_in_looks() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.json"))


@lru_cache(64)
def stored_or_default(stored: str) -> Look:
    """The look that a .blend stores as JSON, or the default where it stores none."""
    return Look.from_json(stored) if stored else load_look(DEFAULT)


def load_look(name_or_path: Path | str) -> Look:
    """A built-in look by its name, or a look file."""
    names = built_in_looks()
    path = BUILT_IN / f"{name_or_path}.json" if name_or_path in names else Path(name_or_path)
    if not path.suffix and not path.exists():
        raise HairlightError(f"{path} is neither a file nor one of the built-in looks ({', '.join(names)}).")
    return Look.from_json(read_file(path, MAX_BYTES), str(path))
