"""A picture of any size as textures. Only what is on screen goes to the GPU, at the screen's resolution."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from ..core.frame import Pixels
from ..core.gestures import Bounds
from ..viewport import Card

SIDE = 256  # texels
MOST_TAPS = 4  # a texel is the mean of at most this many pixels each way


class Tiles:
    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self._cards: dict[tuple[int, int, int], Card] = {}  # by pixels to the texel, column and row

    def patch(self, origin: tuple[int, int], pixels: Pixels) -> None:
        if not pixels.size:
            return
        (left, top), (height, width) = origin, pixels.shape[:2]
        self.pixels[top : top + height, left : left + width] = pixels
        bounds = np.array([origin, (left + width, top + height)])
        for step in {key[0] for key in self._cards}:
            for key in self._keys(bounds, step):
                self._cards.pop(key, None)

    def cards(self, seen: Bounds, zoom: float) -> list[Card]:
        """Their corners are in the picture's pixels."""
        keys = list(self._keys(seen, 2 ** max(math.floor(0.1 - math.log2(zoom)), 0)))
        if len(self._cards) > 4 * len(keys) + 64:
            self._cards = {key: self._cards[key] for key in keys if key in self._cards}
        self._cards |= {key: self._card(*key) for key in keys if key not in self._cards}
        return [self._cards[key] for key in keys]

    def _keys(self, bounds: Bounds, step: int) -> Iterator[tuple[int, int, int]]:
        low, high = bounds.clip(0, self.pixels.shape[1::-1]) / (SIDE * step)
        return product([step], range(int(low[0]), math.ceil(high[0])), range(int(low[1]), math.ceil(high[1])))

    def _card(self, step: int, column: int, row: int) -> Card:
        left, top, taps = column * SIDE * step, row * SIDE * step, min(step, MOST_TAPS)
        part, stride = self.pixels[top : top + SIDE * step, left : left + SIDE * step], step // taps
        # As one number, a pixel is copied four times as fast.
        words = part.view(np.uint32)[::stride, ::stride, 0]
        padded = np.pad(words, [(0, -side % taps) for side in words.shape], "edge")[..., None].view(np.uint8)
        rows = np.add.reduce([padded[tap::taps] for tap in range(taps)], dtype=np.uint16)
        sums = np.add.reduce([rows[:, tap::taps] for tap in range(taps)], dtype=np.uint16)
        # Neighbors overlap a little, so that rounding opens no crack between them.
        right, bottom = left + part.shape[1] + step / 100, top + part.shape[0] + step / 100
        corners = np.array([(left, bottom, 0), (right, bottom, 0), (left, top, 0)])
        return Card(((sums + taps**2 // 2) // taps**2).astype(np.uint8), corners)
