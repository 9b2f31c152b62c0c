"""Datasets.

Both engines render two whole sittings of the default plan, 160 samples at 512 x 512, from a cold start and with all
labels. The plain script builds every 19th of them, and renders it and its mask with the same Cycles settings. The
`neural` beard is another picture of the same strands, drawn a little wider, and its mask is its own alpha. Both ratios
come from sharing, so they fall for a plan with fewer colors, or with fewer beards for each identity.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from figures import report, run
from numpy.typing import NDArray
from PIL import Image

from hairlight.capture.hair_material import build_matte
from hairlight.stills.opening import quiet
from hairlight_dataset import Plan, generate
from hairlight_dataset.engines.building import build_sample
from hairlight_dataset.job.catalog import Catalog, sample_name
from hairlight_dataset.samples import Sample

SUITE = "slow"
SHARD = 9, 196  # two people, from -10 and 50 degrees
REFERENCE_QUALITY = 128


def render_plainly(sample: Sample, image: Path, mask: Path | None = None) -> None:
    with quiet():
        beard, scene = build_sample(sample), bpy.context.scene
        scene.render.filepath = str(image)
        bpy.ops.render.render(write_still=True)
        if mask and beard:
            for item in scene.objects:
                item.is_holdout = item != beard
            build_matte(beard.active_material, is_cut_out=False)
            scene.render.filepath, scene.render.film_transparent, scene.cycles.use_denoising = str(mask), True, False
            bpy.ops.render.render(write_still=True)


def pixels(path: Path, mode: str) -> NDArray:
    with Image.open(path) as image:
        return np.asarray(image.getchannel("A") if mode == "A" else image.convert(mode), float)


def psnr(a: Path, b: Path) -> float:
    return float(10 * np.log10(255**2 / np.mean((pixels(a, "RGB") - pixels(b, "RGB")) ** 2)))


def measure(folder: Path) -> None:
    catalog = Catalog(Plan(), ())
    indices = [index for sitting in catalog.sittings(SHARD) for index in sitting]
    names = {index: f"{sample_name(index)}.png" for index in indices[::19]}
    started = time.perf_counter()
    for index, name in names.items():
        render_plainly(catalog.sample(index), folder / "images" / name, folder / "masks" / name)
    plain = 3600 * len(names) / (time.perf_counter() - started)

    for engine in ("neural", "cycles"):
        started = time.perf_counter()
        outcome = generate(Plan(engine=engine), folder / engine, shard=SHARD, device="cpu")
        rate = 3600 * outcome.rendered / (time.perf_counter() - started)
        scores = [psnr(folder / "images" / name, folder / engine / "images" / name) for name in names.values()]
        masks = np.array(
            [(pixels(folder / "masks" / n, "A"), pixels(folder / engine / "masks" / n, "L")) for n in names.values()]
        )
        report(f"`{engine}`: samples an hour", rate, "", ("The plain script", plain))
        report(f"`{engine}`: PSNR against the script's pictures", np.mean(scores), "dB")
        report(f"`{engine}`: the least of them", min(scores), "dB")
        report(f"`{engine}`: soft IoU with the script's masks", masks.min(axis=1).sum() / masks.max(axis=1).sum())

    index, name = next(iter(names.items()))
    sample, truth = catalog.sample(index), folder / "truth.png"
    render_plainly(replace(sample, sitting=replace(sample.sitting, quality=REFERENCE_QUALITY)), truth)
    plainly, ours = (psnr(truth, source / "images" / name) for source in (folder, folder / "cycles"))
    report(f"`cycles`: one picture against {REFERENCE_QUALITY} samples a pixel", ours, "dB", ("The script", plainly))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch))


if __name__ == "__main__":
    run(main)
