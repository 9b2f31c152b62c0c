"""Gathers the painter's beards. Usage: python tools/painter_data.py PHOTOS LABELLED RENDERS OUTPUT

LABELLED is what tools/segmenter_data/label_portraits.py wrote, and RENDERS the output of `hairlight dataset`.
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

# Each folder of labelled portraits, where its beards go, and the pixels that one must have.
REAL = (("bearded", "beards", 1700), ("stubbled", "beards", 4000), ("held-out/bearded", "held-out", 1500))
RENDERED, LEAST_RENDERED = 260, 4500


def large_masks(folder: Path, least: int) -> Iterator[Path]:
    return (
        path for path in sorted(folder.iterdir()) if (np.asarray(Image.open(path).convert("L")) > 127).sum() >= least
    )


def save_mask(source: Path, size: tuple[int, int], level: int, target: Path) -> None:
    mask = Image.open(source).convert("L").resize(size, Image.Resampling.BILINEAR)
    Image.fromarray(np.asarray(mask) > level).save(target, optimize=True)


def made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


if __name__ == "__main__":
    photos, labelled, renders, output = map(Path, sys.argv[1:])
    for source, target, least in REAL:
        for mask in large_masks(labelled / source / "beard", least):
            collection, name = mask.stem.split("_", 1)
            photo = photos / collection / "images" / f"{name}.webp"
            shutil.copyfile(photo, made(output / target / "images") / f"{mask.stem}.webp")
            save_mask(mask, Image.open(photo).size, 127, made(output / target / "beards") / mask.name)
        (output / target / "labels.toml").write_text('version = 1\nbeard = "beards"\n')
    for mask in list(large_masks(renders / "train" / "masks", LEAST_RENDERED))[:RENDERED]:
        render = Image.open(renders / "train" / "images" / mask.name).convert("RGB")
        render.save(made(output / "synthetic" / "images") / f"{mask.stem}.webp", quality=90)
        save_mask(mask, render.size, 100, made(output / "synthetic" / "masks") / mask.name)
    (output / "synthetic" / "metadata.jsonl").touch()  # it marks the generator's output
