"""Renders docs/images/dataset.jpg: one style across lengths, colors, views and people, and one sample's labels."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hairlight.core.pigment import COLORS
from hairlight_dataset.engines import open_engine
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.samples import FOLDERS, Beard, Sample, Sitting
from hairlight_dataset.scene.staging import draw_staging

OUTPUT = Path(__file__).resolve().parent.parent / "docs" / "images" / "dataset.jpg"
SIZE, CELL, COLUMNS = 320, 256, 8
PALETTE = np.random.default_rng(3).integers(50, 256, (16, 3), np.uint8) * (np.arange(16) > 0)[:, None]


def sitting(number: int, yaw: float) -> Sitting:
    return Sitting(draw_identity(0, number), draw_staging(np.random.default_rng(number), []), yaw, SIZE, 12)


def shown(folder: str, file: bytes) -> Image.Image:
    image = Image.open(BytesIO(file))
    values = np.asarray(image)
    if folder == "classes":
        return Image.fromarray(PALETTE[values].astype(np.uint8))
    if folder == "depth":
        nearness = 255 - (values.astype(float) - values[values > 0].min()) / 12
        return Image.fromarray((nearness.clip(0, 255) * (values > 0)).astype(np.uint8))
    return Image.alpha_composite(Image.new("RGBA", image.size, "silver"), image) if folder == "strokes" else image


def main() -> None:
    base, cycles = Sample(sitting(1, 20), Beard("full", 1.0, 0), COLORS[0]), open_engine("cycles")
    colors = [(color.name, replace(base, color=color)) for color in COLORS]
    lengths = [(f"length {n}", replace(base, beard=Beard("full", n, 0))) for n in (0.6, 0.85, 1.2, 1.7)]
    views = [(f"{yaw}°", replace(base, sitting=sitting(1, yaw))) for yaw in (-90, -50, 0, 70)]
    people = [Sample(sitting(n, 15 * (n % 5 - 2)), base.beard, draw_identity(0, n).hair_color) for n in range(2, 10)]

    files = cycles.render(base).files
    labels = [(folder, shown(folder, files[folder])) for folder in FOLDERS]
    traced = [*colors, *lengths, *views, *((f"identity {n}", person) for n, person in enumerate(people, 2))]
    cells = [(title, shown("images", cycles.render(sample).files["images"])) for title, sample in traced]
    neural = open_engine("neural")
    cells[8:8] = [(f"{name}, neural", shown("images", neural.render(s).files["images"])) for name, s in colors]

    sheet, font = Image.new("RGB", (COLUMNS * CELL, 5 * CELL)), ImageFont.load_default(15)
    for index, (title, picture) in enumerate(cells + labels):
        left, top = index % COLUMNS * CELL, index // COLUMNS * CELL
        sheet.paste(picture.convert("RGB").resize((CELL, CELL), Image.Resampling.LANCZOS), (left, top))
        ImageDraw.Draw(sheet).text((left + 6, top + CELL - 22), title, "white", font, stroke_width=2, stroke_fill=0)
    sheet.save(OUTPUT, quality=86)


if __name__ == "__main__":
    main()
