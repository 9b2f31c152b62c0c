"""Recoloring.

With the networks loaded, on the portraits. The first is also enlarged to 12 megapixels and bleached, which is the
slowest case, and made into a noisy, moving clip. Flicker is the change from frame to frame in and around the hair, with
the known motion taken out.
"""

import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import cv2
import inputs
import numpy as np
from figures import milliseconds, report, run
from skimage.color import rgb2lab

from hairlight import api
from hairlight.core.sketch import parse_color
from hairlight.photos import Photo, open_photo
from hairlight.recoloring.pipeline import Recolorer

SUITE = "slow"
ROUNDS, FRAMES, NOISE = 3, 24, 2.0
BLOND, BLACK = "#b2926c", "#1e1a19"
ENGINE = api.engine("cpu")


def speed() -> None:
    source, recolorer = inputs.photo(3000, 4000), Recolorer(ENGINE, BLOND)

    def convert(output: Path) -> None:
        api.save_picture(recolorer.photo(source), output)

    with tempfile.TemporaryDirectory() as folder:
        for name, suffix in (("JPEG", "jpg"), ("PNG", "png")):
            seconds = milliseconds(partial(convert, Path(folder, f"out.{suffix}")), ROUNDS, 0) / 1000
            report(f"12 megapixels, from a JPEG to a {name} file", seconds, "s")


def fidelity(photos: list[Photo]) -> None:
    errors, kept, changed = [], [], 0
    for photo in photos:
        mattes = ENGINE.segmenter.mattes(photo, thorough=True)
        inner = cv2.erode(mattes.hair, np.ones((7, 7))) > 240
        for color in (BLOND, BLACK, "#30509a"):
            result = np.asarray(Recolorer(ENGINE, color).photo(photo, mattes))[..., :3]
            wanted = rgb2lab(np.array(parse_color(color)))
            errors.append(np.linalg.norm(rgb2lab(result[mattes.hair > 200].mean(axis=0) / 255) - wanted))
            grays = (rgb.mean(axis=2) for rgb in (photo.rgb, result))
            kept.append(np.corrcoef([(gray - cv2.GaussianBlur(gray, (0, 0), 2))[inner] for gray in grays])[0, 1])
            changed += np.count_nonzero((result != photo.rgb)[mattes.hair == 0])
    report("The mean color against the one asked for", np.mean(errors), "dE76")
    report("The worst", max(errors), "dE76")
    report("Correlation of the strands with the photo's", np.mean(kept))
    report("Values changed outside the hair", changed, at_most=0)


def flicker(photo: Photo) -> None:
    size, random = photo.rgb.shape[1::-1], np.random.default_rng(0)
    middle, hair = (size[0] / 2, size[1] / 2), ENGINE.segmenter.mattes(photo).hair > 20
    motions = [cv2.getRotationMatrix2D(middle, 0.15 * n, 1) + np.array([0, 0, 0.6 * n]) for n in range(FRAMES)]
    moved = (cv2.warpAffine(photo.rgb, m, size, None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT) for m in motions)
    noisy = ((rgb + random.normal(0, NOISE, rgb.shape)).round().clip(0, 255).astype(np.uint8) for rgb in moved)
    clip = [Photo(rgb, None, photo.name) for rgb in noisy]
    hair &= cv2.warpAffine(np.ones(hair.shape), motions[-1], size, flags=cv2.WARP_INVERSE_MAP) == 1

    def change(frames: Iterable[np.ndarray]) -> dict[str, float]:
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        still = [cv2.warpAffine(f.astype("f"), m, size, flags=flags) for f, m in zip(frames, motions, strict=True)]
        steps = np.diff(still, axis=0)
        return {
            "pixels": np.abs(steps[:, hair]).mean(),
            "locks of 9 pixels": np.mean([np.abs(cv2.blur(step, (9, 9))[hair]).mean() for step in steps]),
            "the whole": np.abs(steps[:, hair].mean(axis=1)).mean(),
        }

    blond = Recolorer(ENGINE, BLOND)
    source, steadied = change(frame.rgb for frame in clip), change(blond.frames(clip))
    singly = change(np.asarray(blond.photo(frame, ENGINE.segmenter.mattes(frame))) for frame in clip)
    for name, level in steadied.items():
        report(f"Flicker of {name}, turned blond", level, "levels", ("The source", source[name]))
        report("The same", level, "levels", ("Frame by frame", singly[name]))


def main() -> None:
    portraits = [open_photo(path) for path in inputs.portraits()]
    fidelity(portraits)
    speed()
    flicker(portraits[0])


if __name__ == "__main__":
    run(main)
