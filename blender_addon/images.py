"""Blender's images as the backend takes them: a file's bytes, and the hair region that the artist has marked."""

import base64
import tempfile
import zlib
from pathlib import Path

import bpy
import numpy as np

from .core.errors import HairlightError
from .core.files import read_file
from .core.photo_messages import Mask
from .core.wire import MAX_MESSAGE_BYTES

# Blender decodes these, and the backend does not.
BLENDERS_OWN = (".exr", ".hdr", ".dpx", ".cin", ".dds", ".rgb", ".sgi")


def find_image(session_uid: int) -> bpy.types.Image | None:
    """Undo may replace an image while a request is out, but not its session id."""
    return next((image for image in bpy.data.images if image.session_uid == session_uid), None)


def load_photo(path: str) -> bpy.types.Image:
    try:
        return bpy.data.images.load(path, check_existing=True)
    except RuntimeError as error:
        raise HairlightError(f"Cannot read {path}: it is missing, or cannot be opened.") from error


def photo_bytes(image: bpy.types.Image) -> bytes:
    """The file as it was saved, so that its rotation and its color profile count."""
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    if image.source == "FILE" and not image.is_dirty and path.suffix.lower() not in BLENDERS_OWN:
        if image.packed_file:
            return bytes(image.packed_file.data)
        if path.exists() or not image.has_data:  # Blender may still hold the pixels of a file that has moved
            return read_file(path, MAX_MESSAGE_BYTES)
    if not image.size[0]:
        raise HairlightError(f"Cannot read {image.name}: Blender has no pixels for it.")
    # Before 4.4, saving an image itself marks its edits as saved, and makes a generated one a missing file.
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    copy = bpy.data.images.new("Hairlight", *image.size, alpha=True, float_buffer=image.is_float)
    try:
        copy.pixels.foreach_set(pixels)
        with tempfile.TemporaryDirectory() as folder:
            copy.file_format, path = "PNG", Path(folder) / "photo.png"
            copy.save(filepath=str(path))
            return path.read_bytes()
    except (OSError, RuntimeError) as error:
        raise HairlightError(f"Cannot write a temporary copy of {image.name}: the disk may be full.") from error
    finally:
        bpy.data.images.remove(copy)


def store_region(image: bpy.types.Image, region: Mask | None) -> None:
    """None goes back to the region that the segmenter finds."""
    if region is None:
        image.hairlight.region = ""
    else:
        bits = base64.b64encode(zlib.compress(np.packbits(region).tobytes())).decode()
        image.hairlight.region = f"{region.shape[1]} {region.shape[0]} {bits}"


def stored_region(image: bpy.types.Image) -> Mask | None:
    if not image.hairlight.region:
        return None
    try:
        width, height, text = image.hairlight.region.split()
        bits = np.unpackbits(np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8))
        return bits[: int(width) * int(height)].reshape(int(height), int(width)) > 0
    except (ValueError, zlib.error) as error:
        raise HairlightError(f"The region marked in {image.name} is damaged, so mark it again.") from error
