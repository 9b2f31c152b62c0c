"""What Blender stores: each photo's sketch, which it saves and undoes, and the brush, which it does not."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..core.sketch import BROWN, RANGES, Sketch
from ..core.sketch_samples import LIBRARY

SLIDERS = ("kind", "color", *RANGES)
COPIED = "copied"
LEAST_RADIUS, MOST_RADIUS = 2, 500


def _share(name: str, description: str, default: float) -> Any:
    return FloatProperty(name=name, description=description, default=default, min=0, max=1, subtype="FACTOR")


def _color(name: str, description: str) -> Any:
    return FloatVectorProperty(name=name, description=description, default=BROWN, min=0, max=1, subtype="COLOR_GAMMA")


def _radius(description: str, default: int) -> Any:
    return IntProperty(
        name="Radius", description=description, default=default, min=LEAST_RADIUS, max=MOST_RADIUS, subtype="PIXEL"
    )


class HairlightSketch(bpy.types.PropertyGroup):
    """The sliders override `data`, so that dragging one does not write the whole sketch again and again."""

    data: StringProperty(description="The sketch, as in a sketch file")
    kind: EnumProperty(
        name="Kind",
        items=[
            ("beard", "Beard", "Coarse hair that grows toward the chin"),
            ("scalp", "Scalp", "Fine hair that falls from a parting"),
        ],
    )
    color: _color("Color", "The color of all the hair. Strokes stay as much lighter, darker or redder as they were")
    length: FloatProperty(
        name="Length",
        description="In millimeters: 1 for stubble, 6 for a short beard, 20 for a full one",
        default=Sketch.length,
        min=RANGES["length"][0],
        max=RANGES["length"][1],
        soft_max=100,
        step=50,
        precision=1,
    )
    density: _share("Density", "From a few hairs to none of the skin showing", Sketch.density)
    curl: _share("Curl", "From straight to tightly coiled", Sketch.curl)
    gray: _share("Gray", "The share of white hairs", Sketch.gray)
    seed: IntProperty(name="Seed", description="Grows other hairs from the same sketch", min=0)
    reference: PointerProperty(
        type=bpy.types.Image, name="Reference", description="A photo to pick colors and copy strokes from"
    )


class HairlightBrush(bpy.types.PropertyGroup):
    radius: _radius("The radius of the brushes for the mask and the fields, on screen (F)", 36)
    fine_radius: _radius("The radius of the brushes for single strokes and of the color picker, on screen (F)", 10)
    strength: _share("Strength", "How much one pass of the brush changes (Shift F)", 1)
    hardness: _share("Hardness", "At a soft edge of the mask the hair thins out, as real hair does", 0.15)
    pressure_radius: BoolProperty(
        name="Radius Pressure", description="A light touch of the pen makes the brush smaller"
    )
    pressure_strength: BoolProperty(
        name="Strength Pressure", description="A light touch of the pen makes the brush weaker", default=True
    )
    color: _color("Color", "The color that strokes get. S picks it from the picture")
    opacity: _share("Opacity", "Under a transparent stroke the hair is sparse, and the skin shows", 1)
    extends_mask: BoolProperty(
        name="Extend Mask", description="Paint the mask along the stroke, since hair shows only there", default=True
    )
    sample: EnumProperty(
        name="Sample",
        description="The pattern of strokes that the brush lays down",
        items=[
            *((name, name.capitalize(), recipe.description) for name, recipe in LIBRARY.items()),
            (COPIED, "Copied", "The region last taken with the Copy Strokes tool"),
        ],
    )
    keeps_colors: BoolProperty(
        name="With Colors", description="Paste the sample's colors too, and not its shape alone", default=True
    )
    size: FloatProperty(
        name="Size", description="At 1 the sample is as large as on its own face", default=1, min=0.2, max=5
    )
    is_mirrored: BoolProperty(name="Mirror", description="Swap the sample's left and right")
    shows_hair: BoolProperty(name="Hair", description="Show the painted hair, and not the plain photo", default=True)
    shows_mask: BoolProperty(name="Mask", description="Always show the mask, and not only while you paint it")
    shows_strokes: BoolProperty(name="Strokes", description="Always show the strokes, and not only while you edit them")
    back: StringProperty(description="The name of the photo whose reference is shown")


def brush() -> Any:
    return bpy.context.window_manager.hairlight_brush


def stored_sketch(image: bpy.types.Image, blank: Sketch) -> Sketch:
    """The same object, until something changes."""
    stored = image.hairlight_sketch
    values = (tuple(stored.color) if name == "color" else getattr(stored, name) for name in SLIDERS)
    return _adjusted(_parsed(stored.data) if stored.data else blank, *values)


@lru_cache(8)
def _parsed(data: str) -> Sketch:
    return Sketch.from_json(data)


@lru_cache(8)
def _adjusted(sketch: Sketch, *values: Any) -> Sketch:
    changes = {name: new for name, new in zip(SLIDERS, values, strict=True) if new != _held(getattr(sketch, name))}
    return replace(sketch.recolored(changes["color"]) if "color" in changes else sketch, **changes)


def _held(value: Any) -> Any:
    """As a property holds it. Its rounding must not count as a change."""
    if isinstance(value, tuple):
        return tuple(map(_held, value))
    return float(np.float32(value)) if isinstance(value, float) else value


def store_sketch(image: bpy.types.Image, sketch: Sketch) -> None:
    image.hairlight_sketch.data = sketch.to_json()
    for name in SLIDERS:
        setattr(image.hairlight_sketch, name, getattr(sketch, name))
    image.use_fake_user = True  # or the .blend would drop a photo that no editor shows


CLASSES = (HairlightSketch, HairlightBrush)


def register() -> None:
    bpy.types.Image.hairlight_sketch = PointerProperty(type=HairlightSketch)
    bpy.types.WindowManager.hairlight_brush = PointerProperty(type=HairlightBrush)


def unregister() -> None:
    del bpy.types.Image.hairlight_sketch, bpy.types.WindowManager.hairlight_brush
