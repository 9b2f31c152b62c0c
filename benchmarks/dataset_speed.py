"""Samples an hour from both engines, beside a plain script that builds each sample and renders it and its mask.

The engines render two whole sittings of the default plan, 160 samples, from a cold start and with all their labels.
The script renders every 19th of them, with the same Cycles settings. Usage: python benchmarks/dataset_speed.py
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hairlight.capture.hair_material import build_matte
from hairlight.stills.opening import quiet
from hairlight_dataset import Plan, generate
from hairlight_dataset.engines.building import build_sample
from hairlight_dataset.job.catalog import Catalog, sample_name
from hairlight_dataset.samples import Sample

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


def main(folder: Path) -> None:
    catalog = Catalog(Plan(), ())
    indices = [index for sitting in catalog.sittings(SHARD) for index in sitting]
    names = {index: f"{sample_name(index)}.png" for index in indices[::19]}
    started = time.perf_counter()
    for index, name in names.items():
        render_plainly(catalog.sample(index), folder / "images" / name, folder / "masks" / name)
    plain = 3600 * len(names) / (time.perf_counter() - started)
    print(f"plain script: {plain:,.0f} samples an hour", flush=True)

    for engine in ("neural", "cycles"):
        started = time.perf_counter()
        outcome = generate(Plan(engine=engine), folder / engine, shard=SHARD, device="cpu")
        rate = 3600 * outcome.rendered / (time.perf_counter() - started)
        scores = [psnr(folder / "images" / name, folder / engine / "images" / name) for name in names.values()]
        masks = np.array(
            [(pixels(folder / "masks" / n, "A"), pixels(folder / engine / "masks" / n, "L")) for n in names.values()]
        )
        print(
            f"{engine}: {rate:,.0f} samples an hour, {rate / plain:.1f} times the script's. Against its pictures "
            f"{np.mean(scores):.1f} dB (least {min(scores):.1f}); against its masks, a soft IoU of "
            f"{masks.min(axis=1).sum() / masks.max(axis=1).sum():.3f}",
            flush=True,
        )

    index, name = next(iter(names.items()))
    sample, truth = catalog.sample(index), folder / "truth.png"
    render_plainly(replace(sample, sitting=replace(sample.sitting, quality=REFERENCE_QUALITY)), truth)
    plainly, ours = (psnr(truth, source / "images" / name) for source in (folder, folder / "cycles"))
    print(f"against {REFERENCE_QUALITY} samples a pixel: the script {plainly:.1f} dB, cycles {ours:.1f} dB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
