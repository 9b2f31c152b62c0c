"""Hairlight: photoreal hair in the viewport, in the color and light of a photo."""

import bpy

from . import (
    datasets,
    finals,
    gallery,
    growing,
    handover,
    importer,
    live,
    operators,
    painting,
    panels,
    photo_tools,
    preferences,
    region_painter,
    relighting,
    remote,
    snapshots,
    style_panels,
    thumbnails,
)
from .capture import settings
from .setup import operators as setup_operators
from .setup import panels as setup_panels

# A module has CLASSES to register, or a `register` and an `unregister` function, or both.
MODULES = (
    remote,
    preferences,
    thumbnails,
    operators,
    importer,
    setup_operators,
    setup_panels,
    panels,
    style_panels,
    gallery,
    region_painter,
    snapshots,
    handover,
    finals,
    growing,
    datasets,
    painting,
    photo_tools,
    relighting,
    live,
)


def register() -> None:
    settings.register()
    for module in MODULES:
        for kind in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(kind)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for kind in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(kind)
    settings.unregister()
