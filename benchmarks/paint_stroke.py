"""A brush stroke on a portrait.

From a move of each brush to the changed picture, through a real socket, at 640 x 640. Figures are medians.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import inputs
import numpy as np
from figures import milliseconds, report, run
from serving import connected

from hairlight.core import sketch_editing as editing
from hairlight.core.client import Client
from hairlight.core.frame import Pixels
from hairlight.core.gestures import Gesture
from hairlight.core.painting_messages import FitStyle, OpenPhoto, Paint, PhotoKey
from hairlight.core.sketch import Sketch

SUITE = "speed"
MOVES = 12
# Each goes from the cheek toward the chin, with a radius in millimeters.
BRUSHES = ((editing.draw_stroke, 2), (editing.comb, 10), (editing.paint_color, 10), (editing.erase_mask, 10))
START, END = (-40, 5), (-5, 35)  # millimeters from the mouth


class Stroke:
    """One gesture of a brush, and the picture that follows it."""

    def __init__(self, client: Client, key: PhotoKey, sketch: Sketch, picture: Pixels) -> None:
        self.client, self.key, self.sketch, self.picture, self.version = client, key, sketch, picture, ""
        self.gesture, anchor = Gesture(sketch, (0.7, 0.35, 0.15, 1)), sketch.anchor
        self.places = iter(np.linspace(START, END, MOVES) * anchor.millimeter + (anchor.x, anchor.y))
        self.show()

    def move(self, brush: Callable[[Sketch, Gesture], Sketch], radius: float) -> None:
        x, y = next(self.places)
        self.gesture.touch(x, y, radius * self.sketch.anchor.millimeter)
        self.sketch = brush(self.sketch, self.gesture)
        self.show()

    def show(self) -> None:
        reply: Any = self.client.call(Paint(self.key, self.sketch, self.version))
        (left, top), (height, width), self.version = reply.origin, reply.pixels.shape[:2], reply.version
        self.picture[top : top + height, left : left + width] = reply.pixels


def main() -> None:
    path = inputs.photo(640, 640)
    with connected() as (client, backend):
        call: Callable[[Any], Any] = client.call
        opened = call(OpenPhoto(PhotoKey(path.name, file=path.read_bytes())))
        key = PhotoKey(path.name, opened.digest)
        beard = call(FitStyle(key, "full", opened.blank.color)).sketch
        for brush, radius in BRUSHES:
            move = partial(Stroke(client, key, beard, opened.pixels.copy()).move, brush, radius)
            name = brush.__name__.replace("_", " ").capitalize()
            report(name, milliseconds(move, MOVES - 1, backend=backend), "ms", at_most=150)


if __name__ == "__main__":
    run(main)
