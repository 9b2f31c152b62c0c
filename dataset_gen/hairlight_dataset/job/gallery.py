"""A page to browse the samples by. It lists them as numbers and shows a few at a time, so any count stays quick."""

from collections import Counter
from typing import Any

from ..samples import FOLDERS
from .catalog import NO_COLOR, SHAVEN, SPLITS, Catalog
from .templating import fill


def gallery_html(catalog: Catalog, indices: list[int]) -> str:
    plan, has_shaven = catalog.plan, len(catalog.plan) > catalog.plan.bearded
    levels: dict[str, list[Any]] = {
        "style": [*plan.style_names, *[SHAVEN] * has_shaven],
        "length": [*catalog.lengths, *[0.0] * has_shaven],
        "color": [*catalog.colors, *[NO_COLOR] * has_shaven],
        "yaw": catalog.yaws,
        "identity": list(range(catalog.identities)),
        "split": [split for split in SPLITS if split in catalog.splits],
    }
    places = {name: {level: place for place, level in enumerate(values)} for name, values in levels.items()}
    columns: dict[str, list[int]] = {name: [] for name in levels}
    for factors in map(catalog.factors, indices):
        for name, column in columns.items():
            column.append(places[name][getattr(factors, name)])
    captions = levels | {
        "length": [f"{length:g}\u00d7" if length else "none" for length in levels["length"]],
        "color": [color.name for color in levels["color"]],
        "yaw": [f"{yaw:g}\u00b0" for yaw in catalog.yaws],
    }
    data = {"indices": indices, "columns": columns, "captions": captions, "inSplits": plan.has_splits}
    counts = {name: Counter(column) for name, column in columns.items()}
    return fill("gallery.html", plan=plan, planned=len(plan), layers=FOLDERS, counts=counts, data=data)
