"""What Blender and the backend share. It needs numpy and zmq alone, and is copied into the add-on."""

__version__ = "0.1.0"
