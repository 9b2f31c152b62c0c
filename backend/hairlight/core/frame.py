"""What capture hands to the renderer, and what comes back."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from .errors import HairlightError
from .strands import Floats
from .view import Box

Pixels = NDArray[np.uint8]

STAGES = ("strands", "edges", "orientation", "gray", "final")
# The channels of a strand frame. The first three are means over the covered part of a pixel.
RANDOM_GRAY, SHADING, RANDOM_HUE, COVERAGE = range(4)
BRIGHTEST = 5.0  # the shading that is stored as white, with a gamma of 2.2
MEAN_SHADING = 1.1  # of hair in a light of brightness one
OVERVIEW_SIZE = 128
# The networks' coarsest cell. Crops start on its multiples, so hair keeps its texture when the crop changes.
GRID = 32
MAX_SIDE = 8192
MAX_PIXELS = MAX_SIDE * 4320


@dataclass(frozen=True, eq=False)
class StrandFrame:
    """One groom, drawn for the renderer."""

    pixels: Pixels  # (H, W, 4): a part of the picture
    origin: tuple[int, int]  # the left and top of that part
    # All of the groom, small, seen along the same axis. Every mean is taken here, so zooming changes no color.
    overview: Pixels
    centre: tuple[float, float]  # where the overview's centre falls in the picture
    zoom: float  # picture pixels to one of the overview's
    agreement: float = 1.0  # how far the light still falls as it does in the photo, from 1 to 0
    brightness: float | None = None  # of the scene's lights, where they are what shades it
    light_color: Pixels | None = None  # and then their hue at each pixel
    dye: Pixels | None = None  # sRGB, premultiplied by how strongly it replaces the look's color
    # The renderer uses neither of these, so they are not sent.
    depth: Floats | None = field(default=None, metadata={"local": True})  # of the nearest hair in each pixel
    # The mean cosine and sine of twice the strands' angle in the picture, from -1 to 1, in the first two channels.
    orientation: Pixels | None = field(default=None, metadata={"local": True})

    @property
    def box(self) -> Box:
        return Box(*self.origin, self.pixels.shape[1], self.pixels.shape[0])

    def trimmed(self) -> "StrandFrame | None":
        """Without the empty cells around the hair; None if there is no hair."""
        words = np.ascontiguousarray(self.pixels).view("<u4")[..., 0]  # coverage is the high byte
        rows, columns = (np.flatnonzero(words.max(axis=axis) >> 24) for axis in (1, 0))
        if not len(rows):
            return None
        box = on_grid((columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1), self.box.width, self.box.height)
        origin = self.origin[0] + box.left, self.origin[1] + box.top
        images = {name: getattr(self, name) for name in ("pixels", "light_color", "dye", "depth", "orientation")}
        crops = {name: np.ascontiguousarray(image[box.slices]) for name, image in images.items() if image is not None}
        return replace(self, origin=origin, **crops)  # type: ignore[arg-type]


def check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE and width * height <= MAX_PIXELS):
        raise HairlightError(
            f"A picture of {width}x{height} is out of range: a side is 1 to {MAX_SIDE} pixels, "
            f"and the whole at most {MAX_PIXELS // 10**6} megapixels."
        )


def on_grid(low: Iterable[float], high: Iterable[float], width: int, height: int) -> Box:
    """The cells that hold the rectangle from `low` to `high` and a small margin, within a picture."""
    start = np.clip((np.fromiter(low, float) - 4) // GRID * GRID, 0, (width, height)).astype(int)
    end = np.clip(-((-np.fromiter(high, float) - 4) // GRID) * GRID, 0, (width, height)).astype(int)
    return Box(*start.tolist(), *(end - start).tolist())


def merge(pictures: list[tuple[Box, Pixels]]) -> tuple[Box, Pixels]:
    """One RGBA picture of several grooms. They have hidden each other already, so their coverages add."""
    if len(pictures) == 1:
        return pictures[0]
    boxes = np.array([box for box, _ in pictures])
    low, high = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    merged = np.zeros((high[1] - low[1], high[0] - low[0], 4), np.uint8)
    for box, pixels in pictures:
        target = merged[Box(box.left - low[0], box.top - low[1], box.width, box.height).slices]
        shared = (target[..., 3] > 0) & (pixels[..., 3] > 0)
        both = np.stack([target[shared], pixels[shared]]).astype(np.float32)
        np.copyto(target, pixels, where=pixels[..., 3:] > 0)
        alpha = both[..., 3:].sum(axis=0)
        color = (both[..., :3] * both[..., 3:]).sum(axis=0) / alpha
        target[shared] = np.hstack([color, np.minimum(alpha, 255)]).round()
    return Box(*low.tolist(), *(high - low).tolist()), merged
