"""The parts of a style that may each come from another look. They stand apart so that naming them loads no numpy."""

SLOTS = ("color", "lighting", "structure")
