"""Light direction.

Each groom is rendered in Cycles from six sides under six random lamps each: azimuth ±100°, elevation 0° to 65°, size up
to 60°. The pictures are 128 pixels wide, with true masks. A strand file sits on the `head.obj` beside it, or else on
the demo's bust. The estimator was neither fitted nor tuned on these grooms. The baseline always guesses the mean of
these very lights. Real photos are compared with their mirror images, each through its own segmentation.
"""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import inputs
import numpy as np
from figures import report, run
from lamp_stage import LampStage, direction
from numpy.typing import NDArray
from PIL import Image, ImageOps

from hairlight import api
from hairlight.capture.meshes import add_mesh
from hairlight.core.color import to_bytes, to_srgb
from hairlight.core.errors import HairlightError
from hairlight.core.strand_files import STRAND_SUFFIXES
from hairlight.renderer.light_estimation import MIRROR
from hairlight.segmenter.swatch import make_swatch
from hairlight.stills.opening import open_groom, quiet
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.scalp.hairline import scatter_roots

SUITE = "slow"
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
    image, mask = (Image.fromarray(to_bytes(part)) for part in (to_srgb(linear), coverage))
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


def report_errors(true: NDArray, found: NDArray) -> None:
    def errors(guess: NDArray) -> list[float]:
        return [*np.percentile(degrees_between(true, guess), [50, 90]), *np.abs(true - guess)[:, 3:].mean(axis=0)]

    names = f"The median error of {len(true)} renders", "90% are under", "Error of the softness", "Error of the fill"
    for name, unit, ours, guessed in zip(names, ("°", "°", "", ""), errors(found), errors(true.mean(0)), strict=True):
        report(name, ours, unit, ("Always the mean", guessed))


def report_mirroring(photos: Path) -> None:
    pairs = []
    with TemporaryDirectory() as folder:
        mirrored = Path(folder) / "mirrored.png"
        for path in sorted(photos.iterdir()):
            ImageOps.mirror(Image.open(path)).save(mirrored, compress_level=0)
            with suppress(HairlightError):  # the count in the measure's name leaves it out
                pairs.append([api.look_from_photo(photo).codes.light for photo in (path, mirrored)])
    lights, others = np.array(pairs).swapaxes(0, 1)
    apart = degrees_between(lights, others * MIRROR)
    unflipped = "Not flipped back", np.median(degrees_between(lights, others))
    report(f"{len(pairs)} photos against their mirror images: the median", np.median(apart), "°", unflipped)
    report("The worst", apart.max(), "°")
    aside = np.abs(lights[:, 0]) > np.sin(np.radians(10))
    report(f"Lights that change sides, of {aside.sum()} over 10° aside", ((lights * others)[aside, 0] < 0).sum())


def main() -> None:
    rng, results = np.random.default_rng(0), []
    strand_files = [groom for groom in inputs.given("groom") if groom.suffix.lower() in STRAND_SUFFIXES]
    for groom in strand_files or [inputs.strands(10_000)]:
        head = groom.with_name("head.obj")
        true, swatches = render_cases(groom, head if head.exists() else None, rng)
        found = [api.engine().renderer.encode(swatch, groom.stem).codes.light for swatch in swatches]
        results.append((true, np.array(found)))
    report_errors(*np.concatenate(results, axis=1))
    report_mirroring(inputs.photos() / "images")


if __name__ == "__main__":
    run(main)
