"""How well and how fast hair and beards are found. docs/training.md says how the held-out folders are made."""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from classic_unet import ClassicUnet
from lab import to_lab
from PIL import Image

from hairlight.device import fast_dtype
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


def iou(found: np.ndarray, true: np.ndarray) -> float:
    return float(((found > 127) & (true > 127)).sum() / max(((found > 127) | (true > 127)).sum(), 1))


def is_seen(matte: np.ndarray) -> bool:
    return bool((matte > 127).mean() >= SEEN)


def print_figaro(figaro: Iterator[Result]) -> None:
    groups = defaultdict(list)
    for photo, found, true in figaro:
        shade = "light" if np.median(to_lab(photo.rgb[true.hair > 127][::50])[:, 0]) > LIGHT else "dark"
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


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - began)

    return statistics.median([once() for _ in range(repeats + 1)][1:])


@torch.inference_mode()
def print_speed(segmenter: Segmenter, folder: Path) -> None:
    paths = [entry.photo for entry in read_folder(folder)][::15]
    photos = [Photo(np.asarray(cv2.resize(open_photo(path).rgb, (512, 512))), None, "") for path in paths]
    fast = milliseconds(lambda: [segmenter.mattes(photo) for photo in photos], 5) / len(photos)
    thorough = milliseconds(lambda: [segmenter.mattes(photo, True) for photo in photos], 2) / len(photos)
    print(f"512 x 512 to mattes, {torch.get_num_threads()} threads: {fast:.1f} ms; thorough {thorough:.1f} ms")
    for dtype in {torch.float32, fast_dtype(CPU)}:
        unet, x = ClassicUnet().to(dtype), torch.rand(1, 512, 512, 3, dtype=dtype).permute(0, 3, 1, 2)
        classic = milliseconds(partial(unet, x), 3)
        print(f"A classic U-Net in {dtype}: {classic:.0f} ms, {classic / fast:.0f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figaro", type=Path, help="figaro-validation")
    parser.add_argument("--portraits", type=Path, help="the held-out folder that label_portraits.py writes")
    parser.add_argument("--renders", type=Path, help="an output of `hairlight dataset` that nothing trained on")
    parser.add_argument("--sheet", type=Path, help="gets a picture of the portraits' mattes")
    parser.add_argument("--fast", action="store_true", help="score one look at a photo, not four")
    parser.add_argument("--untimed", action="store_true")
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
    if not options.untimed:
        print_speed(segmenter, options.figaro)


if __name__ == "__main__":
    main()
