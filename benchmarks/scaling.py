"""Ten times the strands or pixels.

Each command runs in a process that has loaded its libraries and networks already, since a cold start would hide how the
time grows. Memory is the peak of that whole process. The groom has 12 points a strand.
"""

from functools import partial
from pathlib import Path

import inputs
from figures import run
from ladders import climb, command

from hairlight import api

SUITE = "speed"
PICTURES = ((384, 216), (1214, 683), (3840, 2160))
PHOTOS = ((300, 400), (949, 1265), (3000, 4000))
ON_PHOTOS = (
    "look {} -o DIR/look.json",
    "segment {} -o DIR",
    "classify {}",
    "recolor {} --color #b2926c -o DIR/out.png",
    "relight {} --look copper -o DIR/out.png",
    "paint {} --style full -o DIR/out.png",
)


def render_at(size: tuple[int, int], folder: Path) -> None:
    api.render_frames(inputs.strands(10_000), folder / "out.png", size)


def main() -> None:
    grooms = {f"{count:,} strands": inputs.strands(count) for count in (10**3, 10**4, 10**5, 10**6)}
    climb("`render` at 512 x 512", partial(command, "render {} --size 512 -o DIR/out.png"), grooms)
    climb("`render` of 10,000 strands", render_at, {"{} x {}".format(*size): size for size in PICTURES})
    photos = {"{} x {}".format(*size): inputs.photo(*size) for size in PHOTOS}
    for words in ON_PHOTOS:
        climb(f"`{words.split()[0]}`", partial(command, words), photos)


if __name__ == "__main__":
    run(main)
