"""Final frames, from the Render menu."""

CLASSES: tuple[type, ...] = ()
