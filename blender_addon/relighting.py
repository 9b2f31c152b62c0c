"""A photo's own hair in another look, in the Image Editor."""

CLASSES: tuple[type, ...] = ()
