"""Each feature through the socket and the API.

With the networks loaded. A photo goes from a JPEG file to a PNG, if the feature makes a picture; `paint` fits a full
beard first. Each round has another photo, so that the backend has nothing to reuse. A rendered frame is all hair.
"""

import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import inputs
import numpy as np
from figures import milliseconds, report, run
from operations import COPPER, OPERATIONS, Call, Operation
from serving import connected

from hairlight import api
from hairlight.bench import wall_of_hair
from hairlight.core.growing_messages import Grow, MakeHead, Surface
from hairlight.core.photo_messages import PhotoFile
from hairlight.core.protocol import Layer, Render
from hairlight_dataset.beard.growing import grow_beard
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.scalp.growing import grow_hair
from hairlight_dataset.scalp.styles import SCALP_STYLES

SUITE = "speed"
API = "Python API"


def frames(call: Call, backend: int) -> None:
    for width, height, rounds in ((256, 256, 9), (1920, 1080, 3), (3840, 2160, 1)):
        frame = wall_of_hair(width, height)
        directly = milliseconds(partial(api.engine("cpu").render, [(frame, COPPER)]), rounds)
        by_socket = milliseconds(partial(call, Render([Layer(frame, COPPER)])), rounds, backend=backend)
        report(f"render, {width} x {height}", by_socket, "ms", (API, directly))


def on_photos(operation: Operation, paths: list[Path], call: Call, backend: int) -> tuple[float, float]:
    """By socket and directly. Of several photos, the first warms up."""
    rounds = max(len(paths) - 1, 1), int(len(paths) > 1)
    files, remaining = iter([PhotoFile(path.name, path.read_bytes()) for path in paths]), iter(paths)
    with tempfile.TemporaryDirectory() as folder:
        directly = milliseconds(lambda: operation.directly(next(remaining), Path(folder, "out.png")), *rounds)
    return milliseconds(lambda: operation.by_socket(call, next(files)), *rounds, backend), directly


def growing(call: Call, backend: int) -> None:
    seeds = count()
    report("a new head", milliseconds(lambda: call(MakeHead(next(seeds))), 1, backend=backend), "ms")
    head, coarse = make_head(), make_head(subdivisions=0)
    surface = Surface(coarse.vertices, coarse.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int32))
    first = milliseconds(partial(call, Grow(surface, "beard", "stubble")), 1, 0, backend)
    report("stubble on a new mesh, with finding its face", first, "ms")
    for kind, style, grow in (
        ("beard", "full", partial(grow_beard, head, BEARDS["full"], 0)),
        ("scalp", "wavy", partial(grow_hair, head, SCALP_STYLES["wavy"], 0)),
    ):
        by_socket = milliseconds(partial(call, Grow(surface, kind, style)), 1, backend=backend)
        report(f"a {style} {kind} on it", by_socket, "ms", (API, milliseconds(grow, 1)))


def main() -> None:
    photos = {
        "256 x 256": [inputs.photo(256, 256 + step) for step in range(4)],
        "12 megapixels": [inputs.photo(3000, 4000)],
    }
    with connected() as (client, backend):
        call = partial(client.call, timeout=600)
        frames(call, backend)
        for name, operation in OPERATIONS.items():
            for size, paths in photos.items():
                by_socket, directly = on_photos(operation, paths, call, backend)
                report(f"{name}, {size}", by_socket, "ms", (API, directly))
        growing(call, backend)


if __name__ == "__main__":
    run(main)
