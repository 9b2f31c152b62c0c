"""What a scene holds for drawing: grooms, and the meshes that hide them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from ..core.lights import Lights
from ..core.strands import mean_scale
from ..core.style import Style
from ..core.view import Matrix, View, corners, transform
from .geometry import Hair, Solid

DARK = Lights()
Shape = TypeVar("Shape", Hair, Solid)


@dataclass(frozen=True, eq=False)
class Placed(Generic[Shape]):
    shape: Shape
    matrix: Matrix
    owner: int  # the session id of the object in the scene: the shape's own, or its instancer
    seed: float = 0.0  # so that two objects' strands do not share their random colors

    @cached_property
    def corners(self) -> Matrix:
        return transform(self.matrix, self.shape.corners)

    @cached_property
    def scale(self) -> float:
        return float(mean_scale(self.matrix))

    @cached_property
    def key(self) -> Hashable:
        return self.shape, self.matrix.tobytes(), self.owner


class Groom:
    """The hair of one head: objects that overlap and share a style. They are lit and graded as a whole."""

    def __init__(self, parts: Sequence[Placed[Hair]], style: Style) -> None:
        self.parts, self.style = parts, style
        self.is_dyed = bool(style.root[3] or style.tip[3] or any(p.shape.strands.dyes is not None for p in parts))
        self.corners = np.concatenate([part.corners for part in parts])
        self.sample = np.concatenate([transform(part.matrix, part.shape.sample.points) for part in parts])
        # A sphere that a stray strand does not inflate.
        self.centre = np.quantile(self.sample, (0.005, 0.995), axis=0).mean(axis=0)
        reach = np.quantile(np.linalg.norm(self.sample - self.centre, axis=1), 0.995)
        self.radius = max(1.05 * float(reach), 1e-9)


class Snapshot:
    """A scene at one moment. It holds no Blender data, so it outlives undo and deletion."""

    def __init__(
        self,
        hair: Sequence[tuple[Placed[Hair], Style]] = (),
        solids: Sequence[Placed[Solid]] = (),
        lights: Lights = DARK,
    ) -> None:
        """`hair` pairs each object's strands with its style."""
        self.hair, self.solids, self.lights = hair, solids, lights
        self.shape_key = tuple(part.key for part, _ in hair), tuple(solid.key for solid in solids)
        self.styles = tuple(style for _, style in hair)
        self.key = self.shape_key, self.styles, lights

    @cached_property
    def grooms(self) -> list[Groom]:
        return [
            Groom(parts, style)
            for style in dict.fromkeys(self.styles)
            for parts in _overlapping([part for part, own in self.hair if own == style])
        ]

    @cached_property
    def _solid_corners(self) -> Matrix:
        return np.reshape([solid.corners for solid in self.solids], (-1, 8, 3))

    def only(self, owners: frozenset[int]) -> "Snapshot":
        hair = [(part, style) for part, style in self.hair if part.owner in owners]
        return Snapshot(hair, [solid for solid in self.solids if solid.owner in owners], self.lights)

    @cached_property
    def _groom_corners(self) -> Matrix:
        bounds = (np.array([groom.corners.min(axis=0), groom.corners.max(axis=0)]) for groom in self.grooms)
        return np.reshape(list(map(corners, bounds)), (-1, 8, 3))

    def grooms_in(self, view: View) -> list[Groom]:
        return [self.grooms[index] for index in np.flatnonzero(view.sees(self._groom_corners))]

    def solids_in(self, view: View) -> list[Placed[Solid]]:
        return [self.solids[index] for index in np.flatnonzero(view.sees(self._solid_corners))]


def _overlapping(parts: list[Placed[Hair]]) -> list[list[Placed[Hair]]]:
    """Groups of parts that are linked by overlapping bounds."""
    low, high = (np.array([edge(part.corners, axis=0) for part in parts]) for edge in (np.min, np.max))
    labels = np.arange(len(parts))
    for index in range(len(parts)):
        touching = ((low <= high[index]) & (high >= low[index])).all(axis=1)
        labels[np.isin(labels, labels[touching])] = labels[touching].min()
    return [[parts[index] for index in np.flatnonzero(labels == label)] for label in np.unique(labels)]
