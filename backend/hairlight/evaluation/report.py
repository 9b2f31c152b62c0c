"""Figures with their spread, as tables."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Score:
    value: float
    spread: float | None = None  # the standard error over photos; None for a count, or for one photo

    @classmethod
    def mean(cls, values: Sequence[float]) -> "Score":
        spread = float(np.std(values, ddof=1)) / len(values) ** 0.5 if len(values) > 1 else None
        return cls(float(np.mean(values)), spread)

    def __str__(self) -> str:
        if not self.spread:
            return str(round(self.value, 4))
        # As many places as show two digits of the spread.
        places = int(np.clip(1 - np.floor(np.log10(self.spread)), 0, 4))
        return f"{self.value:.{places}f} ± {self.spread:.{places}f}"


Table = dict[str, dict[str, Score]]  # by row, then by column
Measures = dict[str, float]  # of one photo


def means(photos: Sequence[Measures]) -> dict[str, Score]:
    return {name: Score.mean([measures[name] for measures in photos]) for name in photos[0]}


@dataclass(frozen=True)
class Report:
    tables: dict[str, Table]  # by title
    facts: dict[str, Any] = field(default_factory=dict)  # what was measured, and with which networks

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        """Markdown."""
        facts = "\n".join(f"- {name}: {value}" for name, value in self.facts.items())
        return "\n\n".join([*(_markdown(title, table) for title, table in self.tables.items()), facts])


def _markdown(title: str, table: Table) -> str:
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    cells = [[title, *columns], *([name, *(str(row.get(x, "")) for x in columns)] for name, row in table.items())]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)
