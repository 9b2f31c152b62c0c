"""A photo and the hair region that is being painted over it."""

import numpy as np

from .core.frame import Pixels
from .core.photo_messages import Mask
from .core.strands import Floats

Point = tuple[float, float]  # in the photo's pixels, from its top left
DIMMED, OUTLINE = 0.35, (0.31, 0.86, 1.0)  # as in a look's thumbnail
MOST_UNDONE = 64


class RegionCanvas:
    def __init__(self, photo: Pixels, detected: Mask, corrected: Mask | None) -> None:
        self.photo, self.detected = photo, detected
        self.region = detected.copy() if corrected is None else _resized(corrected, detected.shape)
        self._history: list[Mask] = []

    @property
    def correction(self) -> Mask | None:
        return None if np.array_equal(self.region, self.detected) else self.region

    def checkpoint(self) -> None:
        self._history = [*self._history[1 - MOST_UNDONE :], self.region.copy()]

    def undo(self) -> None:
        if self._history:
            self.region = self._history.pop()

    def fill(self, region: Mask | bool) -> None:
        self.checkpoint()
        self.region[:] = region

    def stroke(self, start: Point, end: Point, radius: float, is_hair: bool) -> None:
        low, high = np.minimum(start, end) - radius, np.maximum(start, end) + radius + 1
        (left, top), (right, bottom) = np.clip([low, high], 0, self.region.shape[::-1]).astype(int)
        rows, columns = np.ogrid[top:bottom, left:right]
        x, y, (dx, dy) = columns + 0.5 - start[0], rows + 0.5 - start[1], np.subtract(end, start)
        along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy + 1e-9), 0, 1)
        self.region[top:bottom, left:right][np.hypot(x - along * dx, y - along * dy) <= radius] = is_hair

    def picture(self) -> Floats:
        """RGBA: the photo, dimmed outside the region, with a line around it."""
        picture = self.photo * np.where(self.region, np.float32(1 / 255), np.float32(DIMMED / 255))[..., None]
        padded = np.pad(self.region, 1)
        is_near = padded[2:, 1:-1] | padded[:-2, 1:-1] | padded[1:-1, 2:] | padded[1:-1, :-2]
        picture[is_near & ~self.region, :3], picture[..., 3] = OUTLINE, 1
        return picture


def _resized(region: Mask, shape: tuple[int, ...]) -> Mask:
    """The file may have been saved at another size since the region was marked."""
    rows, columns = (np.arange(new) * old // new for old, new in zip(region.shape, shape, strict=True))
    return region[rows][:, columns]
