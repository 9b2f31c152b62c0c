"""Turns the photos that the artist picks into looks."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from . import thumbnails
from .backend import Backend
from .capture import settings
from .core.errors import HairlightError
from .core.files import read_file
from .core.protocol import MAX_FRAME_BYTES, Encode, Encoded, Failure

# Blender decodes these, and the backend does not.
BLENDERS_OWN = (".exr", ".hdr", ".dpx", ".cin", ".dds", ".rgb", ".sgi")


def _sources() -> Iterator[Any]:
    for owner in (*bpy.data.scenes, *(item for item in bpy.data.objects if item.hairlight.use_own_look)):
        yield from settings.sources(owner.hairlight)


def _ticket(source: Any) -> tuple[int, str, int]:
    return source.id_data.session_uid, source.path_from_id(), source.photo.session_uid


def is_pending(source: Any) -> bool:
    return source.photo is not None and source.photo != source.encoded_photo


def set_look(source: Any, data: str, photo: bpy.types.Image | None = None) -> None:
    source.photo = source.encoded_photo = photo
    source.data = data


def _photo_bytes(image: bpy.types.Image) -> bytes:
    """The file as it was saved, so that its rotation and its color profile count."""
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    if image.source == "FILE" and not image.is_dirty and path.suffix.lower() not in BLENDERS_OWN:
        return bytes(image.packed_file.data) if image.packed_file else read_file(path, MAX_FRAME_BYTES)
    with tempfile.TemporaryDirectory() as folder:
        copy, kind = Path(folder) / "photo.png", image.file_format
        try:
            image.file_format = "PNG"
            image.save(filepath=str(copy), save_copy=True) if bpy.app.version >= (4, 4) else image.save(
                filepath=str(copy)
            )
        except RuntimeError as error:
            raise HairlightError(f"Cannot read {image.name}: Blender has no pixels for it.") from error
        finally:
            image.file_format = kind
        return copy.read_bytes()


class References:
    """Owners and images are known by session id, since undo may replace them while a request is out."""

    def __init__(self) -> None:
        self.error = ""
        self.may_be_pending = True
        self._sent: set[tuple[int, str, int]] = set()

    def pending(self) -> list[Any]:
        waiting = [source for source in _sources() if is_pending(source)] if self.may_be_pending else []
        self.may_be_pending = bool(waiting)
        return waiting

    def forget_requests(self) -> None:
        self._sent.clear()

    def send(self, backend: Backend) -> None:
        for source in self.pending():
            photo, ticket = source.photo, _ticket(source)
            if ticket not in self._sent:
                self._sent.add(ticket)
                try:
                    backend.send(Encode(photo.name, _photo_bytes(photo)), partial(self._receive, ticket))
                except HairlightError as error:
                    self._receive(ticket, Failure(str(error)))

    def _receive(self, ticket: tuple[int, str, int], reply: Encoded | Failure) -> None:
        self._sent.discard(ticket)
        for source in self.pending():
            if ticket != _ticket(source):
                continue
            if isinstance(reply, Failure):  # the look that was there stays
                self.error, source.photo = reply.message, source.encoded_photo
            else:
                self.error = ""
                thumbnails.remember(reply.look, reply.thumbnail)
                set_look(source, reply.look, source.photo)
