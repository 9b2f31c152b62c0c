"""Add > Hairlight in the 3D Viewport: heads, beards and scalp hair."""

import bpy

from . import orders
from .menus import MENUS, add_menu_entry
from .operators import AddBeard, AddHair, AddHead

CLASSES = (AddHead, AddBeard, AddHair, *MENUS)


def register() -> None:
    bpy.types.VIEW3D_MT_add.append(add_menu_entry)
    orders.register()


def unregister() -> None:
    orders.unregister()
    bpy.types.VIEW3D_MT_add.remove(add_menu_entry)
