"""`hairlight classify`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .reporting import report


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("photos", type=Path, nargs="+", metavar="PHOTO", help="photos, videos, or folders of them")
    add("-o", "--output", type=Path, metavar="DIR", help="gets each with its braids marked, and each photo's regions")


def run(options: Namespace) -> None:
    from ..photo_files import is_video
    from ..recognition import recognize_video, write_recognition
    from .batch import expand, name_outputs, run_each

    files, folder = expand(options.photos, options.output), options.output
    overlays = name_outputs(files, folder, lambda file: ".mp4" if is_video(file) else ".png") if folder else {}
    # A map is named after its overlay. The inputs are listed too, so that none of them is replaced.
    pictures = [overlay for overlay in overlays.values() if not is_video(overlay)]
    maps = name_outputs([*pictures, *files], folder / "regions", lambda _: ".png") if folder else {}
    regions = {file: maps.get(overlay) for file, overlay in overlays.items()}

    def classify(file: Path) -> None:
        if is_video(file):
            scores = recognize_video(file, overlays.get(file), options.device)
        else:
            scores = write_recognition(file, overlays.get(file), regions.get(file), options.device)
        style, rounded = max(scores, key=scores.__getitem__), {name: round(x, 5) for name, x in scores.items()}
        report(options, f"{file}: {style} ({scores[style]:.0%})", path=file, style=style, scores=rounded)

    run_each(files, classify)
