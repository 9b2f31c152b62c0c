"""Hairlight: photoreal hair in the viewport, in the color and light of a photo."""

import bpy

from . import importer, live, operators, panels, preferences, thumbnails
from .capture import settings

CLASSES = (*preferences.CLASSES, *operators.CLASSES, *importer.CLASSES, *panels.CLASSES)


def register() -> None:
    settings.register()
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.TOPBAR_MT_file_import.append(importer.menu_entry)
    thumbnails.register()
    live.register()


def unregister() -> None:
    live.unregister()
    thumbnails.unregister()
    bpy.types.TOPBAR_MT_file_import.remove(importer.menu_entry)
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)
    settings.unregister()
