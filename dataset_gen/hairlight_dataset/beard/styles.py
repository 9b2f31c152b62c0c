"""What a barber would be asked for. The styles themselves are in styles.toml."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hairlight.core.errors import HairlightError

SHARES = ("patchiness", "crispness", "curl", "clumping", "strays", "volume", "flare", "gather")
LIMITS = {"length": (0.01, 10), "density": (0, 20)} | dict.fromkeys(SHARES, (0, 1))


@dataclass(frozen=True)
class BeardStyle:
    """Sizes are in millimetres; what is not a size runs from 0 to 1, unless it says otherwise."""

    title: str
    description: str
    lengths: tuple[tuple[str, float], ...]  # the regions where hair grows, and how long it is in each
    stubble: float = 0.0  # the length of what has grown back on the rest of the face
    length: float = 1.0  # times all of those
    density: float = 1.0  # times that of a thick beard
    patchiness: float = 0.15
    crispness: float = 0.0  # of the borders: from as they grow to razored
    curl: float = 0.34  # from straight through wavy and curly to coily
    clumping: float = 0.45
    strays: float = 0.3
    volume: float = 0.5  # from brushed flat to bushy
    flare: float = 0.0  # how much the sides are brushed outward
    gather: float = 0.25  # how far the hair below the chin is drawn to a point
    fork: float = 0.0  # from the middle to each of two such points
    hem: float = 0.0  # the cut of the lower edge: 0 for none, 1 pointed, 2 round, 6 square
    overhang: float = -4.0  # how far the moustache may hang below the line between the lips
    wax: tuple[tuple[float, ...], ...] = ()  # the way of the moustache's tip: out, back and up from the mouth's corner

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if not low <= getattr(self, name) <= high:
                raise HairlightError(f"A beard's {name} must be from {low} to {high}, not {getattr(self, name):g}.")

    def varied(self, length: float = 1.0, density: float = 1.0, curl: float = 1.0) -> "BeardStyle":
        """With that many times the length, the hairs and the curl."""
        return replace(self, length=self.length * length, density=self.density * density, curl=min(self.curl * curl, 1))


def _style(table: dict[str, Any]) -> BeardStyle:
    lengths, wax = tuple(table.pop("lengths").items()), tuple(map(tuple, table.pop("wax", ())))
    return BeardStyle(lengths=lengths, wax=wax, **table)


BEARDS = {
    name: _style(table)
    for name, table in tomllib.loads(Path(__file__).with_name("styles.toml").read_text(encoding="utf-8")).items()
}
