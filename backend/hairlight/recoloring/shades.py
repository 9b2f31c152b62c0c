"""The color to give hair, from its shadows to its highlights."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.errors import HairlightError
from ..core.look import Codes, Look, built_in_looks, load_look
from ..core.sketch import Color, parse_color
from ..engine import PHOTO_SIDE, Engine
from ..photos import Photo, open_photo
from .finding import size_of_hair
from .tones import natural_tones, with_room

Reference = Photo | Look | Path | str


def shade_of_color(engine: Engine, color: Color | str) -> Codes:
    """With the tones of real hair of that color, and the color code of the built-in look that is nearest to it."""
    rgb = np.array(parse_color(color) if isinstance(color, str) else color, np.float32)
    if rgb.shape != (3,) or not ((rgb >= 0) & (rgb <= 1)).all():
        raise HairlightError("A color is red, green and blue, each from 0 to 1.")
    tones = natural_tones(with_room(rgb))
    tint = tones.mean(axis=0)
    nearest = min(map(load_look, built_in_looks()), key=lambda look: np.square(look.codes.tint - tint).sum())
    return replace(engine.codes(nearest), tones=tones, tint=tint)


def shade_of_reference(engine: Engine, reference: Reference, part: str) -> Codes:
    """A beard takes that of the reference's beard, or of its scalp's hair if it has none."""
    if isinstance(reference, Path | str):
        is_look = Path(reference).suffix.lower() in ("", ".json")
        reference = load_look(reference) if is_look else open_photo(Path(reference), longest=PHOTO_SIDE)
    if isinstance(reference, Look):
        return engine.codes(reference)
    beard = engine.segmenter.mattes(reference).beard if part == "beard" else None
    region = beard > 127 if beard is not None and size_of_hair(beard) else None
    return engine.look_of(reference, engine.find_hair(reference, region)).codes
