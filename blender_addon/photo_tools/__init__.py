"""A photo's hair in the Image Editor: its masks, its color and its style."""

from ..growing.menus import HAIRLIGHT_MT_add
from . import hairstyles, recoloring, stored
from .results import Progress, ShowOriginal

CLASSES = (*stored.CLASSES, ShowOriginal, *recoloring.CLASSES, *hairstyles.CLASSES)


def register() -> None:
    stored.register()
    HAIRLIGHT_MT_add.append(hairstyles.add_menu_entry)


def unregister() -> None:
    HAIRLIGHT_MT_add.remove(hairstyles.add_menu_entry)
    stored.unregister()
    Progress.forget()
