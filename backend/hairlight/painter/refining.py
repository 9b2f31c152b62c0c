"""The networks' say in the picture: how much lighter or darker they make each bit of the draft.

They run on fixed, overlapping tiles, so that an edit reaches no farther than the tiles that it touches.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from ..core.grids import ramp
from ..core.look import BLACK
from ..core.sketch import Color
from ..core.strands import Floats
from ..core.view import Box
from ..renderer import filters
from .chance import bell, lattice_keys, uniform
from .networks import Painter
from .windows import coarser, grown, overlap, part, sides

TILE, STRIDE = 32, 28
MARGIN = (TILE - STRIDE) // 2
BATCH = 12  # always filled: another shape may round differently
# Of the networks' detail, and of the draft's own. The networks draw softer than a photo, so most of the draft's stays.
SHARE, GIVEN_UP = 0.6, 0.28
LEAST_HAIR = 0.1  # of a tile that is worth refining
GRAYISH = 0.1  # the spread of sRGB channels under which hair is nearly gray
LARGEST = 0.2  # of a change, in log units
_RISE = ramp(np.minimum(np.arange(TILE), np.arange(TILE)[::-1]) + 0.5, 0.5, 2 * MARGIN - 0.5).astype(np.float32)
_FADE = np.outer(_RISE, _RISE)  # those of overlapping tiles add up to 1


class Refinement:
    """All boxes are in the networks' pixels."""

    def __init__(self, painter: Painter, color: Color, seed: int, stages: int) -> None:
        self.painter, self.color, self.seed, self.stages = painter, color, seed, stages
        self.tiles: dict[Box, Floats] = {}

    def update(self, changed: Box, draft_of: Callable[[Box], tuple[Floats, Floats]]) -> None:
        """`draft_of` gives the draft over the photo and the hair's cover. Gains change up to TILE from `changed`."""
        waiting = []
        for tile in _tiles(changed):
            self.tiles.pop(tile, None)
            draft, cover = draft_of(tile)
            if self.stages and (cover > 0.5).mean() > LEAST_HAIR:
                noise = bell(uniform(lattice_keys(tile, self.seed, 2), 1)[0])
                waiting.append((tile, np.dstack([draft, cover, noise])))
        for first in range(0, len(waiting), BATCH):
            tiles, inputs = zip(*waiting[first : first + BATCH], strict=True)
            batch = torch.from_numpy(np.stack([*inputs, *[inputs[0]] * (BATCH - len(inputs))])).permute(0, 3, 1, 2)
            self.tiles.update(zip(tiles, self._gains(*batch.contiguous().split([3, 1, 1], 1)), strict=False))

    def gain(self, box: Box) -> Floats:
        """(H, W, 3) logarithms."""
        total = np.zeros((box.height, box.width, 3), np.float32)
        for tile in _tiles(box):
            if tile in self.tiles:
                shared = overlap(tile, box)
                part(total, box, shared)[:] += part(self.tiles[tile], tile, shared)
        return total

    def _gains(self, draft: torch.Tensor, cover: torch.Tensor, noise: torch.Tensor) -> Floats:
        near = filters.blur(cover, 2.0, "replicate")
        painted = self.painter.redraw(draft, cover, noise, self.color)[self.stages - 1]
        change = SHARE * torch.log(painted + BLACK) - GIVEN_UP * torch.log(draft + BLACK)
        # Gray hair, as in a black-and-white photo, must gain no hue.
        colorful = (draft.amax(1, keepdim=True) - draft.amin(1, keepdim=True)).div_(GRAYISH).clamp_(max=1)
        change = change.mean(1, keepdim=True).lerp(change, colorful)
        # Broad changes would shift the color, and those to lone hairs leave pale specks.
        change = (change - filters.blur(change, 3.0, "replicate")).clamp(-LARGEST, LARGEST) * (2 * near - 0.5).clamp(
            0, 1
        )
        return change.permute(0, 2, 3, 1).numpy() * _FADE[..., None]


def _tiles(box: Box) -> Iterator[Box]:
    left, top, right, bottom = sides(coarser(grown(box, MARGIN), STRIDE))
    for row in range(top, bottom):
        for column in range(left, right):
            yield Box(column * STRIDE - MARGIN, row * STRIDE - MARGIN, TILE, TILE)
