"""Makes the built-in looks from the CC0 portraits of github.com/faker-js/assets-person-portrait.

Usage: python tools/make_looks.py FOLDER, where FOLDER holds female_1.webp and the others below.
"""

import sys
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor

from hairlight import api
from hairlight.core.look import BLACK, BUILT_IN, LUMA

# The portrait; then, for a shade that the set lacks, a dye: its shadow, middle and highlight colors.
LOOKS: dict[str, tuple[str, tuple[str, str, str] | None]] = {
    "black": ("female_31", None),
    "espresso": ("female_45", None),
    "chestnut": ("female_36", ("#1b100b", "#43291c", "#85604a")),
    "caramel": ("female_59", None),
    "honey": ("female_71", None),
    "golden": ("female_38", None),
    "platinum": ("female_38", ("#7d6a57", "#cbb9a2", "#f2e8d8")),
    "copper": ("female_1", None),
    "cherry": ("female_70", ("#22060a", "#5c1018", "#a33a3a")),
    "silver": ("female_45", ("#3d3c3c", "#807f80", "#cfcfd2")),
    "rose": ("female_71", ("#633240", "#b87684", "#ecbcc0")),
    "indigo": ("female_85", ("#070a1c", "#182550", "#4a65a0")),
}


def dyed(swatch: bytes, dye: tuple[str, str, str]) -> bytes:
    """Maps the hair's log luma onto the dye, with shadow and highlight one and a half deviations from the middle."""
    pixels = np.array(Image.open(BytesIO(swatch)).convert("RGBA"))
    gray = np.log(pixels[..., :3] / 255 @ LUMA + BLACK)
    hair = gray[pixels[..., 3] > 0]
    level = ((gray - hair.mean()) / hair.std() / 1.5)[..., None]
    shadow, middle, highlight = np.array([ImageColor.getrgb(color) for color in dye], float)
    pixels[..., :3] = (middle + level * np.where(level < 0, middle - shadow, highlight - middle)).clip(0, 255)
    output = BytesIO()
    Image.fromarray(pixels).save(output, "WEBP", quality=92, exact=True)
    return output.getvalue()


if __name__ == "__main__":
    engine = api.engine("cpu")
    for name, (portrait, dye) in LOOKS.items():
        swatch = api.look_from_photo(Path(sys.argv[1]) / f"{portrait}.webp", "cpu").swatch
        engine.renderer.encode(dyed(swatch, dye) if dye else swatch, name).save(BUILT_IN / f"{name}.json")
