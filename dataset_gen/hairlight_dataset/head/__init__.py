"""Heads as arrays: their shape, skin, brows and landmarks."""
