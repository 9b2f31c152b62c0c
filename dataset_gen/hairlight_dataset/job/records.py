"""What is said of one sample: its row of the metadata, and its COCO annotations."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..samples import FOLDERS, Rendered
from . import coco
from .catalog import Catalog, sample_name

# `imagefolder` opens each of these as a picture, in a column without the suffix.
FILE_COLUMNS = {kind: f"{kind}_file_name" for kind in FOLDERS} | {"images": "file_name", "masks": "mask_file_name"}


def make_record(catalog: Catalog, index: int, rendered: Rendered) -> dict[str, Any]:
    return {"row": describe(catalog, index) | rendered.facts, "annotations": coco.annotations(index, rendered)}


def describe(catalog: Catalog, index: int) -> dict[str, Any]:
    """Every parameter of a sample."""
    plan, factors, sample = catalog.plan, catalog.factors(index), catalog.sample(index)
    person, staging = asdict(sample.sitting.identity), asdict(sample.sitting.staging)
    person["shape"]["features"] = [{"name": name, "weight": weight} for name, weight in person["shape"]["features"]]
    staging["hdri"] = staging["hdri"] and Path(staging["hdri"])
    row = {
        "index": index,
        **vars(factors),
        "color": factors.color.name,
        "clean_shaven": sample.beard is None,
        "beard_seed": sample.beard.seed if sample.beard else 0,
        "pigment": asdict(sample.color),
        "person": person,
        "staging": staging,
        **{name: getattr(plan, name) for name in ("head", "engine", "size", "quality", "seed")},
    }
    return _plain(row)


def file_columns(index: int, prefix: str = "") -> dict[str, str]:
    return {column: f"{prefix}{kind}/{sample_name(index)}.png" for kind, column in FILE_COLUMNS.items()}


def _plain(value: Any) -> Any:
    """No path of this machine, and no null: `imagefolder` takes a column's type from its first rows."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Path):
        return value.name.encode(errors="replace").decode()
    return "" if value is None else value
