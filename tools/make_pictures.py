"""Makes the manual's sheets. Usage: python tools/make_pictures.py DEMO, the folder that `hairlight demo` wrote."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from hairlight import api
from hairlight.core.style import Slot, Style
from hairlight.demo import contact_sheet

IMAGES = Path(__file__).parent.parent / "docs" / "images"
LOOKS = ("espresso", "chestnut", "copper", "golden", "silver")
LIGHTS: dict[str, dict[str, Any]] = {
    "photo's light": {},
    "turned right": {"turn": 110},
    "turned behind": {"turn": -90},
    "tilted up": {"turn": 50, "tilt": 55},
    "scene's lamps": {"light": "scene"},
}
CELL = 400


def looks_by_lights(blend: Path) -> Image.Image:
    """Every row has the lighting of one look, so that only the color changes along it."""
    shot, pictures = api.shoot(blend, (CELL, CELL), use_camera=True), {}
    for light, changes in LIGHTS.items():
        style = replace(Style.of(api.look_from("espresso")), **changes)
        restyle = partial(lambda fixed, _: fixed, style)
        lit = replace(
            shot, frames=api.shoot(blend, (CELL, CELL), use_camera=True, hair_only=True, restyle=restyle).frames
        )
        for name in LOOKS:
            pictures[f"{name}, {light}"] = lit.render(api.engine(), replace(style, color=Slot(api.look_from(name))))
    return contact_sheet(pictures, len(LOOKS), CELL)


if __name__ == "__main__":
    demo = Path(sys.argv[1])
    Image.open(demo / "contact-sheet.png").save(IMAGES / "demo.jpg", quality=90, subsampling=0)
    looks_by_lights(demo / "demo.blend").save(IMAGES / "looks-by-lights.jpg", quality=88, subsampling=0)
