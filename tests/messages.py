"""A small, sound request of every kind. `text` goes into each field that holds free text."""

from dataclasses import replace

import numpy as np

from hairlight.core import growing_messages as growing
from hairlight.core import painting_messages as painting
from hairlight.core import photo_messages as photos
from hairlight.core.frame import OVERVIEW_SIZE, StrandFrame
from hairlight.core.look import load_look
from hairlight.core.protocol import Encode, Hello, Layer, Render
from hairlight.core.sketch import Anchor, Sketch
from hairlight.core.style import Style


def requests(text, photo, size=(96, 96)):
    style = Style.of(replace(load_look("copper"), name=text, weights=text))
    frame = StrandFrame(
        np.full((8, 8, 4), 200, np.uint8), (0, 0), np.full((OVERVIEW_SIZE,) * 2 + (4,), 200, np.uint8), (4, 4), 1
    )
    file, key, region = photos.PhotoFile(text, photo), painting.PhotoKey(text, text, photo), np.ones((8, 8), bool)
    sketch = Sketch(size, Anchor.guess(size)).with_mask(np.ones(size[::-1]))
    surface = growing.Surface(np.eye(3, dtype=np.float32), np.array([[0, 1, 2]], np.int32))
    return [
        Hello(),
        Encode(text, photo, region),
        Render([Layer(frame, style)]),
        growing.Grow(surface, "beard", text),
        growing.MakeHead(),
        painting.OpenPhoto(key),
        painting.Paint(key, sketch, text),
        painting.FitStyle(key, text, (0.2, 0.1, 0.1)),
        painting.MaskOwnHair(key),
        painting.ExtractStrokes(key, sketch),
        painting.ExportPainting(key, sketch, True),
        photos.FindHair(text, photo),
        photos.Relight(text, photo, style, [text], region),
        photos.Segment(file, "hair"),
        photos.Recolor(file, "hair", "table", None, file),
        photos.Recognize(file),
    ]
