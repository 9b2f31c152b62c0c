"""Painting beards and hair onto photos, in the Image Editor."""

from . import brushes, buttons, drawing, files, panels, stored, studio, toolbar

CLASSES = (*stored.CLASSES, *brushes.CLASSES, *buttons.CLASSES, *files.CLASSES, *panels.CLASSES)
PARTS = (stored, toolbar, studio, drawing)


def register() -> None:
    for part in PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(PARTS):
        part.unregister()
