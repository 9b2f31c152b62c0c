"""Keeps the measurements of a video's hair from flickering."""

import numpy as np
from numpy.typing import ArrayLike

from ..core.strands import Floats

KEPT = 0.9  # of the past, each frame
CUT = 0.25  # a jump of the hair's mean log color that only a cut to another shot makes


class Memory:
    """A new one, as a photo has, gives back what it is given."""

    def __init__(self) -> None:
        self._past: dict[str, Floats] = {}

    def steadied(self, name: str, value: ArrayLike) -> Floats:
        now = np.asarray(value, np.float32)
        self._past[name] = now + np.float32(KEPT) * (self._past.get(name, now) - now)
        return self._past[name]

    def watch_for_cut(self, tint: Floats) -> None:
        if np.abs(tint - self._past.get("last tint", tint)).max() > CUT:
            self._past.clear()
        self._past["last tint"] = tint
