"""Procedural heads and grooms."""
