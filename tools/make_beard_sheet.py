"""Renders every beard style with Cycles into docs/images/beard-styles.jpg. Usage: python tools/make_beard_sheet.py"""

import tempfile
from dataclasses import replace
from pathlib import Path

import bpy
from PIL import Image

from hairlight.capture.hair_shading import add_hair, hair_material
from hairlight.core.pigment import COLORS, HairColor
from hairlight.demo import contact_sheet
from hairlight_dataset.beard.growing import grow_beard
from hairlight_dataset.beard.styles import BEARDS, BeardStyle
from hairlight_dataset.engines.building import set_up_cycles
from hairlight_dataset.head.clothes import Garment
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.scene.figure import Figure, build_figure
from hairlight_dataset.scene.stage import set_stage
from hairlight_dataset.scene.staging import Light, Staging

SHEET = Path(__file__).parent.parent / "docs" / "images" / "beard-styles.jpg"
CELL, COLUMNS, SAMPLES = 320, 5, 10
WHITE = (1.0, 1.0, 1.0)
STAGING = Staging(
    setup="studio",
    lens=152,
    distance=1.0,
    pitch=0,
    lights=(Light("Key", 30, 25, 40, 0.9, WHITE), Light("Rim", -135, 20, 30, 0.5, WHITE)),
    ambient=(0.33, 0.34, 0.36),
    background="plain",
    target=(0, 0.012, -0.094),
)


def seat_man(size: int, staging: Staging = STAGING, yaw: float = -24) -> Figure:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    set_up_cycles(bpy.context.scene, size, SAMPLES)
    bpy.context.scene.render.use_persistent_data = True
    set_stage(bpy.context.scene, staging, yaw)
    clothes = (Garment("crew", "jersey", (0.1, 0.16, 0.26)),)
    return build_figure(
        replace(
            draw_identity(0, 12),
            skin_tone=3.5,
            scalp_style="crew",
            hair_color=COLORS[0],
            clothes=clothes,
        )
    )


def photograph(man: Figure, style: BeardStyle, color: HairColor = COLORS[0]) -> Image.Image:
    scene = bpy.context.scene
    beard = add_hair("Beard", grow_beard(man.head, style, seed=0), hair_material("Beard", color), scene.collection)
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "beard.png")
        bpy.ops.render.render(write_still=True)
        bpy.data.hair_curves.remove(beard.data)
        return Image.open(scene.render.filepath).convert("RGB")


if __name__ == "__main__":
    sitter = seat_man(CELL)
    pictures = {style.title: photograph(sitter, style) for style in BEARDS.values()}
    contact_sheet(pictures, COLUMNS, CELL).save(SHEET, quality=76, optimize=True)
