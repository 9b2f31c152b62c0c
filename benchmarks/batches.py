"""Ten times the photos.

One command is given a folder, in a process that has loaded its libraries already. Memory is the peak of that whole
process. The photos are the portraits at about 256 x 256, in a hundred shapes, since a new shape costs more than a known
one.
"""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import inputs
from figures import run
from ladders import climb, command

SUITE = "slow"
COUNTS = (1, 10, 100, 1000)


def main() -> None:
    photos = [inputs.photo(200 + 37 * step % 100, 300 - 61 * step % 100) for step in range(100)]
    with tempfile.TemporaryDirectory() as scratch:
        folders = {f"{count:,} photo{'s' * (count > 1)}": Path(scratch, str(count)) for count in COUNTS}
        for count, folder in zip(COUNTS, folders.values(), strict=True):
            folder.mkdir()
            for index in range(count):
                shutil.copy(photos[index % len(photos)], folder / f"{index}.jpg")
        for words in ("segment {} -o DIR", "classify {}", "recolor {} --color #b2926c -o DIR"):
            climb(f"`{words.split()[0]}`", partial(command, words), folders)


if __name__ == "__main__":
    run(main)
