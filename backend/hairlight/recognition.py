"""Hairstyle recognition from Python. See docs/recognition.md."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from PIL import Image

from . import api
from .core.errors import HairlightError
from .core.files import refuse_overwrite, replacing
from .core.frame import Pixels
from .photos import Photo, open_photo
from .recognizer.framing import QUICK_SIDE
from .recognizer.overlay import draw_overlay, draw_regions
from .recognizer.pipeline import Recognition

FRAMES_APART = 5


def recognize(photo: Photo | Path | str, device: str = "auto") -> Recognition:
    """The style of the largest head of hair in a photo, and of each part of that hair."""
    opened, engine = photo if isinstance(photo, Photo) else open_photo(Path(photo)), api.engine(device)
    return engine.recognizer.recognize(opened, engine.segmenter.mattes(opened).hair)


def write_recognition(photo: Path, overlay: Path | None, regions: Path | None, device: str) -> dict[str, float]:
    """Writes the pictures that are asked for, and returns the styles' scores."""
    refuse_overwrite(filter(None, (overlay, regions)), [photo])
    opened = open_photo(photo, longest=None if overlay or regions else QUICK_SIDE)
    found = recognize(opened, device)
    if overlay:
        api.save_picture(Image.fromarray(draw_overlay(opened, found)), overlay)
    if regions:
        with replacing(regions) as partial:
            draw_regions(found).save(partial, compress_level=1)
    return found.scores


def recognize_video(video: Path | str, overlay: Path | str | None = None, device: str = "auto") -> dict[str, float]:
    """The styles' mean scores over the frames that show hair. `overlay` gets the video with its braids marked."""
    from .videos import read_video, transform_video

    path = Path(video)
    scores: list[dict[str, float]] = []

    def marked(frames: Iterator[Photo]) -> Iterator[Pixels]:
        engine = api.engine(device)
        recognizer = engine.recognizer
        for frame, mattes in engine.segmenter.follow(frames):
            picture = frame.rgb
            with suppress(HairlightError):
                scores.append((found := recognizer.recognize(frame, mattes.hair)).scores)
                picture = draw_overlay(frame, found) if overlay else picture
            yield picture
        if not scores:
            raise HairlightError(f"No hair was found in {path.name}.")

    if overlay:
        transform_video(path, Path(overlay), marked)
    else:
        for _ in marked(islice(read_video(path), 0, None, FRAMES_APART)):
            pass
    return {style: sum(frame[style] for frame in scores) / len(scores) for style in scores[0]}
