"""`hairlight frames`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .numbers import number
from .reporting import report


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("grooms", type=Path, nargs="*", metavar="GROOM", help="files as for `render` (default: grow hair and beards)")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="a rerun keeps the frames that are there")
    add("--count", type=number(int, 1, 100_000), default=260, metavar="N", help="(%(default)s)")
    add("--seed", type=number(int, 0, 2**32), default=0, metavar="N", help="(%(default)s)")


def run(options: Namespace) -> None:
    from tqdm import tqdm

    from ..api import require_bpy

    require_bpy()
    from ..evaluation.frames import write_frames

    with tqdm(total=options.count, unit="frame", disable=None) as bar:
        paths = write_frames(options.output, options.count, options.grooms, options.seed, bar.update)
    folder = paths[0].parent
    report(options, f"{len(paths)} strand frames are in {folder}.", folder=folder, frames=len(paths))
