"""Facial hair, grown on a head."""
