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
from .report import Measures, Report, Score, means

SEEN = 0.002  # the share of a photo from which a class counts as there
TINTS = ("lime", "magenta")


def evaluate(job: Job) -> Report:
    examples = job.some(job.examples(trusts_masks=True, choose=_with_masks))
    overlaps, sightings = defaultdict[str, list[Measures]](list), defaultdict[str, list[bool]](list)
    worst: list[tuple[float, dict[str, Pixels]]] = []
    for example in counted(examples, "Segmenting"):
        pixels, style = np.array(example.pixels()), style_of(example.source)
        photo, true = Photo(pixels[..., :3].copy(), None, example.source.name), pixels.transpose(2, 0, 1)[3:]
        found, fast = (np.stack(job.engine.segmenter.mattes(photo, thorough)) for thorough in (True, False))
        least = 1.0
        for index in np.flatnonzero(example.labelled):
            name = CLASSES[index]
            if _is_seen(true[index]):
                measures = {"IoU": iou(found[index], true[index]), "IoU, fast": iou(fast[index], true[index])}
                least = min(least, measures["IoU"])
                for row in (name, f"hair, {STYLES[style]}") if name == "hair" and style is not None else (name,):
                    overlaps[row].append(measures)
                sightings[f"{name} found"].append(_is_seen(found[index]))
            elif not (true[index] > 127).any():
                sightings[f"{name} invented"].append(_is_seen(found[index]))
        shown = {photo.name: _tinted(photo.rgb, true), f"Found: {least:.2f}": _tinted(photo.rgb, found)}
        worst = sorted([*worst, (least, shown)], key=lambda pair: pair[0])[:SHEET_ROWS]
    job.write_sheet("segmenter-worst", [shown for _, shown in worst])
    tables = {
        "Overlap": {name: {"Photos": Score(len(x))} | means(x) for name, x in sorted(overlaps.items())},
        "Presence": {name: {"In": Score(sum(x)), "Of": Score(len(x))} for name, x in sorted(sightings.items())},
    }
    return Report(tables, {"photos": len(examples)})


def _is_seen(matte: Pixels) -> bool:
    return bool((matte > 127).mean() >= SEEN)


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
