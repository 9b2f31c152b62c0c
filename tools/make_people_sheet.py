"""Renders the first people of a dataset, from the palest to the darkest, as docs/images/people.jpg."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

from hairlight.stills.opening import quiet
from hairlight_dataset.engines.building import build_sitting
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.samples import Sitting
from hairlight_dataset.scene.staging import draw_staging

SHEET = Path(__file__).parents[1] / "docs" / "images" / "people.jpg"
SEED, SIZE, QUALITY, COLUMNS = 1, 512, 16, 4
YAWS = (20, -10, 40, 0, -30, 10, -60, -15)


def main() -> None:
    people = sorted((draw_identity(SEED, number) for number in range(len(YAWS))), key=lambda person: person.skin_tone)
    rng, sheet = np.random.default_rng(SEED), Image.new("RGB", (COLUMNS * SIZE, len(YAWS) // COLUMNS * SIZE))
    for index, (person, yaw) in enumerate(zip(people, YAWS, strict=True)):
        with tempfile.TemporaryDirectory() as folder, quiet():
            build_sitting(Sitting(person, draw_staging(rng), yaw, SIZE, QUALITY))
            bpy.context.scene.render.filepath = path = f"{folder}/person.png"
            bpy.ops.render.render(write_still=True)
            with Image.open(path) as picture:
                sheet.paste(picture, (index % COLUMNS * SIZE, index // COLUMNS * SIZE))
    sheet.save(SHEET, quality=88)


if __name__ == "__main__":
    main()
