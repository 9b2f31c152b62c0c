"""One viewport's preview: it has one request in flight, and the newest view wins."""

import math
import time
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import gpu
import numpy as np

from .backend import Backend
from .capture import shaders
from .capture.drawing import DRAFT, FULL, StrandCamera, screen_box
from .capture.grooms import Snapshot
from .core.frame import MAX_SIDE, Pixels
from .core.protocol import Failure, Layer, Picture, Render
from .core.view import Box, Matrix, View, transform

SMOOTH = 1 / 15  # seconds; where a full frame takes longer, drafts are shown while things move
REST = 0.3  # seconds without a change before a draft is refined
DRAFT_PIXELS = 200_000
EARLY = 0.8  # of the quickest recent wait for a picture, after which the next is looked for


@dataclass(frozen=True, eq=False)
class Card:
    """A finished picture, standing in the scene where its hair is. It follows the view until the next one comes."""

    pixels: Pixels
    corners: Matrix  # bottom left, bottom right and top left, in the world

    @cached_property
    def texture(self) -> gpu.types.GPUTexture:
        """Blender uploads only floats, so each holds two bytes."""
        return shaders.texture(np.ascontiguousarray(self.pixels).view("<u2").astype(np.float32), "RG32F")


def card_corners(view: View, box: Box, snapshot: Snapshot) -> Matrix:
    near, far = view.clip_range
    distances = [-transform(view.to_camera, groom.centre)[2] - groom.radius / 4 for groom in snapshot.grooms]
    distance = np.clip(min((d for d in distances if d > near), default=near), near + (far - near) * 1e-6, far)
    depth = transform(view.projection, [0, 0, -distance])[2]
    return transform(np.linalg.inv(view.cropped(box).to_clip), [(-1, -1, depth), (1, -1, depth), (-1, 1, depth)])


class Viewport:
    def __init__(self) -> None:
        self.card: Card | None = None
        self.error = ""
        self.frame_seconds = 0.0  # of the last frame, from drawing the strands to receiving the picture
        self.frames = 0
        self.is_waiting = False
        self._has_news = self._is_shown = False
        self._camera = StrandCamera()
        self._pose: Hashable = None  # the view and the shapes of the last request
        self._style: Hashable = None  # its looks and stage
        self._asked_at = self._sent_at = self._received_at = 0.0
        self._waits: deque[float] = deque(maxlen=4)  # for the last pictures
        self._is_draft, self._is_slow = False, True  # until a full frame has been timed

    @property
    def is_settled(self) -> bool:
        return not (self.is_waiting or self._is_draft)

    @property
    def _can_refine(self) -> bool:
        """Not before the draft is on screen, which drawing a full frame would hold up."""
        return self._is_draft and self._is_shown and time.monotonic() - self._asked_at > REST

    @property
    def quiet_seconds(self) -> float:
        """For how long nothing is likely to come of polling."""
        if self.is_waiting:
            return self._sent_at + EARLY * min(self._waits, default=0) - time.monotonic()
        return self._asked_at + REST - time.monotonic()

    def take_due(self) -> bool:
        """Whether the viewport must be drawn again: a picture has arrived, or a draft has rested."""
        is_due, self._has_news = self._has_news or self._can_refine, False
        return is_due

    def clear(self) -> None:
        self.card, self._is_draft = None, False

    def update(self, backend: Backend, snapshot: Snapshot, view: View, stage: str) -> None:
        """Asks for a frame if one is needed. It draws, so a GPU context must be active."""
        pose, style = (view.key, snapshot.shape_key), (snapshot.styles, snapshot.lights, stage)
        if (pose, style) == (self._pose, self._style) and not self._can_refine:
            self._is_shown = True
            return
        is_hurried = time.monotonic() - self._received_at < REST  # a slider is being dragged
        self._is_draft = self._is_slow and (pose != self._pose or (style != self._style and is_hurried))
        self._pose, self._style, self._asked_at = pose, style, time.monotonic()
        scale = min(1, MAX_SIDE / max(view.width, view.height))
        if self._is_draft:
            area = sum(box.width * box.height for box in (screen_box(groom, view) for groom in snapshot.grooms))
            scale = min(scale, math.sqrt(DRAFT_PIXELS / max(area, 1)))
        view = replace(view, width=max(round(view.width * scale), 1), height=max(round(view.height * scale), 1))
        frames = self._camera.capture(snapshot, view, DRAFT if self._is_draft else FULL)
        if not frames:
            return self.clear()
        layers = [Layer(frame, groom.style) for groom, frame in frames]
        backend.send(Render(layers, stage), partial(self._receive, view, snapshot))
        self.is_waiting, self._is_shown, self._sent_at = True, False, time.monotonic()

    def _receive(self, view: View, snapshot: Snapshot, reply: Picture | Failure) -> None:
        self.is_waiting, self._has_news = False, True
        if isinstance(reply, Failure):
            self.error = reply.message
            return self.clear()
        box = Box(*reply.origin, reply.pixels.shape[1], reply.pixels.shape[0])
        self.card, self.error = Card(reply.pixels, card_corners(view, box, snapshot)), ""
        self._received_at = time.monotonic()
        self._waits.append(self._received_at - self._sent_at)
        self.frame_seconds, self.frames = self._received_at - self._asked_at, self.frames + 1
        if not self._is_draft:
            self._is_slow = self.frame_seconds > SMOOTH
