"""Mattes as files. `part` is hair, beard or both; each function returns the share of the picture that it covers."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from PIL import Image

from ..core.files import refuse_overwrite, replacing
from ..core.frame import Pixels
from ..photos import Photo, open_photo
from .pipeline import Segmenter


def write_matte(segmenter: Segmenter, photo: Path, output: Path, part: str = "hair", thorough: bool = True) -> float:
    refuse_overwrite([output], [photo])
    matte = segmenter.mattes(open_photo(photo), thorough).of(part)
    with replacing(output) as partial:
        Image.fromarray(matte).save(partial, "PNG", compress_level=3)
    return float(matte.mean()) / 255


def write_matte_video(segmenter: Segmenter, video: Path, output: Path, part: str = "hair") -> float:
    from ..videos import transform_video  # FFmpeg is slow to load

    shares = []

    def change(frames: Iterator[Photo]) -> Iterator[Pixels]:
        for _, mattes in segmenter.follow(frames):
            yield (matte := mattes.of(part))
            shares.append(matte.mean() / 255)

    transform_video(video, output, change, keeps_sound=False)
    return fmean(shares)
