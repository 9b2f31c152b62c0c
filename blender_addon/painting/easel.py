"""A photo that is being painted. It has one picture in flight, and the newest sketch wins."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from .. import live
from ..core.errors import HairlightError
from ..core.painting_messages import (
    ExportPainting,
    OpenPhoto,
    Paint,
    Painted,
    PaintingRequest,
    PhotoForgotten,
    PhotoKey,
    PhotoOpened,
)
from ..core.protocol import Failure
from ..core.sketch import Sketch
from ..images import find_image, photo_bytes
from ..live import session
from .stored import brush, stored_sketch
from .tiles import Tiles

OPENING = "The photo is still being opened."


def photo_path(image: bpy.types.Image) -> Path:
    return Path(bpy.path.abspath(image.filepath, library=image.library))


def _stamp(image: bpy.types.Image) -> tuple:
    """Changes when the image may have become another picture."""
    saved = None
    with suppress(OSError):
        saved = image.packed_file.size if image.packed_file else photo_path(image).stat().st_mtime_ns
    generated = image.generated_type, image.generated_width, image.generated_height, *image.generated_color
    return image.source, image.is_dirty, generated if image.source == "GENERATED" else saved


class Easel:
    def __init__(self, image: bpy.types.Image, on_change: Callable[[], None]) -> None:
        self.uid, self._stamp, self._on_change = image.session_uid, _stamp(image), on_change
        self.opened: PhotoOpened | None = None
        self.photo: Tiles | None = None
        self.picture: Tiles | None = None
        self.draft: Sketch | None = None  # the sketch while a brush is on it
        self.tasks: list[str] = []  # what the backend is doing for the buttons
        self.error = self.task_error = ""
        self.is_waiting = self._has_lost_backend = False
        self._asked: Sketch | None = None
        self._key, self._file, self._version = PhotoKey(image.name), b"", ""
        try:
            self._file = photo_bytes(image)
        except HairlightError as error:
            self.error = str(error)
            return
        self.is_waiting = True
        self._send(OpenPhoto(replace(self._key, file=self._file)), self._open)

    def is_current(self, image: bpy.types.Image) -> bool:
        """Otherwise the photo must be opened again: it has changed, or a backend that failed has been restarted."""
        may_retry = self._has_lost_backend and not session.backend.failure
        return self.draft is not None or (self._stamp == _stamp(image) and not may_retry)

    def sketch(self) -> Sketch:
        image = find_image(self.uid)
        if not (image and self.opened):
            raise HairlightError(self.error or OPENING)
        return self.draft or self.fitting(stored_sketch(image, self.opened.blank))

    def sketch_at(self, place: tuple[float, float]) -> Sketch:
        """In a photo of several people, a sketch belongs to the face where it was begun."""
        sketch = self.sketch()
        if not (self.opened and self.opened.faces) or sketch.mask.any():
            return sketch
        nearest = min(self.opened.faces, key=lambda face: math.dist(place, (face.x, face.y)) / face.width)
        return replace(sketch, anchor=nearest, cells=b"")

    def fitting(self, sketch: Sketch) -> Sketch:
        if not self.opened:
            raise HairlightError(self.error or OPENING)
        sketch.require_size(self.opened.blank.size)
        return sketch

    @property
    def shown(self) -> Tiles | None:
        return self.picture if brush().shows_hair else self.photo

    @property
    def status(self) -> str:
        """What went wrong, or what the artist is waiting for."""
        waiting = self.tasks[0] if self.tasks else "" if self.opened else "Opening the photo"
        return self.error or self.task_error or (waiting and f"{waiting}...")

    def advance(self) -> None:
        """Asks for the newest sketch's picture, unless one is on its way."""
        if self.is_waiting or not self.opened:
            return
        try:
            sketch = self.sketch()
        except HairlightError as error:
            if self.error != str(error):
                self.error, self._asked = str(error), None
                self._on_change()
            return
        if sketch is not self._asked:
            self._asked, self.is_waiting = sketch, True
            self._send(Paint(self._key, sketch, self._version), self._show)

    def run(self, task: str, make_request: Callable[[PhotoKey], PaintingRequest], use: Callable[[Any], None]) -> None:
        """`task` names it in the panel. If it fails, or `use` does, the panel gives the cause."""
        request = make_request(self._key)

        def finish(reply: Any) -> None:
            self.tasks.remove(task)
            try:
                if isinstance(reply, Failure):
                    raise HairlightError(reply.message)
                use(reply)
            except HairlightError as error:
                self.task_error = str(error)
                if isinstance(request, ExportPainting):  # which outlasts the file, and so this easel's panel
                    print(sentence := f"{task} failed: {error}", file=sys.stderr)
                    if not find_image(self.uid):
                        session.notice = sentence

        self._send(request, finish)
        self.tasks.append(task)
        self.task_error = ""

    def _send(self, request: PaintingRequest, on_reply: Callable[[Any], None]) -> None:
        def receive(reply: Any) -> None:
            if isinstance(reply, PhotoForgotten):
                return self._send(replace(request, photo=replace(request.photo, file=self._file)), on_reply)
            self._has_lost_backend = bool(session.backend.failure)
            on_reply(reply)
            self.advance()
            self._on_change()

        session.errands.add(request, receive, is_lasting=isinstance(request, ExportPainting))
        if not session.backend.failure:
            session.errands.advance(session.backend)
        live.wake()

    def _open(self, reply: PhotoOpened | Failure) -> None:
        self.is_waiting, self.error = False, reply.message if isinstance(reply, Failure) else ""
        if isinstance(reply, PhotoOpened):
            self.opened, self._key = reply, replace(self._key, digest=reply.digest)
            self.photo, self.picture = Tiles(reply.pixels), Tiles(reply.pixels.copy())

    def _show(self, reply: Painted | Failure) -> None:
        self.is_waiting, self.error = False, reply.message if isinstance(reply, Failure) else ""
        if isinstance(reply, Painted) and self.picture:
            self.picture.patch(reply.origin, reply.pixels)
            self._version = reply.version
