"""The networks on one device: photos to looks, and strand frames to pictures."""

from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image, ImageChops, ImageFilter

from .core.frame import Pixels, StrandFrame, merge
from .core.look import DEFAULT, Codes, Look, load_look
from .core.photo_messages import Mask
from .core.style import Style
from .core.view import Box
from .device import pick_device
from .photos import Photo, open_photo
from .recovery import SteadyRenderer
from .renderer.pipeline import Renderer

if TYPE_CHECKING:
    from .recognizer.pipeline import Recognizer
    from .segmenter.pipeline import HairRegion, Segmenter

PHOTO_SIDE = 2048
THUMBNAIL_SIDE = 256


class Engine:
    def __init__(self, device: str = "auto") -> None:
        self.device = pick_device(device)
        self.renderer = Renderer(self.device)
        self._steady = SteadyRenderer(self.renderer)
        self._encode_swatch = lru_cache(32)(self.renderer.encode)

    @cached_property
    def segmenter(self) -> "Segmenter":
        from .segmenter.pipeline import Segmenter  # OpenCV is slow to import, and a saved look does not need it

        return Segmenter(self.device)

    @cached_property
    def recognizer(self) -> "Recognizer":
        from .recognizer.pipeline import Recognizer

        return Recognizer(self.device)

    def warm_up(self) -> None:
        """Loads all that a request can need, so that the first is as quick as the rest."""
        self.encode(load_look(DEFAULT).swatch)

    def encode(self, source: Path | bytes, name: str | None = None, region: Mask | None = None) -> tuple[Look, bytes]:
        """The look of a photo's hair, and a PNG thumbnail that shows which hair that is."""
        photo = open_photo(source, name, PHOTO_SIDE)
        found = self.find_hair(photo, region)
        return self.look_of(photo, found), _thumbnail(Image.fromarray(photo.rgb), found)

    def find_hair(self, photo: Photo, region: Mask | None = None) -> "HairRegion":
        """`region` is a mask of the whole photo, at any size, that replaces the segmenter's."""
        from .segmenter.pipeline import HairRegion

        return self.segmenter.find_hair(photo) if region is None else HairRegion.marked(photo, region)

    def look_of(self, photo: Photo, region: "HairRegion") -> Look:
        from .segmenter.swatch import make_swatch

        swatch = make_swatch(Image.fromarray(photo.rgb).crop(region.box), region.mask)
        return self.renderer.encode(swatch, Path(photo.name).stem)

    def codes(self, look: Look) -> Codes:
        """A look's codes for these weights."""
        return (look if look.weights == self.renderer.weights else self._encode_swatch(look.swatch, look.name)).codes

    def render(self, layers: Iterable[tuple[StrandFrame, Style]], stage: str = "final") -> tuple[Box, Pixels]:
        """The grooms' pictures as one, and where it lies in the whole."""
        return merge([(frame.box, self.render_frame(frame, style.codes(self.codes), stage)) for frame, style in layers])

    def render_frame(self, frame: StrandFrame, codes: Codes, stage: str = "final") -> Pixels:
        """As `Renderer.render`, but tried again in tiles if memory runs out, and in float32 if numbers overflow."""
        return self._steady.render(frame, codes, stage)

    def release(self) -> None:
        """Gives back the device's memory, but for the weights."""
        self._steady.release()


def shared_engine(device: str = "auto") -> Engine:
    """The networks, loaded once for each device, by whichever name."""
    return _engine_on(str(pick_device(device)))


_engine_on = cache(Engine)


def _thumbnail(image: Image.Image, region: "HairRegion") -> bytes:
    """The photo, dimmed outside the hair, with a line around it."""
    mask = region.placed(image.size)
    for picture in (image, mask):
        picture.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), reducing_gap=1.5)
    mask = mask.point(lambda value: 255 * (value > 127))
    marked = Image.composite(image, image.point(lambda value: value * 2 // 5), mask)
    marked.paste((80, 220, 255), mask=ImageChops.difference(mask.filter(ImageFilter.MaxFilter(3)), mask))
    output = BytesIO()
    marked.save(output, "PNG", compress_level=1)
    return output.getvalue()
