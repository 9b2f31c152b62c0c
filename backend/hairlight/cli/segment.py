"""`hairlight segment`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..core.photo_choices import PARTS
from ..photo_files import is_video
from .reporting import report


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("photos", type=Path, nargs="+", metavar="PHOTO", help="photos, videos, or folders of them")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="gets a gray NAME.png, or NAME.mp4, for each")
    add("--part", choices=PARTS, default=PARTS[0], help="scalp hair (the default), beard or both")
    add("--fast", action="store_true", help="look at a photo once, as at a video's frames, and not four times")


def run(options: Namespace) -> None:
    from ..device import pick_device
    from ..segmenter.pipeline import Segmenter
    from ..segmenter.writing import write_matte, write_matte_video
    from .batch import expand, name_outputs, run_each

    files = expand(options.photos, options.output)
    outputs = name_outputs(files, options.output, lambda file: ".mp4" if is_video(file) else ".png")
    segmenter = Segmenter(pick_device(options.device))

    def segment(file: Path) -> None:
        if is_video(file):
            share = write_matte_video(segmenter, file, outputs[file], options.part)
        else:
            share = write_matte(segmenter, file, outputs[file], options.part, thorough=not options.fast)
        sentence = f"Wrote {outputs[file]}{'' if share else ', which is empty'}."
        report(options, sentence, path=file, output=outputs[file], share=round(share, 5))

    run_each(files, segment)
