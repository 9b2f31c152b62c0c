"""Draws one groom's ribbons, and all else in the scene that may hide them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import gpu
import numpy as np

from ..core.strands import mean_scale
from ..core.style import NO_DYE
from ..core.view import View, transform
from . import shaders
from .geometry import Detail, Hair, Solid
from .grooms import Groom, Placed, Snapshot
from .shaders import MAP
from .targets import Canvas, Target

FIRST_ROUND = 8_000  # points, at least
ROUND_GROWTH = 4
MOST_WIDENING = 2.0  # of thin strands that stand in for more; wider flyaways look like wire
CELL_TOLERANCES = 5  # the cell of a coarse mesh: a cell's mean vertex stays much nearer the surface than it is wide


@dataclass(frozen=True, eq=False)
class _Ribbons:
    """The draw call of one object's strands."""

    uniforms: list
    lists: dict[str, gpu.types.GPUTexture]
    points: float
    chunks: int

    def draw(self, start: float = 0, end: float = 1, farthest: gpu.types.GPUTexture | None = None) -> None:
        """The strands between these two shares of all, less what lies behind `farthest`."""
        first, last = math.ceil(start * self.chunks), math.ceil(end * self.chunks)
        if last > first:
            uniforms = [*self.uniforms, first, farthest is not None]
            lists = self.lists | {"farthest": farthest or self.lists["points"]}
            shaders.draw(shaders.strip(), shaders.ribbon("dyes" in lists), uniforms, last - first, **lists)


@dataclass(frozen=True)
class Pass:
    snapshot: Snapshot
    groom: Groom

    def draw(self, canvas: Canvas, view: View, hair_view: View, detail: Detail) -> None:
        """In rounds of ever more strands. Each round leaves out what those before it hide, which is most of it."""
        ribbons = list(self._ribbons(hair_view, detail, self.groom.is_dyed))
        rounds = int(math.log(max(sum(part.points for part in ribbons) / FIRST_ROUND, 1), ROUND_GROWTH))
        for start, end in pairwise([0, *(ROUND_GROWTH**power for power in range(-rounds, 1))]):
            farthest = canvas.find_farthest(view.width, view.height) if start else None
            with canvas.samples.bound(view.width, view.height):
                if not start:
                    canvas.samples.clear()
                    self._draw_solids(view, hair_view, detail)
                for part in ribbons:
                    part.draw(start, end, farthest)

    def draw_shadows(self, target: Target, views: list[View], detail: Detail) -> None:
        with target.bound(*target.size):
            target.clear()
            for index, view in enumerate(views):
                gpu.state.viewport_set(index * MAP, 0, MAP, MAP)
                hair_view = view.clipped(-self.groom.radius, self.groom.radius)
                self._draw_solids(view, hair_view, detail)
                for part in self._ribbons(hair_view, detail, False):
                    part.draw()

    def _draw_solids(self, view: View, hair_view: View, detail: Detail) -> None:
        """`view` clips them, and `hair_view` gives their depth."""
        both = np.stack([view.to_clip, hair_view.to_clip])
        gpu.state.color_mask_set(False, False, False, False)  # they come first, so the colors are still clear
        for solid in self.snapshot.solids_in(view.clipped(view.clip_range[0], hair_view.clip_range[1])):
            shape: Solid | None = solid.shape
            if detail.is_rough:
                nearest = (solid.corners @ view.to_clip[3, :3]).min() + view.to_clip[3, 3]
                shape = solid.shape.coarse(CELL_TOLERANCES * detail.tolerance * nearest / view.focal / solid.scale)
            if shape:
                shaders.draw(shape.batch, shaders.solid(), [both @ solid.matrix])
        gpu.state.color_mask_set(True, True, True, True)

    def _ribbons(self, view: View, detail: Detail, is_dyed: bool) -> Iterator[_Ribbons]:
        for groom in self.snapshot.grooms_in(view):
            distance = max(-transform(view.to_camera, groom.centre)[2] - groom.radius / 2, groom.radius / 10)
            scale = view.focal / (distance if view.is_perspective else 1)
            cuts = {part: part.shape.cut(scale * part.scale, detail) for part in groom.parts}
            points = sum(len(part.shape.strands.points) / stride for part, (_, stride) in cuts.items())
            share = min(1.0, detail.most_points / points)
            for part, cut in cuts.items():
                yield self._part(view, part, *cut, share, detail, groom is self.groom, is_dyed)

    def _part(
        self,
        view: View,
        part: Placed[Hair],
        steps: int,
        stride: int,
        share: float,
        detail: Detail,
        is_own: bool,
        is_dyed: bool,
    ) -> _Ribbons:
        """`share` of the strands, as much wider as they are fewer. Another groom's only hide."""
        hair, style = part.shape, self.groom.style
        slots, count = hair.topology.slots(math.ceil(share * len(hair.strands)), stride)
        least_width = detail.least_width * (min(1 / share, MOST_WIDENING) if detail.is_rough else 1)
        to_camera = view.to_camera @ part.matrix
        uniforms = [view.projection @ to_camera, to_camera / mean_scale(to_camera)]
        uniforms += [
            np.multiply((*dye[:3], 1), dye[3]) for dye in ((style.root, style.tip) if is_own else [NO_DYE] * 2)
        ]
        uniforms += [(view.width, view.height), view.focal * part.scale / share, least_width, steps, stride]
        uniforms += [*divmod(count - 1, shaders.ROW), part.seed, is_own, hair.strands.dyes is not None]
        lists = {"points": hair.points, "slots": slots} | ({"dyes": hair.dyes} if is_dyed else {})
        return _Ribbons(uniforms, lists, count, -(-2 * steps * count // shaders.CHUNK))
