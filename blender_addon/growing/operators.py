"""The operators of Add > Hairlight, with their redo panels."""

from dataclasses import asdict
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from ..catalog import BEARD_ITEMS, SCALP_ITEMS
from ..core.errors import HairlightError
from ..core.growing_messages import LIMITS
from ..core.pigment import COLORS, HairColor
from . import orders
from .surfaces import selected_head

CUSTOM = "custom"
COLOR_ITEMS = [
    *((color.name, color.name.replace("-", " ").capitalize(), "A natural hair color") for color in COLORS),
    (CUSTOM, "Custom", "Set the melanin, the redness and the share of gray"),
]


def _limited(name: str, description: str, default: float = 1, kind: Any = FloatProperty) -> Any:
    low, high = LIMITS[name]
    return kind(name=name.replace("_", " ").title(), description=description, default=default, min=low, max=high)


def _masculinity(default: float) -> Any:
    return _limited("masculinity", "From a woman's features, at 0, to a man's, at 1", default)


def _share(name: str, description: str, default: float) -> Any:
    return FloatProperty(name=name, description=description, default=default, min=0, max=1, subtype="FACTOR")


class Adding:
    """Each operator may add a head."""

    bl_options = {"REGISTER", "UNDO"}
    # What Blender's Operator and the subclasses provide.
    layout: bpy.types.UILayout
    report: Any
    masculinity: float

    seed: _limited("seed", "Each number gives another variation", 0, IntProperty)
    random_person: BoolProperty(name="Random Age and Skin", description="Draw both from the seed", default=True)
    age: _limited("age", "The age of a new head, in years", 30, IntProperty)
    skin_tone: _limited("skin_tone", "From 1, the palest, to 10, the darkest", 4)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.mode == "OBJECT" and not context.collection.library

    def order(self, context: bpy.types.Context) -> bpy.types.Object:
        person = {"seed": self.seed, "masculinity": self.masculinity}
        if not self.random_person:
            person |= {"age": self.age, "skin_tone": self.skin_tone}
        head = orders.place(context, "Head", bpy.data.meshes, {"request": person})
        head.location = context.scene.cursor.location
        return head

    def execute(self, context: bpy.types.Context) -> set[str]:
        added = self.order(context)
        name = added.name
        try:
            orders.start()
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for selected in context.selected_objects:
            selected.select_set(False)
        context.view_layer.objects.active = context.view_layer.objects[name]
        context.active_object.select_set(True)
        return {"FINISHED"}

    def draw_person(self) -> None:
        self.layout.prop(self, "masculinity", slider=True)
        self.layout.prop(self, "random_person")
        if not self.random_person:
            self.layout.prop(self, "age")
            self.layout.prop(self, "skin_tone", slider=True)


class AddHead(Adding, bpy.types.Operator):
    """Add a life-size head with painted skin, eyes and brows"""

    bl_idname, bl_label = "hairlight.add_head", "Add Head"

    masculinity: _masculinity(1)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "seed")
        self.draw_person()


class Growing(Adding):
    kind: str
    object_name: str
    styles: list[tuple[str, str, str]]
    style: str

    length: _limited("length", "Times the style's own length")
    density: _limited("density", "Times the style's own number of strands")
    curl: _limited("curl", "0 straightens the hair, 1 is the style's own curl, and 2 curls it more")
    color: EnumProperty(name="Color", description="The color of the hair's material", items=COLOR_ITEMS)
    melanin: _share("Melanin", "From white through blond and brown to black", 0.6)
    redness: _share("Redness", "The share of the melanin that is red", 0.4)
    gray: _share("Gray", "The share of the strands that are white", 0)
    adds_head: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        style = next(description for name, _, description in cls.styles if name == properties.style)
        return f"{style}.\n{cls.__doc__}"

    def order(self, context: bpy.types.Context) -> bpy.types.Object:
        head = selected_head(context)
        self.adds_head = head is None
        head = head or super().order(context)
        request = {name: getattr(self, name) for name in ("kind", "style", "length", "density", "curl", "seed")}
        custom = HairColor(CUSTOM, self.melanin, self.redness, self.gray)
        color = next((color for color in COLORS if color.name == self.color), custom)
        hair = orders.place(
            context, self.object_name, bpy.data.hair_curves, {"request": request, "color": asdict(color)}
        )
        hair.parent = head
        return hair

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        shades = ("melanin", "redness", "gray") if self.color == CUSTOM else ()
        for option in ("style", "length", "density", "curl", "color", *shades, "seed"):
            self.layout.prop(self, option)
        if self.adds_head:
            self.layout.separator()
            self.draw_person()


class AddBeard(Growing, bpy.types.Operator):
    """Grow a beard on the selected head, or on a new one"""

    bl_idname, bl_label = "hairlight.add_beard", "Add Beard"
    kind, object_name, styles = "beard", "Beard", BEARD_ITEMS

    style: EnumProperty(name="Style", description="The cut of the beard", items=BEARD_ITEMS)
    masculinity: _masculinity(1)


class AddHair(Growing, bpy.types.Operator):
    """Grow a hairstyle on the selected head, or on a new one"""

    bl_idname, bl_label = "hairlight.add_hair", "Add Hair"
    kind, object_name, styles = "scalp", "Hair", SCALP_ITEMS

    style: EnumProperty(name="Style", description="The cut of the hair", items=SCALP_ITEMS, default="wavy")
    masculinity: _masculinity(0)
