"""Answers the requests that work on a whole photo."""

from contextlib import suppress
from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image

from ..core.errors import HairlightError
from ..core.protocol import FindHair, HairFound, Relight, Relit
from ..core.style import Style
from ..engine import PHOTO_SIDE, Engine
from ..photos import open_photo
from ..relighting import relight_photo

CANVAS_SIDE = 768


def find_hair(engine: Engine, request: FindHair) -> HairFound:
    photo = open_photo(request.photo, request.name, PHOTO_SIDE)
    image = Image.fromarray(photo.rgb)
    mask = Image.new("L", image.size)
    with suppress(HairlightError):  # the artist then starts from nothing
        mask = engine.find_hair(photo).placed(image.size)
    image.thumbnail((CANVAS_SIDE, CANVAS_SIDE))
    return HairFound(np.asarray(image.convert("RGBA")), np.asarray(mask.resize(image.size)) > 127)


def relight(engine: Engine, request: Relight) -> Relit:
    def restyle(own: Style) -> Style:
        color, lighting, structure = (
            replace(slot, look=own.color.look) if name in request.kept else slot
            for name, slot in zip(("color", "lighting", "structure"), request.style.slots, strict=True)
        )
        return replace(request.style, color=color, lighting=lighting, structure=structure)

    output = BytesIO()
    picture = relight_photo(engine, open_photo(request.photo, request.name), restyle, request.region)
    picture.save(output, "PNG", compress_level=1)
    return Relit(output.getvalue())
