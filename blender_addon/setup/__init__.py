"""Installing, checking and removing the backend. This file imports nothing: worker.py runs outside Blender."""
