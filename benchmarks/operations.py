"""Each thing that Hairlight does to a photo: through the Python API, and as requests to a backend."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hairlight import api, painting, recognition, relighting
from hairlight.core.look import load_look
from hairlight.core.painting_messages import FitStyle, OpenPhoto, Paint, PhotoKey
from hairlight.core.photo_messages import PhotoFile, Recognize, Recolor, Relight, Segment
from hairlight.core.protocol import Encode
from hairlight.core.style import Style
from hairlight.photos import open_photo
from hairlight.recoloring.pipeline import Recolorer
from hairlight.segmenter.writing import write_matte

BLOND, BROWN, COPPER = (0.7, 0.57, 0.42), (0.24, 0.17, 0.12), Style.of(load_look("copper"))
Call = Callable[[Any], Any]


@dataclass(frozen=True)
class Operation:
    directly: Callable[[Path, Path], object]  # from a photo to a PNG file, if it makes a picture
    by_socket: Callable[[Call, PhotoFile], object]


def _paint(path: Path, output: Path) -> None:
    photo = open_photo(path)
    api.save_picture(painting.paint(photo, painting.sketch_from_style(photo, "full", BROWN), "cpu").picture, output)


def _paint_by_socket(call: Call, file: PhotoFile) -> None:
    key = PhotoKey(file.name, call(OpenPhoto(PhotoKey(file.name, file=file.data))).digest)
    call(Paint(key, call(FitStyle(key, "full", BROWN)).sketch))


OPERATIONS = {
    "look": Operation(
        lambda path, _: api.look_from_photo(path, "cpu"),
        lambda call, file: call(Encode(file.name, file.data)),
    ),
    "segment": Operation(
        lambda path, output: write_matte(api.engine("cpu").segmenter, path, output),
        lambda call, file: call(Segment(file, "hair")),
    ),
    "classify": Operation(
        lambda path, _: recognition.write_recognition(path, None, None, "cpu"),
        lambda call, file: call(Recognize(file)),
    ),
    "recolor": Operation(
        lambda path, output: api.save_picture(Recolorer(api.engine("cpu"), BLOND).photo(path), output),
        lambda call, file: call(Recolor(file, "hair", "network", BLOND)),
    ),
    "relight": Operation(
        lambda path, output: api.save_picture(relighting.relight(path, lambda _: COPPER, "cpu"), output),
        lambda call, file: call(Relight(file.name, file.data, COPPER, [])),
    ),
    "paint": Operation(_paint, _paint_by_socket),
}
