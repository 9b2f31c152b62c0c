"""How well the light is estimated from hair.

Usage: python benchmarks/light_direction.py [--groom GROOM [HEAD]]... [--photos FOLDER]

Grooms are strand files, rendered in Cycles under known lamps; one without a head is put on the demo's.
Photos are compared with their mirror images, each going through its own segmentation.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from lamp_stage import LampStage, direction
from numpy.typing import NDArray
from PIL import Image, ImageOps

from hairlight import api
from hairlight.capture.meshes import add_mesh
from hairlight.core.errors import HairlightError
from hairlight.renderer.light_estimation import MIRROR
from hairlight.segmenter.swatch import make_swatch
from hairlight.stills.opening import open_groom, quiet
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.scalp.hairline import scatter_roots

YAWS, LAMPS_A_VIEW = (0, 35, -35, 80, -130, 180), 6
SIDE, SAMPLES = 128, 16


def degrees_between(a: NDArray, b: NDArray) -> NDArray:
    a, b = a[..., :3], b[..., :3]
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))


def add_stand_in_head() -> None:
    """The demo's bust, with its scalp just inside the groom's roots."""
    head = make_head(subdivisions=0)
    scalp = scatter_roots(head, 5000, np.random.default_rng(0), recession=0).points
    roots = np.array([curve.points[0].position for curve in bpy.data.objects["Hair"].data.curves])
    scale = 0.95 * np.ptp(roots[:, 0]) / np.ptp(scalp[:, 0])
    crown, groom_crown = (np.array([*(p.min(0) + p.max(0))[:2] / 2, p[:, 2].max()]) for p in (scalp, roots))
    vertices = (head.vertices - crown) * scale + groom_crown - [0, 0, 0.004]
    add_mesh("Head", vertices, head.quads, bpy.data.materials.new("Head"))


def photograph(pixels: NDArray) -> bytes:
    """The swatch of a render, exposed so that its brightest hair is short of white, and encoded as sRGB."""
    linear, coverage = pixels[..., :3], pixels[..., 3]
    linear = (0.7 * linear / np.percentile(linear[coverage > 0.5], 99)).clip(0, 1)
    encoded = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    image, mask = (Image.fromarray((255 * part).round().astype(np.uint8)) for part in (encoded, coverage))
    return make_swatch(image, mask)


def render_cases(groom: Path, head: Path | None, rng: np.random.Generator) -> tuple[NDArray, list[bytes]]:
    """Random lights, and the groom's swatch under each."""
    with quiet():
        open_groom(groom, head, None, None)
    if head is None:
        add_stand_in_head()
    stage = LampStage(SIDE, SAMPLES)
    stage.shader.parametrization = "MELANIN"
    lights, swatches = [], []
    for yaw in np.repeat(YAWS, LAMPS_A_VIEW):
        stage.look_from(yaw, rng.uniform(-5, 15))
        stage.shader.inputs["Melanin"].default_value = rng.uniform(0.15, 0.95)
        toward = direction(rng.uniform(-100, 100), rng.uniform(0, 65))
        softness, fill = rng.uniform(0, 1), rng.uniform(0.1, 0.7)
        lights.append([*toward, softness, fill])
        swatches.append(photograph(stage.render(toward, softness, fill)))
    return np.array(lights), swatches


def report_errors(name: str, true: NDArray, found: NDArray) -> None:
    """Each figure beside that of always guessing the mean of these very lights."""
    for label, guess in ((f"{name}, {len(true)} renders", found), ("  always the mean", true.mean(axis=0))):
        median, ninetieth = np.percentile(degrees_between(true, guess), [50, 90])
        softness, fill = np.abs(true - guess)[:, 3:].mean(axis=0)
        print(f"{label}: median {median:.1f} deg, 90% under {ninetieth:.1f}; softness {softness:.2f}, fill {fill:.2f}")


def report_mirroring(photos: Path) -> None:
    pairs = []
    with TemporaryDirectory() as folder:
        mirrored = Path(folder) / "mirrored.png"
        for path in sorted(photos.iterdir()):
            ImageOps.mirror(Image.open(path)).save(mirrored, compress_level=0)
            try:
                pairs.append([api.look_from_photo(photo).codes.light for photo in (path, mirrored)])
            except HairlightError as error:
                print(f"{path.name}: {error}")
    lights, others = np.array(pairs).swapaxes(0, 1)
    median, ninetieth, worst = np.percentile(degrees_between(lights, others * MIRROR), [50, 90, 100])
    print(f"{len(pairs)} photos against their mirror images: median {median:.1f} deg, 90% under {ninetieth:.1f}")
    print(
        f"  worst {worst:.1f} deg; if the light were left unmirrored, {np.median(degrees_between(lights, others)):.1f}"
    )
    aside = np.abs(lights[:, 0]) > np.sin(np.radians(10))
    print(f"  {((lights * others)[aside, 0] < 0).sum()} of the {aside.sum()} lights over 10 deg aside change sides")
    print(f"  {(lights[:, 1] > 0).sum()} lights are above the horizon, {(lights[:, 2] > 0).sum()} in front")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--groom", type=Path, nargs="+", action="append", default=[])
    parser.add_argument("--photos", type=Path)
    arguments = parser.parse_args()
    rng, results = np.random.default_rng(0), []
    for groom, *head in arguments.groom:
        true, swatches = render_cases(groom, head[0] if head else None, rng)
        found = [api.engine().renderer.encode(swatch, groom.stem).codes.light for swatch in swatches]
        results.append((true, np.array(found)))
        report_errors(groom.name, *results[-1])
    if len(results) > 1:
        report_errors("all", *np.concatenate(results, axis=1))
    if arguments.photos:
        report_mirroring(arguments.photos)


if __name__ == "__main__":
    main()
