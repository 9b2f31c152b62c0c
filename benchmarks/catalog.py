"""Finds the benchmarks in a folder, without importing them."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

# These hold the headline targets. The others follow by name.
FIRST = ("renderer", "renderer_gpu", "viewport", "reference", "cold_start", "scaling", "features")


@dataclass(frozen=True)
class Benchmark:
    script: Path
    suite: str
    title: str
    method: str

    @property
    def name(self) -> str:
        return self.script.stem


def find_benchmarks(folder: Path) -> dict[str, Benchmark]:
    """By name, in the order in which they run and are listed."""
    found = []
    for script in folder.glob("*.py"):
        source = script.read_text("utf-8")
        if suite := re.search(r'^SUITE = "(speed|slow)"', source, re.MULTILINE):
            title, _, method = (ast.get_docstring(ast.parse(source)) or "").partition("\n")
            found.append(Benchmark(script, suite[1], title.rstrip("."), method.strip()))
    found.sort(key=lambda each: (each.suite == "slow", (*FIRST, each.name).index(each.name), each.name))
    return {each.name: each for each in found}
