"""The files that list a folder's samples. They are made anew from the records, so they are never out of step."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from hairlight.core.files import replacing

from . import coco
from .catalog import SPLITS
from .folder import Folder
from .gallery import gallery_html
from .records import file_columns

METADATA, COCO, GALLERY = "metadata.jsonl", "coco.json", "gallery.html"


def export(folder: Folder) -> None:
    with folder.alone():
        folder.scan()  # for the other shards' samples
        if not folder.finished:
            return
        indices, by_split = sorted(folder.finished), defaultdict(list)
        for index in indices:
            by_split[folder.catalog.factors(index).split].append(index)
        _write_metadata(folder, folder.path, indices)
        for split in filter(by_split.get, SPLITS):
            if (root := folder.root(split)) != folder.path:
                _write_metadata(folder, root, by_split[split])
            with _writing(root / COCO) as file:
                annotations = (each for index in by_split[split] for each in folder.record(index)["annotations"])
                coco.write(file, by_split[split], folder.catalog.plan.size, annotations)
        with _writing(folder.path / GALLERY) as file:
            file.write(gallery_html(folder.catalog, indices))


def _write_metadata(folder: Folder, root: Path, indices: list[int]) -> None:
    with _writing(root / METADATA) as file:
        for index in indices:
            row = folder.record(index)["row"]
            prefix = "" if folder.root(row["split"]) == root else f"{row['split']}/"
            print(json.dumps(file_columns(index, prefix) | row), file=file)


@contextmanager
def _writing(path: Path) -> Iterator[TextIO]:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        yield file
