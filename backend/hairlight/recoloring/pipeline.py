"""Recolors photos and videos. See docs/photos.md."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..core.errors import HairlightError
from ..core.frame import Pixels
from ..core.look import Codes
from ..core.photo_choices import METHODS, PARTS
from ..core.photo_messages import check_choice
from ..core.sketch import Color
from ..engine import Engine
from ..photos import Photo, open_photo
from ..segmenter.mattes import Mattes
from .dyeing import plan_dyeing
from .finding import hair_under, heads_in, not_found
from .hair import to_picture
from .memory import Memory
from .shades import Reference, shade_of_color, shade_of_reference


class Recolorer:
    """Gives the hair, the beard or both either a mean color or the color of a reference's hair."""

    def __init__(
        self,
        engine: Engine,
        color: Color | str | None = None,
        reference: Reference | None = None,
        part: str = "hair",
        method: str = METHODS[0],
    ) -> None:
        check_choice("part", part, PARTS)
        check_choice("method", method, METHODS)
        self.engine, self.part, self.renderer = engine, part, engine.renderer if method == "network" else None
        parts = Mattes._fields if part == "both" else (part,)
        self.shades: dict[str, Codes]
        if color is not None and reference is None:
            self.shades = dict.fromkeys(parts, shade_of_color(engine, color))
        elif reference is not None and color is None:
            self.shades = {name: shade_of_reference(engine, reference, name) for name in parts}
        else:
            raise HairlightError("Recoloring takes either a color or a reference.")

    def photo(self, photo: Photo | Path | str, mattes: Mattes | None = None) -> Image.Image:
        """Upright and in sRGB, with the photo's size and alpha. `mattes` replace the segmenter's."""
        photo = photo if isinstance(photo, Photo) else open_photo(Path(photo))
        if mattes and any(matte.shape != photo.rgb.shape[:2] or matte.dtype != photo.rgb.dtype for matte in mattes):
            raise HairlightError(f"The mattes of {photo.name} must be 8-bit gray, and of its size.")
        mattes = mattes or self.engine.segmenter.mattes(photo, thorough=True)
        if (pixels := self._recolored(photo, mattes)) is None:
            raise not_found(self.part, photo.name)
        return to_picture(pixels, photo)

    def frames(self, frames: Iterable[Photo]) -> Iterator[Pixels]:
        """The RGB of each, steadied. One without hair stays as it is; if all are without, the end is an error."""
        memories, is_found, name = defaultdict[str, Memory](Memory), False, "the video"
        for frame, mattes in self.engine.segmenter.follow(frames):
            pixels, name = self._recolored(frame, mattes, memories), frame.name
            is_found |= pixels is not None
            yield frame.rgb if pixels is None else pixels
        if not is_found:
            raise not_found(self.part, name)

    def video(self, video: Path | str, output: Path | str) -> int:
        """Keeps the times and the sound. Returns the number of frames."""
        from ..videos import transform_video  # FFmpeg is slow to load

        return transform_video(Path(video), Path(output), self.frames)

    def _recolored(self, photo: Photo, mattes: Mattes, memories: dict[str, Memory] | None = None) -> Pixels | None:
        """`memories` are a video's. In one, heads meet and part, so they are dyed as one."""
        pixels, is_found, is_still = photo.rgb.copy(), False, memories is None
        for part, shade in self.shades.items():
            whole = mattes.of(part)
            if photo.alpha is not None:  # what is behind a cut-out's edge is not in its colors
                whole = np.asarray(cv2.divide(whole, photo.alpha, scale=255), np.uint8)
            for matte in heads_in(whole) if is_still else [whole]:
                memory = Memory() if memories is None else memories[part]
                if hair := hair_under(matte, pixels, memory):
                    dyeing = plan_dyeing(hair, pixels, shade, self.renderer, memory, is_still, part == "beard")
                    dyeing.apply(pixels, matte)
                    is_found = True
        return pixels if is_found else None
