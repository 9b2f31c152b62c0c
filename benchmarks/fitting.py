"""Fitting.

Finding a face in a portrait of 512 pixels, fitting each beard style to it, and fitting our head to eight coarse meshes
of generated people. Figures are medians.
"""

from functools import partial
from itertools import cycle
from pathlib import Path

import inputs
import numpy as np
from figures import clock, milliseconds, report, run

from hairlight.faces.finding import find_faces
from hairlight.faces.styling import fit_style
from hairlight.photos import open_photo
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.geometry import lengths
from hairlight_dataset.head.fitting import fit_head
from hairlight_dataset.head.fitting.poses import transformed
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.head.landmarks import landmarks

SUITE = "slow"


def photos(paths: list[Path]) -> None:
    pictures = [open_photo(path, longest=512).rgb for path in paths]
    report("Finding a face", np.median([milliseconds(partial(find_faces, rgb), 1) for rgb in pictures]), "ms")
    found = [(faces[0], (rgb.shape[1], rgb.shape[0])) for rgb in pictures if (faces := find_faces(rgb))]
    report(f"Portraits with a face found, of {len(paths)}", len(found))
    fits = (partial(fit_style, face, style, size) for (face, size), style in zip(cycle(found), BEARDS))
    times = [milliseconds(fit, 1, 0) / 1000 for fit in fits]
    report("Fitting a style", np.median(times), "s")
    report("The first style, which makes the head", times[0], "s")


def meshes(count: int = 8) -> None:
    results = []
    for number in range(count):
        shape = draw_identity(0, number).shape
        coarse = make_head(shape, subdivisions=0)
        triangles = np.concatenate([coarse.quads[:, :3], coarse.quads[:, [0, 2, 3]]])
        start = clock()
        fit = fit_head(coarse.vertices, triangles)
        seconds = clock() - start
        errors = 1000 * lengths(transformed(landmarks(fit.head), fit.to_mesh) - landmarks(make_head(shape)))
        results.append((seconds, errors[48:].mean(), errors[27:36].mean(), errors[:17].mean()))
    seconds, *parts = np.median(results, axis=0)
    report("Fitting a mesh", seconds, "s")
    for name, error in zip(("lips", "nose", "jaw"), parts, strict=True):
        report(f"Error of its {name}", error, "mm")


def main() -> None:
    photos(inputs.portraits())
    meshes()


if __name__ == "__main__":
    run(main)
