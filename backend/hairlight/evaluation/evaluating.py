"""Evaluation from Python. See docs/models.md."""

import json
import pkgutil
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..core.errors import HairlightError
from ..core.files import write_file
from ..engine import Engine
from . import MODELS
from .job import Job
from .report import Report


def evaluate(
    model: str,
    data: Sequence[Path | str],
    output: Path | str | None = None,
    *,
    photos: int | None = None,
    device: str = "auto",
    say: Callable[[str], None] = print,
    **options: Any,
) -> Report:
    """Scores the weights in use on at most `photos` photos. `output` gets `model`.json, sheets and a cache.

    `options` are those of `rendering.evaluate`. For the renderer it replaces the scene that bpy has open.
    """
    if model not in MODELS:
        raise HairlightError(f"There is no model named {model}; there are {', '.join(MODELS)}.")
    if model in ("renderer", "painter") and not find_spec("skimage"):
        raise HairlightError(f"Evaluating the {model} needs scikit-image, so install hairlight[evaluate].")
    folders = [_held_out(Path(folder)) for folder in data]
    if output and (inside := [x for x in folders if Path(output).resolve().is_relative_to(x.resolve())]):
        raise HairlightError(f"The sheets would become data, so choose a folder outside {inside[0]}.")
    with TemporaryDirectory() as scratch:
        job = Job(folders, Path(output or scratch), Engine(device), photos, say)
        report: Report = pkgutil.resolve_name(f"{__package__}.{MODELS[model]}:evaluate")(job, **options)
        write_file(job.output / f"{model}.json", json.dumps(report.to_dict(), indent=1).encode())
    return report


def _held_out(folder: Path) -> Path:
    """Of a generated dataset with splits, one that training does not read."""
    splits = [folder / name for name in ("validation", "test") if (folder / name / "metadata.jsonl").exists()]
    return splits[0] if splits else folder
