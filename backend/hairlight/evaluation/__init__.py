"""Measures the models as people use them. See docs/models.md."""
