"""How well hair and beards are found, by the kind of photo. docs/training.md says how the held-out folders are made."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image

from hairlight.evaluation.segmenting import iou
from hairlight.photos import Photo, open_photo
from hairlight.segmenter.mattes import Mattes
from hairlight.segmenter.pipeline import Segmenter
from hairlight.training.examples import read_mask
from hairlight.training.folders import CLASSES, read_folder

CPU = torch.device("cpu")
LIGHT = 35  # the median L* that parts light hair from dark
SEEN = 0.002  # the share of a photo from which a class counts as found
Result = tuple[Photo, Mattes, Mattes]  # found and true


def results(segmenter: Segmenter, folder: Path, thorough: bool) -> Iterator[Result]:
    for entry in read_folder(folder):
        photo = open_photo(entry.photo)
        true = Mattes(*(read_mask(entry.masks.get(name), photo) for name in CLASSES))
        yield photo, segmenter.mattes(photo, thorough), true


def is_seen(matte: np.ndarray) -> bool:
    return bool((matte > 127).mean() >= SEEN)


def print_figaro(figaro: Iterator[Result]) -> None:
    groups = defaultdict(list)
    for photo, found, true in figaro:
        lab = cv2.cvtColor(photo.rgb[true.hair > 127][None, ::50] / np.float32(255), cv2.COLOR_RGB2Lab)
        shade = "light" if np.median(lab[..., 0]) > LIGHT else "dark"
        for group in ("all", shade, photo.name.split("_")[0]):
            groups[group].append(iou(found.hair, true.hair))
    print("Hair IoU:", ", ".join(f"{name} {np.mean(x):.3f} ({len(x)})" for name, x in sorted(groups.items())))


def print_portraits(kinds: dict[str, list[Result]]) -> None:
    everyone = [result for kind in kinds.values() for result in kind]
    overlaps = [iou(found.hair, true.hair) for _, found, true in everyone if (true.hair > 127).mean() > 0.02]
    print(f"Portraits' hair IoU against model-labelled masks: {np.mean(overlaps):.3f} ({len(overlaps)})")
    hairless = [is_seen(found.hair) for _, found, true in everyone if not true.hair.any()]
    print(f"Hair invented on {sum(hairless)} of {len(hairless)} bald or covered heads")
    for name, chins in (("found", kinds["bearded"]), ("invented", kinds["shaven"] + kinds["hairless"])):
        print(f"A beard {name} on {sum(is_seen(found.beard) for _, found, _ in chins)} of {len(chins)} portraits")
    overlaps = [iou(found.beard, true.beard) for _, found, true in kinds["bearded"]]
    print(f"Their beard IoU against model-labelled masks: {np.mean(overlaps):.3f}")


def save_sheet(shown: list[Result], path: Path) -> None:
    sheet = Image.new("RGB", (1600, 160 * -(-len(shown) // 10)))
    for index, (photo, found, _) in enumerate(shown):
        image = Image.fromarray(photo.rgb)
        for matte, color in zip(found, ("lime", "magenta"), strict=True):
            image.paste(color, mask=Image.fromarray(matte // 2))
        sheet.paste(image.resize((160, 160)), (index % 10 * 160, index // 10 * 160))
    sheet.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figaro", type=Path, help="figaro-validation")
    parser.add_argument("--portraits", type=Path, help="the held-out folder that label_portraits.py writes")
    parser.add_argument("--renders", type=Path, help="an output of `hairlight dataset` that nothing trained on")
    parser.add_argument("--sheet", type=Path, help="gets a picture of the portraits' mattes")
    parser.add_argument("--fast", action="store_true", help="score one look at a photo, not four")
    options, segmenter = parser.parse_args(), Segmenter(CPU)

    def run(folder: Path) -> Iterator[Result]:
        return results(segmenter, folder, not options.fast)

    print_figaro(run(options.figaro))
    if options.portraits:
        kinds = {kind: list(run(options.portraits / kind)) for kind in ("bearded", "stubbled", "hairless", "shaven")}
        print_portraits(kinds)
        if options.sheet:
            save_sheet([result for kind in kinds.values() for result in kind], options.sheet)
    if options.renders:
        pairs = [(iou(found.beard, true.beard), true.beard) for _, found, true in run(options.renders)]
        overlaps = [overlap for overlap, beard in pairs if is_seen(beard)]
        print(f"Renders' beard IoU: mean {np.mean(overlaps):.3f}, median {np.median(overlaps):.3f} ({len(overlaps)})")


if __name__ == "__main__":
    main()
