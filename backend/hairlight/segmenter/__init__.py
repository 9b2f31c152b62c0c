"""Finds the hair in a photo."""
