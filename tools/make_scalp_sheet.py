"""Renders every scalp style in Cycles. Usage: python tools/make_scalp_sheet.py"""

import tempfile
from dataclasses import replace
from pathlib import Path

import bpy
from PIL import Image

from hairlight.core.pigment import COLORS
from hairlight.demo import contact_sheet
from hairlight.stills.opening import clear_scene, quiet
from hairlight_dataset.engines.building import set_up_cycles
from hairlight_dataset.head.heads import HeadShape
from hairlight_dataset.head.identity import Identity, draw_identity
from hairlight_dataset.scalp.styles import SCALP_STYLES
from hairlight_dataset.scene.figure import build_figure
from hairlight_dataset.scene.portrait import SITTER
from hairlight_dataset.scene.stage import set_stage
from hairlight_dataset.scene.studio import STUDIO

SHEET = Path(__file__).parent.parent / "docs" / "images" / "scalp-styles.jpg"
CELL, SAMPLES, YAW = 360, 10, -32
COLOR = {color.name: color for color in COLORS}
DARK_SKINNED = {"coily", "cornrows", "box-braids", "dreadlocks", "short-coily"}
DYED = {"straight": "blond", "curly": "auburn", "braided": "ginger", "bob": "dark-brown", "balding": "salt-and-pepper"}
LONG_VIEW = replace(STUDIO, lens=88, target=(0, 0.05, -0.045), ambient=(0.22, 0.23, 0.25))
CLOSE_VIEW = replace(LONG_VIEW, lens=128, pitch=10, target=(0, 0.05, 0.01))


def is_short(name: str) -> bool:
    return SCALP_STYLES[name].form == "cropped" and name != "coily"


def sitter(name: str) -> Identity:
    is_dark = name in DARK_SKINNED
    person = replace(draw_identity(0, 0), age=50 if SCALP_STYLES[name].recession else 28) if is_short(name) else SITTER
    shape = HeadShape(masculinity=1, features=()) if is_short(name) else person.shape
    return replace(
        person,
        shape=replace(shape, african=0.8, asian=0) if is_dark else shape,
        skin_tone=7.0 if is_dark else 3.0,
        eye_color="brown",
        makeup=0.0 if is_dark else person.makeup,
        scalp_style=name,
        hair_color=COLOR[DYED.get(name, "dark-brown" if is_dark else "light-brown")],
    )


def render(name: str, file: Path) -> Image.Image:
    clear_scene()
    set_stage(bpy.context.scene, CLOSE_VIEW if is_short(name) else LONG_VIEW, YAW)
    set_up_cycles(bpy.context.scene, CELL, SAMPLES)
    build_figure(sitter(name))
    bpy.context.scene.render.filepath = str(file)
    with quiet():
        bpy.ops.render.render(write_still=True)
    return Image.open(file).convert("RGB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pictures = {style.title: render(name, Path(scratch, "cell.png")) for name, style in SCALP_STYLES.items()}
    contact_sheet(pictures, 6, CELL).save(SHEET, quality=88)
