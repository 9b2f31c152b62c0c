"""The samples in COCO's format: regions as run lengths, their boxes, and the face's landmarks as keypoints."""

import json
from collections.abc import Iterable
from io import BytesIO
from typing import Any, TextIO

import numpy as np
from PIL import Image
from pycocotools import mask as run_lengths

from hairlight.core import __version__

from ..engines.classes import CLASSES
from ..samples import Rendered
from .catalog import sample_name

BEARD, HAIR, FACE = CLASSES["beard"], CLASSES["hair"], CLASSES["skin"]  # the categories keep the class map's numbers
REGIONS = {BEARD: [BEARD], HAIR: [HAIR], FACE: [*range(FACE, CLASSES["neck"]), BEARD]}
# The 68 landmarks by their parts: how many, and whether they form a ring.
OUTLINES = (
    ("jaw", 17, False),
    ("right_brow", 5, False),
    ("left_brow", 5, False),
    ("nose_bridge", 4, False),
    ("nostrils", 5, False),
    ("right_eye", 6, True),
    ("left_eye", 6, True),
    ("outer_lips", 12, True),
    ("inner_lips", 8, True),
)


def annotations(index: int, rendered: Rendered) -> list[dict[str, Any]]:
    classes, found = np.asarray(Image.open(BytesIO(rendered.files["classes"]))), []
    for number, (category, members) in enumerate(REGIONS.items(), 1):
        if not (region := np.isin(np.arange(256), members)[classes]).any():
            continue
        encoded = run_lengths.encode(np.asfortranarray(region, np.uint8))
        found.append(
            {
                "id": index * len(REGIONS) + number,  # COCOeval takes the id 0 for no match
                "image_id": index,
                "category_id": category,
                "segmentation": {"size": encoded["size"], "counts": encoded["counts"].decode()},
                "area": int(region.sum()),
                "bbox": run_lengths.toBbox(encoded).tolist(),
                "iscrowd": 0,
                **(_keypoints(rendered.facts, len(classes)) if category == FACE else {}),
            }
        )
    return found


def write(file: TextIO, indices: list[int], size: int, annotations: Iterable[dict[str, Any]]) -> None:
    """An item at a time, so that memory does not grow with the dataset."""
    info = {"description": "Procedural beards rendered by Hairlight; see README.md", "version": __version__}
    images = ({"id": i, "file_name": f"images/{sample_name(i)}.png", "width": size, "height": size} for i in indices)
    file.write(f'{{"info": {json.dumps(info)}, "licenses": []')
    for name, items in (("categories", _categories()), ("images", images), ("annotations", annotations)):
        file.write(f',\n"{name}": [')
        file.writelines(f"{',' * bool(number)}\n{json.dumps(item)}" for number, item in enumerate(items))
        file.write("]")
    file.write("}\n")


def _keypoints(facts: dict[str, Any], size: int) -> dict[str, Any]:
    """Their third number is 2 where seen, 1 where hidden, and 0 outside the picture."""
    triples = [
        (x, y, 1 + bool(is_seen)) if 0 <= x < size and 0 <= y < size else (0, 0, 0)
        for (x, y), is_seen in zip(facts["landmarks"], facts["landmarks_visible"], strict=True)
    ]
    return {"keypoints": [n for triple in triples for n in triple], "num_keypoints": sum(t[2] > 0 for t in triples)}


def _categories() -> list[dict[str, Any]]:
    names: list[str] = []
    skeleton = []
    for part, count, is_ring in OUTLINES:
        first = len(names) + 1
        names += [f"{part}_{number + 1}" for number in range(count)]
        skeleton += [[first + step, first + (step + 1) % count] for step in range(count - (not is_ring))]
    return [
        {"id": FACE, "name": "face", "supercategory": "head", "keypoints": names, "skeleton": skeleton},
        {"id": HAIR, "name": "hair", "supercategory": "head"},
        {"id": BEARD, "name": "beard", "supercategory": "head"},
    ]
