"""Beards and hair painted onto photos, from Python. See docs/painting-api.md."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from .core.errors import HairlightError
from .core.sketch import Color, Sketch, load_sketch, parse_color
from .core.strokes import draw_strokes
from .device import pick_device
from .faces.finding import find_faces
from .painter.canvas import Canvas
from .painter.colors import dyed, reference_color
from .painter.extraction import extract_strokes, traced_drawing, with_strokes
from .painter.masks import read_drawing, read_mask
from .painter.sketching import masked_sketch, styled_sketch
from .photos import Photo, open_photo

__all__ = [
    "Painting",
    "Sketch",
    "canvas_for",
    "color_of",
    "following",
    "load_sketch",
    "paint",
    "sketch_from_mask",
    "sketch_from_style",
    "strokes_picture",
    "with_drawing",
]

Source = Photo | Path | str | bytes


@dataclass(frozen=True)
class Painting:
    picture: Image.Image  # RGBA, upright and in sRGB
    layer: Image.Image  # the hair and its shadow alone, which over the photo give the picture


def paint(photo: Source, sketch: Sketch, device: str = "auto") -> Painting:
    if not sketch.mask.any():
        raise HairlightError("The sketch's mask is empty, so there is nowhere to paint hair.")
    canvas = canvas_for(photo, device)
    canvas.repaint(sketch)
    return Painting(Image.fromarray(canvas.picture), Image.fromarray(canvas.layer))


def canvas_for(photo: Source, device: str = "auto") -> Canvas:
    """For a run of edits to one photo: its `repaint(sketch)` redoes only what has changed."""
    return Canvas(_opened(photo), pick_device(device))


def sketch_from_mask(photo: Source, mask: Path | str, color: Color | str | None = None, kind: str = "beard") -> Sketch:
    """Hair that grows the natural way wherever the mask is white; with no color, in the person's own."""
    opened = _opened(photo)
    return masked_sketch(opened, read_mask(Path(mask), opened.rgb.shape[1::-1]), kind, _color(color))


def sketch_from_style(photo: Source, style: str, color: Color | str | None = None, seed: int = 0) -> Sketch:
    """A beard style fitted to the largest face; with no color, in the person's own."""
    return styled_sketch(_opened(photo), style, _color(color), seed)


def with_drawing(sketch: Sketch, drawing: Path | str) -> Sketch:
    """With the strokes of an RGBA picture in place of its own, and their mean color where there are none."""
    strokes = traced_drawing(read_drawing(Path(drawing), sketch.size), sketch)
    if not strokes:
        raise HairlightError(f"No strokes were found in {drawing}.")
    return with_strokes(sketch, strokes)


def following(sketch: Sketch, picture: Source | Image.Image, color: Color | str | None = None) -> Sketch:
    """With strokes that follow the hair under its mask in a photo or a result: in that hair's colors, or in one."""
    rgb = np.asarray(picture.convert("RGB")) if isinstance(picture, Image.Image) else _opened(picture).rgb
    strokes = extract_strokes(rgb, sketch)
    if wanted := _color(color):
        return replace(sketch, color=wanted, strokes=dyed(strokes, wanted, 0.8 if sketch.kind == "scalp" else 0.2))
    return with_strokes(sketch, strokes)


def color_of(reference: Source, kind: str = "beard", device: str = "auto") -> Color:
    """The color of a photo's beard; or of its scalp's hair, if that is the `kind` or there is no beard."""
    photo = _opened(reference)
    return reference_color(photo, next(iter(find_faces(photo.rgb)), None), kind, pick_device(device))


def strokes_picture(sketch: Sketch) -> Image.Image:
    """The sketch's strokes on a clear ground, as `with_drawing` takes them."""
    return Image.fromarray(draw_strokes(sketch.strokes, sketch.size, min(max(sketch.anchor.millimeter, 2), 8)))


def _opened(photo: Source) -> Photo:
    return photo if isinstance(photo, Photo) else open_photo(Path(photo) if isinstance(photo, str) else photo)


def _color(color: Color | str | None) -> Color | None:
    return parse_color(color) if isinstance(color, str) else color
