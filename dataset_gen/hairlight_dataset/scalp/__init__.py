"""Scalp hair, grown on a head."""
