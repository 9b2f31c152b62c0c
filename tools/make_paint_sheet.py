"""Makes docs/images/painting.jpg. Usage: python tools/make_paint_sheet.py FOLDER, which holds Faker's male_N.webp."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from hairlight import painting
from hairlight.demo import contact_sheet

SHEET = Path(__file__).parent.parent / "docs" / "images" / "painting.jpg"
CELL = 340
BLACK = "#191412"
# A column for each style. Its rows are light and dark skin from the front, then turned.
FACES: dict[str, list[tuple[int, str | None]]] = {
    "stubble": [(78, None), (19, None), (4, None), (33, BLACK)],
    "moustache": [(12, None), (31, BLACK), (68, None), (25, BLACK)],
    "goatee": [(45, "#1c1614"), (30, None), (4, None), (33, BLACK)],
    "full": [(32, None), (36, BLACK), (4, "#6b4528"), (27, None)],
    "long": [(44, "#77736e"), (92, "#504c48"), (50, "#77736e"), (25, "#403c38")],
    "curly": [(32, "#4d3222"), (30, None), (68, "#33261c"), (33, BLACK)],
}
SETTINGS: dict[str, dict[str, Any]] = {"long": {"gray": 0.55}}


def bearded(photo: Path, style: str, color: str | None) -> Image.Image:
    sketch = replace(painting.sketch_from_style(photo, style, color), **SETTINGS.get(style, {}))
    picture, anchor = painting.paint(photo, sketch).picture.convert("RGB"), sketch.anchor
    side = min(round(anchor.width * (1.9 if style == "long" else 1.6)), *picture.size)
    left = min(max(round(anchor.x - side / 2), 0), picture.width - side)
    top = min(max(round(anchor.y - 0.8 * anchor.width), 0), picture.height - side)
    return picture.crop((left, top, left + side, top + side))


if __name__ == "__main__":
    pictures = {
        " " * row + style + " " * row: bearded(Path(sys.argv[1]) / f"male_{number}.webp", style, color)
        for row, faces in enumerate(zip(*FACES.values(), strict=True))
        for style, (number, color) in zip(FACES, faces, strict=True)
    }
    contact_sheet(pictures, len(FACES), CELL).save(SHEET, quality=82)
