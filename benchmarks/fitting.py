"""Times finding a face, fitting a beard style to it, and fitting our head to meshes, and measures those fits.

python benchmarks/fitting.py PORTRAIT...
"""

import sys
import time
from pathlib import Path

import numpy as np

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


def photos(paths: list[Path]) -> None:
    finding: list[tuple[float, bool]] = []
    styling: list[float] = []
    for path in paths:
        rgb = open_photo(path, longest=512).rgb
        start = time.perf_counter()
        faces = find_faces(rgb)
        finding.append((time.perf_counter() - start, bool(faces)))
        if faces and len(styling) < len(BEARDS):
            start = time.perf_counter()
            fit_style(faces[0], list(BEARDS)[len(styling)], (rgb.shape[1], rgb.shape[0]))
            styling.append(time.perf_counter() - start)
    seconds, found = np.transpose(finding)
    print(f"A face in {found.sum():.0f} of {len(paths)} photos, in a median of {1000 * np.median(seconds):.0f} ms")
    print(f"A style in a median of {np.median(styling):.2f} s; the first, which makes the head, in {styling[0]:.2f} s")


def meshes(count: int = 8) -> None:
    results = []
    for number in range(count):
        shape = draw_identity(0, number).shape
        coarse = make_head(shape, subdivisions=0)
        triangles = np.concatenate([coarse.quads[:, :3], coarse.quads[:, [0, 2, 3]]])
        start = time.perf_counter()
        fit = fit_head(coarse.vertices, triangles)
        seconds = time.perf_counter() - start
        errors = 1000 * lengths(transformed(landmarks(fit.head), fit.to_mesh) - landmarks(make_head(shape)))
        results.append((seconds, errors[48:].mean(), errors[27:36].mean(), errors[:17].mean()))
    print("A mesh in {:.1f} s; lips off by {:.1f} mm, nose {:.1f}, jaw {:.1f}".format(*np.median(results, axis=0)))


if __name__ == "__main__":
    photos([Path(path) for path in sys.argv[1:]])
    meshes()
