"""Light as the strand shader takes it: a few lamps and a sky, in the world's coordinates."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .style import Style
from .view import Matrix, facing

Triple = tuple[float, ...]
MOST_LAMPS = 6
FRONT_VIEW = facing((0, -1, 0))
# The axes (see `View.axes`) of the views from which the sky shines.
SKY = np.array(
    [
        facing((math.cos(turn) * math.cos(rise), math.sin(turn) * math.cos(rise), math.sin(rise)))
        for turn, rise in zip(np.arange(8) * math.pi / 4, (0.85, -0.1) * 4, strict=True)
    ]
)


@dataclass(frozen=True)
class Lamp:
    place: Triple  # a position, or for a distant lamp the direction toward it
    color: Triple  # the linear value that a white surface facing it takes, at a distance of one
    size: float  # its diameter; for a distant lamp, in radians
    is_distant: bool = True
    axis: Triple = (0, 0, -1)
    cone: tuple[float, float] = (-3, -2)  # the cosines, from the axis, at which its light starts and is full

    def seen_from(self, point: Matrix) -> tuple[Matrix, float]:
        """The direction toward it, and its distance: one if it is distant."""
        offset = np.subtract(self.place, 0 if self.is_distant else point) + 1e-12
        return offset / np.linalg.norm(offset), float(np.linalg.norm(offset))


@dataclass(frozen=True)
class Lights:
    lamps: tuple[Lamp, ...] = ()
    sky: tuple[Triple, ...] = ((0, 0, 0),) * len(SKY)  # the linear color from each of SKY's directions


@lru_cache(16)
def _light_of(style: Style) -> list[float]:
    return list(style.codes().light.tolist())


@dataclass(frozen=True, eq=False)
class KeyLight:
    """The light of a style's photo."""

    direction: Matrix  # toward it, in the world
    softness: float  # 0 for a point, 1 for a lamp that is 60 degrees across
    fill: float  # the share that is ambient, of the light on a surface that faces the lamp
    agreement: float  # 1 where it lights the picture from the side that it lights the photo, down to 0

    @classmethod
    def of(cls, style: Style, axes: Matrix) -> "KeyLight":
        """For a camera with these axes."""
        x, y, z, softness, fill = _light_of(style)

        def toward(turn: float, tilt: float) -> Matrix:
            azimuth, rise = math.atan2(x, z) + math.radians(turn), math.atan2(y, math.hypot(x, z)) + math.radians(tilt)
            return np.array([math.cos(rise) * math.sin(azimuth), math.sin(rise), math.cos(rise) * math.cos(azimuth)])

        direction = toward(style.turn, style.tilt) @ (FRONT_VIEW if style.light == "world" else axes)
        agreement = max(float(toward(0, 0) @ axes @ direction), 0) ** 8
        # A look's fill is a share of the light on a whole ball, of which the lamp reaches only a part.
        fill = min(max(fill, 0), 1) / (3 - 2 * min(max(fill, 0), 1))
        return cls(direction, min(max(softness, 0), 1), min(max(fill, 0.25), 0.55), min(agreement, 1))

    def lights(self) -> Lights:
        lamp = Lamp(tuple(self.direction.round(5).tolist()), (1 - self.fill,) * 3, self.softness * math.pi / 3)
        return Lights((lamp,), ((self.fill,) * 3,) * len(SKY))
