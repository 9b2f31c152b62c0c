"""`hairlight recolor`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..core.errors import HairlightError
from ..core.files import refuse_overwrite
from ..core.photo_choices import METHODS, PARTS
from ..photo_files import PHOTO_SUFFIXES, VIDEO_SUFFIXES, is_video
from .reporting import report


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("photos", type=Path, nargs="+", metavar="PHOTO", help="photos, videos, or folders of them")
    formats = "PNG, WebP, TIFF or JPEG; MP4, MOV, MKV or WebM; or a folder, which gets NAME.png or NAME.mp4 for each"
    add("-o", "--output", type=Path, required=True, metavar="OUT.png", help=formats)
    target = parser.add_argument_group("the new color (give one)").add_mutually_exclusive_group(required=True)
    target.add_argument("--color", metavar="#RRGGBB", help="the hair's mean color, in quotes")
    target.add_argument("--reference", metavar="PHOTO", help="a photo of hair, a look file or a built-in look's name")
    add("--part", choices=PARTS, default=PARTS[0], help="scalp hair (the default), beard or both")
    methods = "network (the default) varies the hue over the hair; table has one color for each brightness"
    add("--method", choices=METHODS, default=METHODS[0], help=methods)


def run(options: Namespace) -> None:
    from .. import api
    from ..core.sketch import parse_color
    from .batch import run_each

    outputs = _outputs(options)
    color = None if options.color is None else parse_color(options.color)
    from ..photos import open_photo
    from ..recoloring.pipeline import Recolorer

    recolorer = Recolorer(api.engine(options.device), color, options.reference, options.part, options.method)

    def recolor(file: Path) -> None:
        if is_video(file):
            recolorer.video(file, outputs[file])
        else:
            photo = open_photo(file)
            api.check_picture_path(outputs[file], photo.alpha is not None)
            api.save_picture(recolorer.photo(photo), outputs[file])
        report(options, f"Wrote {outputs[file]}.", path=file, output=outputs[file])

    run_each(list(outputs), recolor)


def _outputs(options: Namespace) -> dict[Path, Path]:
    """The file that each input becomes."""
    from .batch import expand, name_outputs

    files, output = expand(options.photos, options.output), options.output
    is_one = files == options.photos and len(files) == 1
    if is_one and output.suffix and not output.is_dir():
        outputs = {files[0]: output}
    elif output.suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES and not output.is_dir():
        raise HairlightError(f"Cannot write {output}: with several inputs or a folder, the output is a folder.")
    else:
        outputs = name_outputs(files, output, lambda file: ".mp4" if is_video(file) else ".png")
    reference = Path(options.reference) if options.reference else None
    for file, written in outputs.items():
        refuse_overwrite([written], [file, reference])
    return outputs
