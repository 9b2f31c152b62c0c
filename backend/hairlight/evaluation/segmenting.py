"""How well the segmenter's mattes overlap the masks that come with the photos."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from PIL import Image

from ..core.errors import HairlightError
from ..core.frame import Pixels
from ..photos import Photo
from ..recognizer.classifier import STYLES
from ..recognizer.labels import style_of
from ..training.folders import CLASSES, Entry
from .job import SHEET_ROWS, Job, counted
from .report import Report, Score

LOOKS = {"IoU": True, "IoU, fast": False}  # and whether each is thorough
TINTS = ("lime", "magenta")


def evaluate(job: Job) -> Report:
    examples = job.some(job.examples(trusts_masks=True, choose=_with_masks))
    overlaps = defaultdict[str, dict[str, list[float]]](lambda: defaultdict(list))
    worst: list[tuple[float, dict[str, Pixels]]] = []
    for example in counted(examples, "Segmenting"):
        pixels, style = np.array(example.pixels()), style_of(example.source)
        photo, true = Photo(pixels[..., :3].copy(), None, example.source.name), pixels.transpose(2, 0, 1)[3:]
        present = [index for index, mask in enumerate(true) if (mask > 127).any()]
        for column, thorough in LOOKS.items() if present else ():
            found = np.stack(job.engine.segmenter.mattes(photo, thorough))
            for index in present:
                row = CLASSES[index].capitalize()
                for name in (row, f"{row}, {STYLES[style]}") if index == 0 and style is not None else (row,):
                    overlaps[name][column].append(iou(found[index], true[index]))
            if thorough:
                least = min(iou(found[index], true[index]) for index in present)
                shown = {photo.name: _tinted(photo.rgb, true), f"Found: {least:.2f}": _tinted(photo.rgb, found)}
                worst = sorted([*worst, (least, shown)], key=lambda pair: pair[0])[:SHEET_ROWS]
    if not overlaps:
        raise HairlightError(f"The masks of all {len(examples)} photos are empty.")
    job.write_sheet("segmenter-worst", [shown for _, shown in worst])
    table = {
        name: {"Photos": Score(len(row["IoU"]))} | {column: Score.mean(values) for column, values in row.items()}
        for name, row in sorted(overlaps.items())
    }
    return Report({"Overlap": table}, {"photos": len(examples)})


def _with_masks(entries: list[Entry], say: Callable[[str], None]) -> list[Entry]:
    if not (masked := [entry for entry in entries if entry.masks]):
        raise HairlightError("No photo has a mask to score against: put the photos in images/ and the masks in masks/.")
    if missing := len(entries) - len(masked):
        say(f"Leaving out {missing} of {len(entries)} photos that have no mask.")
    return masked


def iou(found: Pixels, true: Pixels) -> float:
    return float(((found > 127) & (true > 127)).sum() / max(((found > 127) | (true > 127)).sum(), 1))


def _tinted(rgb: Pixels, masks: Pixels) -> Pixels:
    image = Image.fromarray(rgb)
    for mask, tint in zip(masks, TINTS, strict=True):
        image.paste(tint, mask=Image.fromarray(mask // 2))
    image.thumbnail((384, 384))
    return np.asarray(image)
