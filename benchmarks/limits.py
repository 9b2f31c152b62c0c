"""Input at the limits, and just past them.

The largest frame and the largest photo go to a backend over its socket, and the largest strand file is read.
It needs about 10 GB of memory.
"""

import struct
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
from figures import report, run
from inputs import portraits
from PIL import Image
from serving import connected

from hairlight.bench import wall_of_hair
from hairlight.core import frame
from hairlight.core.errors import HairlightError
from hairlight.core.look import load_look
from hairlight.core.photo_messages import PhotoFile, PictureMade, Recolor, Segment
from hairlight.core.protocol import Encode, Encoded, Layer, Picture, Render
from hairlight.core.strand_files import read_strands
from hairlight.core.strands import MAX_POINTS
from hairlight.core.style import Style
from hairlight.photos import MAX_PIXELS

SUITE = "slow"
PATIENCE = 600


def works(measure: str, is_right: Callable[[], bool]) -> None:
    start = time.perf_counter()
    assert is_right(), measure
    report(measure, time.perf_counter() - start, "s")


def is_refused(work: Callable[[], object]) -> None:
    start = time.perf_counter()
    try:
        work()
    except HairlightError as error:
        assert "limit" in str(error) or "out of range" in str(error), error
        return report("Refusing a little more", time.perf_counter() - start, "s", at_most=1)
    raise AssertionError("it was not refused")


def jpeg(width: int, height: int) -> bytes:
    Image.open(portraits()[0]).convert("RGB").resize((width, height), Image.Resampling.NEAREST).save(
        file := BytesIO(), "JPEG"
    )
    return file.getvalue()


def hair_file(path: Path, strands: int) -> Path:
    """In MonoHair's format, with 100 points to a strand."""
    with path.open("wb") as file:
        file.write(struct.pack("<2I", strands, 100 * strands) + np.full(strands, 100, "<u2").tobytes())
        np.random.default_rng(0).random((100 * strands, 3), np.float32).tofile(file)
    return path


def main() -> None:
    with connected() as (client, _):
        width, height = frame.MAX_SIDE, frame.MAX_PIXELS // frame.MAX_SIDE
        tile = wall_of_hair(width // 8, height // 8)
        wall = replace(tile, pixels=np.tile(tile.pixels, (8, 8, 1)), centre=(width / 2, height / 2), zoom=8 * tile.zoom)
        layer = Layer(wall, Style.of(load_look("copper")))

        def render(layer: Layer) -> bool:
            reply = client.call(Render([layer]), PATIENCE)
            return (
                isinstance(reply, Picture)
                and reply.pixels.shape == (height, width, 4)
                and bool(reply.pixels[-9:].all())
            )

        works(f"A frame of {width} x {height}, all of it hair", lambda: render(layer))
        is_refused(lambda: render(replace(layer, frame=replace(layer.frame, origin=(1, 0)))))

        size = 16_000, MAX_PIXELS // 16_000
        photo, larger = PhotoFile("large.jpg", jpeg(*size)), jpeg(size[0] + 1, size[1])

        def is_whole(request: Segment | Recolor) -> bool:
            reply = client.call(request, PATIENCE)
            return isinstance(reply, PictureMade) and Image.open(BytesIO(reply.picture)).size == size

        name = f"The look of a photo of {MAX_PIXELS // 10**6} megapixels"
        works(name, lambda: isinstance(client.call(Encode(photo.name, photo.data), PATIENCE), Encoded))
        works("Its mask", lambda: is_whole(Segment(photo, "hair")))
        works("Recoloring it", lambda: is_whole(Recolor(photo, "hair", "network", (0.6, 0.2, 0.1))))
        is_refused(lambda: client.call(Encode("larger.jpg", larger)))

    with tempfile.TemporaryDirectory() as folder:
        path = hair_file(Path(folder, "large.hair"), MAX_POINTS // 100)
        works(f"Reading {MAX_POINTS:,} points", lambda: len(read_strands(path).points) == MAX_POINTS)
        hair_file(path, MAX_POINTS // 100 + 1)
        is_refused(lambda: read_strands(path))


if __name__ == "__main__":
    run(main)
