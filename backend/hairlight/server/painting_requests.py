"""Answers the requests about painting. It holds the latest photos only to save time."""

import hashlib
import uuid

import numpy as np
from PIL import Image

from ..core.errors import HairlightError
from ..core.frame import Pixels
from ..core.painting_messages import (
    MAX_PIXELS,
    ExportPainting,
    ExtractStrokes,
    FitStyle,
    MaskOwnHair,
    OpenPhoto,
    Paint,
    Painted,
    PaintingExported,
    PaintingReply,
    PaintingRequest,
    PhotoForgotten,
    PhotoKey,
    PhotoOpened,
    Sketched,
)
from ..core.sketch import Sketch
from ..engine import Engine
from ..faces.finding import find_faces
from ..painter.canvas import Canvas
from ..painter.sketching import blank_sketch, masked_sketch, styled_sketch
from ..painting import following
from ..photos import Photo, open_photo
from ..png import encode_png

MOST_PHOTOS = 8  # for several Blenders; together they have at most MAX_PIXELS


class HeldPhoto:
    def __init__(self, engine: Engine, photo: Photo) -> None:
        self.photo, self.canvas = photo, Canvas(photo, engine.device)
        self.version = ""  # names the canvas's picture; the plain photo has no name

    def paint(self, sketch: Sketch, shown: str = "") -> Painted:
        is_in_step = shown == self.version
        box, pixels = self.canvas.repaint(sketch)
        if pixels.size:
            self.version = uuid.uuid4().hex
        if is_in_step:
            return Painted(pixels, (int(box.left), int(box.top)), self.version)
        return Painted(self.canvas.picture, (0, 0), self.version)


_held: dict[str, HeldPhoto] = {}  # by digest, the latest last


def answer(engine: Engine, request: PaintingRequest) -> PaintingReply:
    digest = _hold(engine, request.photo)
    if digest not in _held:
        return PhotoForgotten()
    held = _held[digest] = _held.pop(digest)
    photo = held.photo
    match request:
        case OpenPhoto():
            alpha = np.full(photo.rgb.shape[:2], 255, np.uint8) if photo.alpha is None else photo.alpha
            faces = [face.anchor for face in find_faces(photo.rgb)]
            return PhotoOpened(digest, np.dstack([photo.rgb, alpha]), blank_sketch(photo), faces)
        case Paint(_, sketch, shown):
            return held.paint(sketch, shown)
        case FitStyle(_, style, color):
            return Sketched(styled_sketch(photo, style, color))
        case MaskOwnHair():
            mask = engine.find_hair(photo).placed((photo.rgb.shape[1], photo.rgb.shape[0]))
            return Sketched(_extracted(photo, masked_sketch(photo, np.asarray(mask), "scalp")))
        case ExtractStrokes(_, sketch, painted):
            if painted:
                held.paint(painted, held.version)
            return Sketched(_extracted(Image.fromarray(held.canvas.picture) if painted else photo, sketch))
        case ExportPainting(_, sketch, is_layer):
            held.paint(_masked(sketch), held.version)
            return PaintingExported(_png(held.canvas.layer if is_layer else held.canvas.picture))


def forget() -> None:
    """For when a request broke off, which may have left a canvas half painted."""
    _held.clear()


def _hold(engine: Engine, key: PhotoKey) -> str:
    if key.file is None:
        return key.digest
    digest = hashlib.sha256(key.file).hexdigest()
    if digest not in _held:
        photo = open_photo(key.file, key.name)
        if photo.rgb[..., 0].size > MAX_PIXELS:
            raise HairlightError(f"Cannot paint on {key.name}: the limit is {MAX_PIXELS // 10**6} megapixels.")
        _held[digest] = HeldPhoto(engine, photo)
        while len(_held) > MOST_PHOTOS or sum(held.photo.rgb[..., 0].size for held in _held.values()) > MAX_PIXELS:
            del _held[next(iter(_held))]
    return digest


def _masked(sketch: Sketch) -> Sketch:
    if not sketch.mask.any():
        raise HairlightError("The mask is empty, so first paint where the hair is with the Mask tool.")
    return sketch


def _extracted(picture: Photo | Image.Image, sketch: Sketch) -> Sketch:
    if (followed := following(_masked(sketch), picture)) is sketch:
        raise HairlightError("The masked region is too small to take strokes from.")
    return followed


def _png(pixels: Pixels) -> bytes:
    return encode_png(pixels[..., :3] if pixels[..., 3].min() == 255 else pixels)
