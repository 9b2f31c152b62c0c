"""Recognizing patches and braids.

On real photos. A patch lies inside the true mask and has its photo's label; only photos of the paper's four styles
count. The recognizer is not trained for patches that are cut out and enlarged. [Models](models.md) has the accuracy on
whole photos.
"""

from contextlib import suppress

import inputs
import numpy as np
from figures import report, run
from PIL import Image

from hairlight import api
from hairlight.core.errors import HairlightError
from hairlight.core.frame import Pixels
from hairlight.photos import open_photo
from hairlight.recognition import recognize
from hairlight.recognizer.backbone import GRID
from hairlight.recognizer.classifier import PATCH_STYLES, STYLES
from hairlight.recognizer.framing import SIDE, WINDOW, Framed, frame
from hairlight.recognizer.labels import style_of

SUITE = "slow"
INSIDE = 0.85  # the share of a patch that must be hair
CUT_OUT = 2  # patches of each photo that are also shown with nothing around them


def alone(rgb: Pixels, framed: Framed, row: int, column: int) -> Framed:
    """One patch, enlarged to fill the backbone's picture, as the paper shows it to its network."""
    left, top, side = framed.box
    corner = np.array([left, top]) + np.array([column, row]) * side / GRID
    patch = Image.fromarray(rgb).crop((*corner, *(corner + WINDOW * side / GRID))).resize((SIDE, SIDE))
    return Framed(np.array(patch), np.ones((GRID, GRID), np.float32), framed.box)


def main() -> None:
    folder, recognizer, random = inputs.photos(), api.engine().recognizer, np.random.default_rng(0)
    windows, lone = [], []
    marked: dict[bool, list[float]] = {True: [], False: []}
    for path in sorted((folder / "images").iterdir()):
        if (style := style_of(path)) is None:
            continue
        photo = open_photo(path)
        true_hair = open_photo(folder / "masks" / f"{path.stem}.png").rgb[..., 0].copy()
        with suppress(HairlightError):
            found = recognize(photo)
            marked[STYLES[style] == "braids"].append((found.region("braids") > 0).sum() / (true_hair > 0).sum())
        if STYLES[style] in PATCH_STYLES and (framed := frame(photo.rgb, true_hair)):
            label, inside = PATCH_STYLES.index(STYLES[style]), framed.windows >= INSIDE
            if inside.any():
                windows.append(np.mean(recognizer.score(framed)[1][inside].argmax(1) == label))
                for row, column in random.choice(np.argwhere(inside), CUT_OUT):
                    lone.append(
                        recognizer.score(alone(photo.rgb, framed, row, column))[1].mean((0, 1)).argmax() == label
                    )

    report(f"Patches right, scored in their photo: the mean of {len(windows)} photos", 100 * np.mean(windows), "%")
    report(f"Patches right, cut out: of {len(lone)}", 100 * np.mean(lone), "%")
    for is_braided, shares in marked.items():
        kind = "with braids" if is_braided else "others"
        report(
            f"Photos with over 5% of the hair marked as braids: of {len(shares)} {kind}", sum(x > 0.05 for x in shares)
        )


if __name__ == "__main__":
    run(main)
