"""What a barber would be asked for. The styles themselves are in styles.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class BeardStyle:
    """Sizes are in millimetres; what is not a size runs from 0 to 1, unless it says otherwise."""

    title: str
    description: str
    lengths: tuple[tuple[str, float], ...]  # the regions where hair grows, and how long it is in each
    stubble: float = 0.0  # the length of what has grown back on the rest of the face
    density: float = 1.0  # times that of a thick beard
    patchiness: float = 0.15
    crispness: float = 0.0  # of the borders: from as they grow to razored
    curl: float = 0.3  # from straight through wavy and curly to coily
    clumping: float = 0.4
    strays: float = 0.3
    volume: float = 0.5  # from brushed flat to bushy
    flare: float = 0.0  # how much the sides are brushed outward
    gather: float = 0.25  # how far the hair below the chin is drawn to a point
    fork: float = 0.0  # from the middle to each of two such points
    hem: float = 0.0  # the cut of the lower edge: 0 for none, 1 pointed, 2 round, 6 square
    overhang: float = -4.0  # how far the moustache may hang below the line between the lips
    wax: tuple[tuple[float, ...], ...] = ()  # the way of the moustache's tip: out, back and up from the mouth's corner


def _style(table: dict[str, Any]) -> BeardStyle:
    frozen = {"lengths": tuple(table["lengths"].items()), "wax": tuple(map(tuple, table.get("wax", ())))}
    return BeardStyle(**table | frozen)


BEARDS = {
    name: _style(table)
    for name, table in tomllib.loads(Path(__file__).with_name("styles.toml").read_text(encoding="utf-8")).items()
}
