"""Where an editor shows the upright photo."""

from typing import NamedTuple

import bpy
import numpy as np

from ..core.gestures import Bounds
from ..core.view import Matrix
from ..marks import Rectangle


class Placement(NamedTuple):
    """Blender ignores a photo's EXIF rotation, so the upright photo is fitted into the frame that Blender draws."""

    frame: Rectangle  # in the region, like the next two
    left: float
    top: float
    zoom: float  # the region's pixels to one of the photo's

    @classmethod
    def of(cls, region: bpy.types.Region, size: tuple[int, int]) -> "Placement":
        start, end = (np.array(region.view2d.region_to_view(*at)) for at in ((0, 0), (region.width, region.height)))
        span = (region.width, region.height) / (end - start)
        (left, bottom), (right, top), zoom = -start * span, (1 - start) * span, float((span / size).min())
        return cls(
            (left, bottom, right, top), (left + right - zoom * size[0]) / 2, (bottom + top + zoom * size[1]) / 2, zoom
        )

    def to_photo(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.left) / self.zoom, (self.top - y) / self.zoom

    def seen(self, region: bpy.types.Region) -> Bounds:
        return np.array([self.to_photo(0, region.height), self.to_photo(region.width, 0)])

    @property
    def to_region(self) -> Matrix:
        return np.array([(self.zoom, 0, 0, self.left), (0, -self.zoom, 0, self.top), (0, 0, 1, 0), (0, 0, 0, 1)])
