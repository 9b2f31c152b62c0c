"""`hairlight paint`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import HairlightError
from ..core.files import refuse_overwrite
from .reporting import report

if TYPE_CHECKING:
    from ..core.sketch import Sketch
    from ..photos import Photo

SETTINGS = ("length", "density", "curl", "gray", "seed")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("photo", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png", help="PNG, WebP, TIFF or JPEG")
    where = parser.add_argument_group("where the hair grows (give one)").add_mutually_exclusive_group(required=True)
    where.add_argument("--mask", type=Path, metavar="MASK.png", help="white where there is hair; gray thins it")
    where.add_argument("--style", metavar="NAME", help="a beard fitted to the face: stubble, goatee, full, long, ...")
    where.add_argument("--sketch", type=Path, metavar="FILE", help="as saved here or in Blender")
    color = parser.add_argument_group("its color (default: the person's own)").add_mutually_exclusive_group()
    color.add_argument("--color", metavar="#RRGGBB", help="in quotes")
    color.add_argument("--strokes", type=Path, metavar="RGBA.png", help="guide strokes on a clear ground")
    color.add_argument("--reference", type=Path, metavar="PHOTO", help="the color of this photo's beard or hair")
    hair = parser.add_argument_group("the hair (default: as the style or the sketch has it)")
    hair.add_argument("--length", type=float, metavar="MM", help="0.5 to 200; stubble is 1 or 2 (14, or 80 on a scalp)")
    hair.add_argument("--density", type=float, help="0 to 1 (0.8, or 1 on a scalp)")
    hair.add_argument("--curl", type=float, help="0 for straight to 1 for coily (0.2)")
    hair.add_argument("--gray", type=float, metavar="SHARE", help="of white hairs, 0 to 1 (0)")
    hair.add_argument("--seed", type=int, help="another number gives other hairs (0)")
    hair.add_argument("--scalp", action="store_true", help="scalp hair instead of a beard")
    hair.add_argument("--follow-photo", action="store_true", help="run as the hair under the mask does, to recolor it")
    also = parser.add_argument_group("also write")
    also.add_argument("--layer", type=Path, metavar="LAYER.png", help="the hair and its shadow alone, with alpha")
    also.add_argument("--save-sketch", type=Path, metavar="FILE.json", help="to paint again, or to edit in Blender")
    also.add_argument("--save-strokes", type=Path, metavar="RGBA.png", help="guide strokes, to edit for --strokes")


def run(options: Namespace) -> None:
    from .. import api

    written = _checked_outputs(options)
    from .. import painting
    from ..photos import open_photo

    photo = open_photo(options.photo)
    api.check_picture_path(options.output, photo.alpha is not None)
    sketch = _sketch(options, photo)
    result = painting.paint(photo, sketch, options.device)
    api.save_picture(result.picture, options.output)
    if options.layer:
        api.save_picture(result.layer, options.layer)
    if options.save_sketch:
        sketch.save(options.save_sketch)
    if options.save_strokes:
        guided = sketch if sketch.strokes else painting.following(sketch, result.picture, sketch.color)
        api.save_picture(painting.strokes_picture(guided), options.save_strokes)
    color = "#" + bytes(round(255 * value) for value in sketch.color).hex()
    settings = {name: getattr(sketch, name) for name in SETTINGS}
    report(options, f"Wrote {', '.join(map(str, written.values()))}.", **written, color=color, **settings)


def _checked_outputs(options: Namespace) -> dict[str, Path]:
    """Finds the mistakes that need no photo to be found, before the networks load."""
    from .. import api
    from ..core.sketch import Anchor, Sketch, parse_color

    named = {"path": options.output, "layer": options.layer, "sketch": options.save_sketch}
    outputs = {name: path for name, path in {**named, "strokes": options.save_strokes}.items() if path}
    for name, path in outputs.items():
        if name != "sketch":
            api.check_picture_path(path, name != "path")
        elif path.suffix.lower() != ".json":
            raise HairlightError(f"Cannot write {path}: a sketch's name ends in .json.")
    if len({path.resolve() for path in outputs.values()}) < len(outputs):
        raise HairlightError("Two of the files to write have the same name.")
    refuse_overwrite(
        outputs.values(), [options.photo, options.mask, options.sketch, options.strokes, options.reference]
    )
    if options.scalp and options.style is not None:
        raise HairlightError("The styles are beards, so give --scalp a --mask.")
    if options.follow_photo and options.strokes:
        raise HairlightError("The hair can follow either the photo or --strokes, not both.")
    Sketch((1, 1), Anchor.guess((1, 1)), **_settings(options))
    if options.color is not None:
        parse_color(options.color)
    return outputs


def _settings(options: Namespace) -> dict:
    return {name: value for name in SETTINGS if (value := getattr(options, name)) is not None}


def _sketch(options: Namespace, photo: "Photo") -> "Sketch":
    from .. import painting
    from ..core.sketch import parse_color

    kind = "scalp" if options.scalp else "beard"
    saved = options.sketch and painting.load_sketch(options.sketch)
    if saved and not options.scalp:
        kind = saved.kind
    color = options.color and parse_color(options.color)
    if options.reference:
        color = painting.color_of(options.reference, kind, options.device)
    if saved:
        sketch = replace(saved.recolored(color) if color else saved, kind=kind)
    elif options.mask:
        sketch = painting.sketch_from_mask(photo, options.mask, color, kind)
    else:
        sketch = painting.sketch_from_style(photo, options.style, color, options.seed or 0)
    sketch = replace(sketch, **_settings(options))
    if options.strokes:
        return painting.with_drawing(sketch, options.strokes)
    return painting.following(sketch, photo, color) if options.follow_photo else sketch
