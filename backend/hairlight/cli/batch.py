"""A command over many files: which they are, what their outputs are called, and what a bad one does."""

import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path

from tqdm import tqdm

from ..core.errors import HairlightError
from ..photo_files import PHOTO_SUFFIXES, VIDEO_SUFFIXES, photos_in


def expand(inputs: Sequence[Path], output: Path | None = None, videos: bool = True) -> list[Path]:
    """The files named, and those in and below the folders named, each once. The folder `output` is not entered."""
    suffixes = PHOTO_SUFFIXES | VIDEO_SUFFIXES if videos else PHOTO_SUFFIXES
    files: dict[Path, Path] = {}
    for path in inputs:
        found = [path]
        if path.is_dir():
            found = photos_in(path, suffixes)
            if output and output.resolve() != path.resolve() and output.resolve().is_relative_to(path.resolve()):
                found = [file for file in found if not file.parent.resolve().is_relative_to(output.resolve())]
            if not found:
                raise HairlightError(f"There are no photos{' or videos' * videos} in {path}.")
        for file in found:
            files.setdefault(file.parent.resolve() / file.name, file)
    return list(files.values())


def name_outputs(files: Sequence[Path], folder: Path, suffix: Callable[[Path], str]) -> dict[Path, Path]:
    """`folder`/stem.suffix for each file, or stem-2.suffix and so on where an input or another output has that name."""
    if folder.exists() and not folder.is_dir():
        raise HairlightError(f"Cannot write into {folder}: it is not a folder.")
    home = folder.resolve()
    places = (place for file in files for place in (file.parent.resolve() / file.name, file.resolve()))
    taken = {_folded(place.name) for place in places if place.parent == home}
    if taken:  # the folder holds the user's own photos, so what else is there is no earlier output
        taken |= {_folded(place.name) for place in home.glob("*")}
    outputs: dict[Path, Path] = {}

    def claim(file: Path, name: str) -> None:
        if _folded(name) not in taken:
            taken.add(_folded(name))
            outputs[file] = folder / name

    for file in files:  # plain names first, so that a second a.jpg does not take that of a-2.jpg
        claim(file, f"{file.stem}{suffix(file)}")
    numbers = defaultdict[str, Iterator[int]](lambda: count(2))
    for file in files:
        while file not in outputs:
            claim(file, f"{file.stem}-{next(numbers[_folded(file.stem + suffix(file))])}{suffix(file)}")
    return {file: outputs[file] for file in files}


def run_each(files: Sequence[Path], work: Callable[[Path], object]) -> None:
    """A file that fails is reported and skipped. The error raised at the end, which sets the status, counts them."""
    failures = 0
    for file in tqdm(files, unit=" files", leave=False, disable=len(files) == 1 or sys.stdout.isatty() or None):
        try:
            work(file)
        except HairlightError as error:
            if len(files) == 1:
                raise
            failures += 1
            tqdm.write(str(error), file=sys.stderr)
    if failures:
        raise HairlightError(f"{failures} of {len(files)} files could not be done; the others are finished.")


def _folded(name: str) -> str:
    """Windows and macOS take names that differ only in case, or in how an accent is coded, as one."""
    return unicodedata.normalize("NFD", name).casefold()
