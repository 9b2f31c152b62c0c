"""Photoreal hair from strands and a reference photo. The Python interface is `hairlight.api`."""
