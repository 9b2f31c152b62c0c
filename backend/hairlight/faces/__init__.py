"""Finds faces in photos and fits beard styles to them."""
