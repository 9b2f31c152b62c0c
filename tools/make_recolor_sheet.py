"""Recolors generated portraits for the docs. Usage: python tools/make_recolor_sheet.py FOLDER

FOLDER holds the portraits of github.com/faker-js/assets-person-portrait (CC0), as female_N.webp and male_N.webp.
"""

import sys
from pathlib import Path

from PIL import Image

from hairlight import api
from hairlight.demo import contact_sheet
from hairlight.photos import open_photo
from hairlight.recoloring.pipeline import Recolorer

SHEET = Path(__file__).parent.parent / "docs" / "images" / "recoloring.jpg"
CELL = 400
# For each portrait, the part and the color or look of each of its pictures.
ROWS = {
    "female_45": (("hair", "#b2926c"), ("hair", "copper"), ("hair", "silver")),
    "female_27": (("hair", "#1e1a19"), ("hair", "cherry"), ("hair", "indigo")),
    "male_32": (("hair", "#a88a68"), ("beard", "#80503a"), ("both", "#382c28")),
}


def main(folder: Path) -> None:
    sheet = Image.new("RGB", (4 * CELL, len(ROWS) * CELL))
    for row, (name, changes) in enumerate(ROWS.items()):
        photo = open_photo(folder / f"{name}.webp")
        pictures = {"photo": Image.fromarray(photo.rgb)}
        for part, target in changes:
            color, reference = (target, None) if target.startswith("#") else (None, target)
            pictures[f"{part}: {target}"] = Recolorer(api.engine(), color, reference, part).photo(photo)
        for picture in pictures.values():  # under the captions
            picture.paste("#202020", (0, picture.height * 9 // 10, *picture.size))
        sheet.paste(contact_sheet(pictures, cell=CELL), (0, row * CELL))
    sheet.save(SHEET, quality=90)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
