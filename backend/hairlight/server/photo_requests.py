"""Answers the requests that work on a whole photo."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from PIL import Image

from ..core.errors import HairlightError
from ..core.photo_messages import (
    FindHair,
    HairFound,
    PhotoFile,
    PhotoReply,
    PhotoRequest,
    PictureMade,
    Recognize,
    Recognized,
    Recolor,
    Relight,
    Relit,
    Segment,
)
from ..core.slots import SLOTS
from ..core.style import Style
from ..engine import PHOTO_SIDE, Engine
from ..photos import Photo, open_photo
from ..png import encode_png
from ..recognizer.framing import QUICK_SIDE
from ..recognizer.overlay import draw_overlay
from ..recoloring.finding import not_found, size_of_hair
from ..recoloring.pipeline import Recolorer
from ..relighting import relight_photo

CANVAS_SIDE = 768


def answer(engine: Engine, request: PhotoRequest) -> PhotoReply:
    match request:
        case FindHair():
            return _find_hair(engine, request)
        case Relight():
            return _relight(engine, request)
        case Segment():
            return _segment(engine, request)
        case Recolor():
            return _recolor(engine, request)
        case Recognize():
            return _recognize(engine, request)


def _find_hair(engine: Engine, request: FindHair) -> HairFound:
    photo = open_photo(request.photo, request.name, PHOTO_SIDE)
    image = Image.fromarray(photo.rgb)
    mask = Image.new("L", image.size)
    with suppress(HairlightError):  # the artist then starts from nothing
        mask = engine.find_hair(photo).placed(image.size)
    image.thumbnail((CANVAS_SIDE, CANVAS_SIDE))
    return HairFound(np.asarray(image.convert("RGBA")), np.asarray(mask.resize(image.size)) > 127)


def _relight(engine: Engine, request: Relight) -> Relit:
    def restyle(own: Style) -> Style:
        color, lighting, structure = (
            replace(slot, look=own.color.look) if name in request.kept else slot
            for name, slot in zip(SLOTS, request.style.slots, strict=True)
        )
        return replace(request.style, color=color, lighting=lighting, structure=structure)

    picture = relight_photo(engine, open_photo(request.photo, request.name), restyle, request.region)
    return Relit(encode_png(np.asarray(picture)))


def _segment(engine: Engine, request: Segment) -> PictureMade:
    photo = _opened(request.photo)
    matte = engine.segmenter.mattes(photo, thorough=True).of(request.part)
    if not size_of_hair(matte):
        raise not_found(request.part, photo.name)
    return PictureMade(encode_png(matte))


def _recolor(engine: Engine, request: Recolor) -> PictureMade:
    photo, reference = _opened(request.photo), _opened(request.reference, PHOTO_SIDE) if request.reference else None
    picture = Recolorer(engine, request.color, reference, request.part, request.method).photo(photo)
    return PictureMade(encode_png(np.asarray(picture)))


def _recognize(engine: Engine, request: Recognize) -> Recognized:
    photo = _opened(request.photo, None if request.marks_braids else QUICK_SIDE)
    found = engine.recognizer.recognize(photo, engine.segmenter.mattes(photo).hair)
    scores = sorted(found.scores.items(), key=lambda item: (item[0] != found.style, -item[1]))
    return Recognized(scores, encode_png(draw_overlay(photo, found)) if request.marks_braids else None)


def _opened(file: PhotoFile, longest: int | None = None) -> Photo:
    return open_photo(file.data, file.name, longest)
