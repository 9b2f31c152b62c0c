"""Turns the photos that the artist picks into looks."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import bpy

from . import thumbnails
from .backend import Backend
from .capture import settings
from .core.errors import HairlightError
from .core.protocol import Encode, Encoded, Failure
from .images import photo_bytes, stored_region

Ticket = tuple[int, str, int, str]


def _sources() -> Iterator[Any]:
    for owner in (*bpy.data.scenes, *(item for item in bpy.data.objects if item.hairlight.use_own_look)):
        yield from settings.sources(owner.hairlight)
    for scene in bpy.data.scenes:
        yield from settings.sources(scene.hairlight.relight)


def _region_text(photo: bpy.types.Image | None) -> str:
    return photo.hairlight.region if photo else ""


def _ticket(source: Any) -> Ticket:
    return source.id_data.session_uid, source.path_from_id(), source.photo.session_uid, _region_text(source.photo)


def is_pending(source: Any) -> bool:
    photo = source.photo
    return photo is not None and (photo != source.encoded_photo or _region_text(photo) != source.encoded_region)


def set_look(source: Any, data: str, photo: bpy.types.Image | None = None) -> None:
    source.photo = source.encoded_photo = photo
    source.data, source.encoded_region, source.refused_photo = data, _region_text(photo), None


class References:
    """Owners and images are known by session id, since undo may replace them while a request is out."""

    def __init__(self) -> None:
        self.error = ""
        self.may_be_pending = True
        self._sent: set[Ticket] = set()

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
                    request = Encode(photo.name, photo_bytes(photo), stored_region(photo))
                    backend.send(request, partial(self._receive, ticket))
                except HairlightError as error:
                    self._receive(ticket, Failure(str(error)))

    def _receive(self, ticket: Ticket, reply: Encoded | Failure) -> None:
        self._sent.discard(ticket)
        for source in self.pending():
            if ticket != _ticket(source):
                continue
            if isinstance(reply, Failure):  # the look that was there stays
                refused = source.photo
                set_look(source, source.data, source.encoded_photo)
                self.error, source.refused_photo = reply.message, refused
            else:
                self.error = ""
                thumbnails.remember(reply.look, reply.thumbnail)
                set_look(source, reply.look, source.photo)
