"""Makes the built-in looks from the CC0 portraits of github.com/faker-js/assets-person-portrait.

Usage: python tools/make_looks.py FOLDER, where FOLDER holds female_1.webp and the others below.
"""

import sys
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor

from hairlight import api
from hairlight.core.look import BUILT_IN
from hairlight.renderer.filters import BLACK, LUMA

# The portrait; then, for a shade that the set lacks, a dye: its shadow, middle and highlight colors.
LOOKS: dict[str, tuple[str, tuple[str, str, str] | None]] = {
    "black": ("female_31", None),
    "espresso": ("female_45", None),
    "chestnut": ("female_70", None),
    "caramel": ("female_2", None),
    "honey": ("female_71", None),
    "golden": ("female_38", None),
    "platinum": ("female_2", ("#8a7962", "#cfc2a8", "#f4eddc")),
    "copper": ("female_1", None),
    "cherry": ("female_70", ("#2a070a", "#6e141a", "#bb4440")),
    "silver": ("female_2", ("#4a4a4c", "#929295", "#d8d8dc")),
    "rose": ("female_71", ("#77394c", "#c67c90", "#f3c0c8")),
    "indigo": ("female_85", ("#080c24", "#1d2f6b", "#5778bd")),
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
