"""Photoreal hair from strands and a reference photo."""
