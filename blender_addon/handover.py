"""Hands a look over to Cycles: its material and its lamps."""

CLASSES: tuple[type, ...] = ()
