"""Recoloring's speed, color and flicker. Usage: python benchmarks/recoloring.py PORTRAIT... [--cpu-time]

The first portrait, which should have dark hair, is also enlarged to 12 megapixels, and made into a noisy, moving clip.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from lab import to_lab
from PIL import Image, ImageOps

from hairlight import api
from hairlight.core.sketch import parse_color
from hairlight.photos import Photo, open_photo
from hairlight.recoloring.pipeline import Recolorer

CLOCK = time.process_time if "--cpu-time" in sys.argv else time.perf_counter
ROUNDS, FRAMES, NOISE = 3, 24, 2.0
BLOND, BLACK = "#b2926c", "#1e1a19"
ENGINE = api.engine("cpu")


def speed(photo: Photo) -> dict[str, float]:
    """Seconds from a JPEG file to a picture, and to a file. Bleaching is the slowest case."""
    large = np.asarray(ImageOps.fit(Image.fromarray(photo.rgb), (3000, 4000), Image.Resampling.BICUBIC))
    grain = np.random.default_rng(0).integers(0, 5, large.shape, np.uint8)
    recolorer, rounds = Recolorer(ENGINE, BLOND), []
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(cv2.add(large, grain)).save(source := Path(folder, "in.jpg"), quality=92)
        for _ in range(ROUNDS):
            start = CLOCK()
            picture = recolorer.photo(source)
            seconds = {"to_picture_s": CLOCK() - start}
            for suffix in ("jpg", "png"):
                start = CLOCK()
                api.save_picture(picture, Path(folder, f"out.{suffix}"))
                seconds[f"to_{suffix}_s"] = seconds["to_picture_s"] + CLOCK() - start
            rounds.append(seconds)
    return {name: statistics.median(seconds[name] for seconds in rounds) for name in rounds[0]}


def fidelity(photos: list[Photo]) -> dict[str, float]:
    errors, kept, changed = [], [], 0
    for photo in photos:
        mattes = ENGINE.segmenter.mattes(photo, thorough=True)
        inner = cv2.erode(mattes.hair, np.ones((7, 7))) > 240
        for color in (BLOND, BLACK, "#30509a"):
            result = np.asarray(Recolorer(ENGINE, color).photo(photo, mattes))[..., :3]
            wanted = to_lab(255 * np.array(parse_color(color)))
            errors.append(np.linalg.norm(to_lab(result[mattes.hair > 200].mean(axis=0)) - wanted))
            grays = (rgb.mean(axis=2) for rgb in (photo.rgb, result))
            kept.append(np.corrcoef([(gray - cv2.GaussianBlur(gray, (0, 0), 2))[inner] for gray in grays])[0, 1])
            changed += np.count_nonzero((result != photo.rgb)[mattes.hair == 0])
    return {
        "mean_dE": np.mean(errors),
        "worst_dE": max(errors),
        "strand_correlation": np.mean(kept),
        "changed_outside": changed,
    }


def flicker(photo: Photo) -> dict[str, dict[str, float]]:
    """The change from frame to frame in and around the hair, in 8-bit levels, with the known motion taken out."""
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
            "locks": np.mean([np.abs(cv2.blur(step, (9, 9))[hair]).mean() for step in steps]),
            "whole": np.abs(steps[:, hair].mean(axis=1)).mean(),
        }

    blond = Recolorer(ENGINE, BLOND)
    return {
        "source": change(frame.rgb for frame in clip),
        "blond": change(blond.frames(clip)),
        "blond_as_photos": change(np.asarray(blond.photo(frame, ENGINE.segmenter.mattes(frame))) for frame in clip),
    }


if __name__ == "__main__":
    portraits = [open_photo(Path(name)) for name in sys.argv[1:] if name != "--cpu-time"]
    results = {**fidelity(portraits), **speed(portraits[0]), "flicker": flicker(portraits[0])}
    print(json.dumps(json.loads(json.dumps(results, default=float), parse_float=lambda x: round(float(x), 3))))
