"""What a benchmark found: as text, as JSON, and as its section of docs/benchmarks.md."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil
from catalog import Benchmark
from figures import Figure

PAGE = Path(__file__).resolve().parent.parent / "docs" / "benchmarks.md"
HEADINGS = ["Measure", "Result", "Baseline", "Target"]
MARK = "<!-- ./run bench {} --write -->\n"  # it starts a section, which reaches to the next


@dataclass(frozen=True)
class Result:
    name: str
    command: str
    hardware: str
    seconds: int
    figures: list[Figure]
    not_run: list[str]  # why not, for each part that was left out
    failed: bool

    @classmethod
    def of(cls, figures: list[dict[str, Any]], **fields: Any) -> "Result":
        return cls(figures=[Figure(**figure) for figure in figures], **fields)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def to_text(self, title: str) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [f"{title} ({self.name}, {self.seconds} s), on {self.hardware}"]
        lines += ["  ".join(["", *map(str.ljust, row, widths)]).rstrip() for row in rows]
        lines += [f"  Not run: {reason}" for reason in self.not_run] + ["  FAILED"] * self.failed
        return "\n".join([*lines, ""])

    def to_markdown(self) -> str:
        parts = [f"Not measured: {reason}" for reason in self.not_run]
        if rows := self._rows():
            lines = [f"| {' | '.join(cell.replace('|', '&#124;') for cell in row)} |" for row in rows]
            lines.insert(1, "|" + "---|" * len(rows[0]))
            parts = ["\n".join(lines), *parts, f"`{self.command}`, on {self.hardware}."]
        return "\n\n".join(parts)

    def _rows(self) -> list[tuple[str, ...]]:
        """With the headings, and without empty columns."""
        columns = zip(HEADINGS, *(figure.cells for figure in self.figures), strict=True)
        return list(zip(*(column for column in columns if any(column[1:])), strict=True))


def write_page(page: Path, benchmarks: dict[str, Benchmark], result: Result) -> None:
    """Keeps the page's opening and the other sections. Figures give way only to newer figures."""
    opening, *parts = re.split(re.escape(MARK).replace(re.escape("{}"), r"(\w+)"), page.read_text("utf-8"))
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    if result.figures or result.name not in sections:
        benchmark = benchmarks[result.name]
        sections[result.name] = f"## {benchmark.title}\n\n{benchmark.method}\n\n{result.to_markdown()}"
    kept = [MARK.format(name) + sections[name].strip() for name in benchmarks if name in sections]
    page.write_text("\n\n".join([opening.strip(), *kept]) + "\n", "utf-8")


def describe_hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    versions = [f"{name} {each.version}" for name in ("torch", "bpy") for each in metadata.distributions(name=name)]
    memory = f"{psutil.virtual_memory().total / 2**30:.0f} GB"
    return ", ".join([f"{cores} cores of {model[1] if model else platform.processor()}", memory, *versions])
