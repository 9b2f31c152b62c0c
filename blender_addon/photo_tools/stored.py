"""What a .blend stores for these tools: `hairlight_recolor` on scenes, and `hairlight_photo` on images."""

import bpy
from bpy.props import (
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)

# Blender stores an enum's number, so these never change.
PARTS = (
    ("hair", "Hair", "The hair on the scalp", 0),
    ("beard", "Beard", "The beard and the moustache", 1),
    ("both", "Both", "The scalp's hair and the beard", 2),
)
TARGETS = (
    ("COLOR", "Color", "Give the hair this mean color", 0),
    ("PHOTO", "Photo", "Give the hair the color of another photo's, from its shadows to its highlights", 1),
)
METHODS = (
    ("network", "Network", "The renderer's color stage, which varies the hue over the hair", 0),
    ("table", "Table", "One color for each brightness", 1),
)


class HairlightRecolor(bpy.types.PropertyGroup):
    part: EnumProperty(name="Part", description="What to recolor or to mask", items=PARTS, options=set())
    target: EnumProperty(name="To", description="Where the new color comes from", items=TARGETS, options=set())
    color: FloatVectorProperty(
        name="Color",
        description="The mean of the new color; shadows and highlights lie to each side of it",
        subtype="COLOR_GAMMA",
        default=(0.45, 0.2, 0.1),
        min=0,
        max=1,
        options=set(),
    )
    reference: PointerProperty(type=bpy.types.Image, name="Reference", description="The hair to take the color from")
    method: EnumProperty(name="Method", description="How brightness becomes color", items=METHODS, options=set())


class HairlightScore(bpy.types.PropertyGroup):
    value: FloatProperty(description="How likely the photo's hair is to have the style of this name")


class HairlightPhoto(bpy.types.PropertyGroup):
    scores: CollectionProperty(type=HairlightScore)  # the photo's own style first
    recolored_part: StringProperty(description="What was recolored to make this image")
    recolored_from: PointerProperty(type=bpy.types.Image, description="The image that it was recolored in")


CLASSES = (HairlightRecolor, HairlightScore, HairlightPhoto)


def register() -> None:
    bpy.types.Scene.hairlight_recolor = PointerProperty(type=HairlightRecolor)
    bpy.types.Image.hairlight_photo = PointerProperty(type=HairlightPhoto)


def unregister() -> None:
    del bpy.types.Scene.hairlight_recolor, bpy.types.Image.hairlight_photo
