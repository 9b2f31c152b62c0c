"""The recognizer's accuracy on photos and on patches, and its speed.

Usage: python benchmarks/recognition.py FOLDER, with images/ whose names start with their style, and masks/.
"""

import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from hairlight import api
from hairlight.core.errors import HairlightError
from hairlight.photos import open_photo
from hairlight.recognition import recognize
from hairlight.recognizer.backbone import GRID
from hairlight.recognizer.classifier import PATCH_STYLES, STYLES
from hairlight.recognizer.framing import SIDE, WINDOW, Bytes, Framed, frame
from hairlight.recognizer.labels import style_of

INSIDE = 0.85  # the share of a patch that must be hair
CUT_OUT = 2  # patches of each photo that are also shown with nothing around them


def alone(rgb: Bytes, framed: Framed, row: int, column: int) -> Framed:
    """One patch, enlarged to fill the backbone's picture, as the paper shows it to its network."""
    left, top, side = framed.box
    corner = np.array([left, top]) + np.array([column, row]) * side / GRID
    patch = Image.fromarray(rgb).crop((*corner, *(corner + WINDOW * side / GRID))).resize((SIDE, SIDE))
    return Framed(np.array(patch), np.ones((GRID, GRID), np.float32), framed.box)


def main(folder: Path) -> None:
    recognizer, random = api.engine().recognizer, np.random.default_rng(0)
    confusion, seconds = np.zeros((len(STYLES), len(STYLES) + 1), int), []
    windows, lone = [], []
    marked: dict[bool, list[float]] = {True: [], False: []}
    for path in sorted((folder / "images").iterdir()):
        photo, style = open_photo(path), style_of(path)
        true_hair = open_photo(folder / "masks" / f"{path.stem}.png").rgb[..., 0].copy()
        try:
            started = time.perf_counter()
            found = recognize(photo)
            seconds.append(time.perf_counter() - started)
            confusion[style, STYLES.index(found.style)] += 1
            marked[STYLES[style] == "braids"].append((found.region("braids") > 0).sum() / (true_hair > 0).sum())
        except HairlightError:
            confusion[style, -1] += 1
        if STYLES[style] in PATCH_STYLES and (framed := frame(photo.rgb, true_hair)):
            label, inside = PATCH_STYLES.index(STYLES[style]), framed.windows >= INSIDE
            if inside.any():
                windows.append(np.mean(recognizer.score(framed)[1][inside].argmax(1) == label))
                for row, column in random.choice(np.argwhere(inside), CUT_OUT):
                    lone.append(
                        recognizer.score(alone(photo.rgb, framed, row, column))[1].mean((0, 1)).argmax() == label
                    )

    four = [STYLES.index(style) for style in PATCH_STYLES]
    print(f"photos of all styles: {np.trace(confusion)} of {confusion.sum()} right")
    print(f"photos of the paper's four: {confusion[four, four].sum()} of {confusion[four].sum()} right")
    print(f"patches in their photo: {np.mean(windows):.1%}, the mean of {len(windows)} photos")
    print(f"patches cut out: {np.mean(lone):.1%} of {len(lone)}")
    for is_braided, shares in marked.items():
        kind, count = "braids" if is_braided else "other styles", np.sum(np.array(shares) > 0.05)
        print(f"{kind}: {np.mean(shares):.1%} of the hair marked as braids, over 5% in {count} of {len(shares)}")
    print(f"{1000 * np.median(seconds):.0f} ms a photo, with finding its hair")
    print(f"{'true, found':>12}", *(f"{name[:5]:>6}" for name in (*STYLES, "none")))
    for name, row in zip(STYLES, confusion, strict=True):
        print(f"{name:>12}", *(f"{count:6}" for count in row))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
