"""What one viewport shows on each side of the wipe, besides its live picture."""

import time
from collections.abc import Hashable
from typing import Any

import bpy

from .backdrop import appearance, draw_backdrop
from .backend import Backend
from .capture.grooms import Snapshot
from .capture.settings import BLENDERS_HAIR, wipe_sides
from .core.view import Box, View
from .holding import Holdings
from .viewport import REST, SMOOTH, Card, Viewport, card_corners

Span = tuple[float, float]  # from left to right, as shares of the viewport's width


class Wipe:
    def __init__(self) -> None:
        self.held: dict[str, Viewport] = {}  # by the snapshot's token
        self.backdrop: Card | None = None
        self._wanted: tuple[Hashable, View, Snapshot] | None = None
        self._drawn: Hashable = None
        self._wanted_at, self._is_slow = 0.0, False

    def update_held(
        self, backend: Backend, holdings: Holdings, depsgraph: bpy.types.Depsgraph, live: Snapshot, view: View
    ) -> None:
        """It draws, so a GPU context must be active."""
        stored = depsgraph.scene.original.hairlight
        shown = {side.token: side for side in wipe_sides(stored) if not isinstance(side, str)}
        self.held = {token: self.held.get(token) or Viewport() for token in shown}
        for token, viewport in self.held.items():
            if not viewport.is_waiting:
                viewport.update(backend, holdings.seen(shown[token], live, depsgraph), view, stored.stage)

    def want_backdrop(self, view: View, live: Snapshot, revision: int) -> None:
        if not self._wanted or self._wanted[0] != (view.key, revision):
            self._wanted_at = time.monotonic()
        self._wanted = (view.key, revision), view, live

    def needs_backdrop(self, space: Any) -> bool:
        """A slow one, as EEVEE's can be, waits until things have stopped moving."""
        if self._is_slow and time.monotonic() - self._wanted_at < REST:
            return False
        return self._wanted is not None and (self._wanted[0], appearance(space)) != self._drawn

    def draw_backdrop(self, depsgraph: bpy.types.Depsgraph, space: Any, region: bpy.types.Region) -> None:
        """Blender's hair must be hidden."""
        assert self._wanted
        key, view, live = self._wanted
        self._drawn, started = (key, appearance(space)), time.monotonic()
        corners = card_corners(view, Box(0, 0, view.width, view.height), live)
        self.backdrop = Card(draw_backdrop(depsgraph, space, region, view), corners)
        self._is_slow = time.monotonic() - started > SMOOTH

    def drop_backdrop(self) -> None:
        self.backdrop = self._wanted = self._drawn = None

    def cards(self, stored: Any, live: Viewport) -> list[tuple[Card, Span]]:
        """What to draw, from back to front. Blender's own hair is what shows where nothing is drawn."""
        cards: list[tuple[Card, Span]] = []
        for side, span in zip(wipe_sides(stored), ((0, stored.wipe_position), (stored.wipe_position, 1)), strict=True):
            if side != BLENDERS_HAIR:
                viewport = live if isinstance(side, str) else self.held.get(side.token)
                cards += [(card, span) for card in (self.backdrop, viewport and viewport.card) if card]
        return cards
