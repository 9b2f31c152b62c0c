"""Turns the photos that the artist picks into looks."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from . import thumbnails
from .backend import Backend
from .core.errors import HairlightError
from .core.files import read_file
from .core.protocol import MAX_FRAME_BYTES, Encode, Encoded, Failure

# Blender decodes these, and the backend does not.
BLENDERS_OWN = (".exr", ".hdr", ".dpx", ".cin", ".dds", ".rgb", ".sgi")


def _owners() -> Iterator[Any]:
    yield from bpy.data.scenes
    yield from bpy.data.objects


def is_pending(slot: Any) -> bool:
    return slot.photo is not None and slot.photo != slot.encoded_photo


def set_look(slot: Any, data: str, photo: bpy.types.Image | None = None) -> None:
    slot.photo = slot.encoded_photo = photo
    slot.data = data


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
        self._sent: set[tuple[int, int]] = set()

    def pending(self) -> list[Any]:
        owners = [owner for owner in _owners() if is_pending(owner.hairlight.look)] if self.may_be_pending else []
        self.may_be_pending = bool(owners)
        return owners

    def forget_requests(self) -> None:
        self._sent.clear()

    def send(self, backend: Backend) -> None:
        for owner in self.pending():
            photo = owner.hairlight.look.photo
            ticket = owner.session_uid, photo.session_uid
            if ticket not in self._sent:
                self._sent.add(ticket)
                try:
                    backend.send(Encode(photo.name, _photo_bytes(photo)), partial(self._receive, ticket))
                except HairlightError as error:
                    self._receive(ticket, Failure(str(error)))

    def _receive(self, ticket: tuple[int, int], reply: Encoded | Failure) -> None:
        self._sent.discard(ticket)
        for owner in self.pending():
            slot = owner.hairlight.look
            if ticket != (owner.session_uid, slot.photo.session_uid):
                continue
            if isinstance(reply, Failure):  # the look that was there stays
                self.error, slot.photo = reply.message, slot.encoded_photo
            else:
                self.error = ""
                thumbnails.remember(reply.look, reply.thumbnail)
                set_look(slot, reply.look, slot.photo)
