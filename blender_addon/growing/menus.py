"""The entries in the viewport's Add menu."""

import bpy

from ..catalog import BEARD_ITEMS, SCALP_ITEMS
from .operators import AddBeard, AddHair, AddHead

COLUMN_HEIGHT = 18


def _draw_styles(layout: bpy.types.UILayout, operator: str, items: list[tuple[str, str, str]]) -> None:
    layout.operator_context = "EXEC_REGION_WIN"
    row, items = layout.row(), sorted(items, key=lambda item: item[1])
    for start in range(0, len(items), COLUMN_HEIGHT):
        column = row.column()
        for name, title, _ in items[start : start + COLUMN_HEIGHT]:
            column.operator(operator, text=title).style = name


class HAIRLIGHT_MT_add_beard(bpy.types.Menu):
    """Grow a beard on the selected head, or on a new one"""

    bl_label = "Beard"

    def draw(self, context: bpy.types.Context) -> None:
        _draw_styles(self.layout, AddBeard.bl_idname, BEARD_ITEMS)


class HAIRLIGHT_MT_add_hair(bpy.types.Menu):
    """Grow a hairstyle on the selected head, or on a new one"""

    bl_label = "Hair"

    def draw(self, context: bpy.types.Context) -> None:
        _draw_styles(self.layout, AddHair.bl_idname, SCALP_ITEMS)


class HAIRLIGHT_MT_add(bpy.types.Menu):
    """Add a head, a beard or a hairstyle"""

    bl_label = "Hairlight"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator(AddHead.bl_idname, text="Head", icon="USER")
        self.layout.menu(HAIRLIGHT_MT_add_beard.__name__, icon="STRANDS")
        self.layout.menu(HAIRLIGHT_MT_add_hair.__name__, icon="OUTLINER_OB_CURVES")


MENUS = (HAIRLIGHT_MT_add_beard, HAIRLIGHT_MT_add_hair, HAIRLIGHT_MT_add)


def add_menu_entry(self: bpy.types.Menu, context: bpy.types.Context) -> None:
    self.layout.separator()
    self.layout.menu(HAIRLIGHT_MT_add.__name__, icon="OUTLINER_OB_CURVES")
