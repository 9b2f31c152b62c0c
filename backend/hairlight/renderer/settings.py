"""All the numbers of a frame and its look, sent to the device as one vector."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..core.frame import COVERAGE, OVERVIEW_SIZE, StrandFrame
from ..core.look import TONES, Codes
from ..core.strands import Floats
from ..core.style import tone_grays
from .calibration import Lighting
from .guides import CELLS, Extent, bound_of

LATTICE = 2 * OVERVIEW_SIZE  # points along each side of the overview, at which the groom's tones are measured
_OFFSETS = (np.arange(LATTICE) + 0.5 - OVERVIEW_SIZE) / 2


def pack(frame: StrandFrame, codes: Codes) -> tuple[Floats, tuple[float, float]]:
    """The vector, and the bounds of the overview's extent and of the frame's."""
    whole = Extent.of(torch.from_numpy(frame.overview[None, None, ..., COVERAGE] + np.float32(1e-5)))
    centre, spread = whole.centre.numpy()[0], whole.spread.numpy()[0]
    middle = np.subtract(frame.centre, frame.origin)
    points = np.floor(_OFFSETS * frame.zoom + middle[:, None])
    nearest = points.clip(0, [[frame.box.width - 1], [frame.box.height - 1]])
    values = (
        *(centre, spread, middle + (centre - OVERVIEW_SIZE / 2) * frame.zoom, spread * frame.zoom),
        *(codes.contrast, codes.layout, tone_grays(codes.tones), codes.tones, nearest, points == nearest),
        (codes.squeeze, frame.agreement, max(frame.brightness or 0, 0)),
    )
    numbers = np.concatenate([np.ravel(value) for value in values], dtype=np.float32)
    return numbers, (whole.bound, bound_of(float(whole.scale) * frame.zoom))


@dataclass(frozen=True, eq=False)
class Settings:
    whole: Extent  # in the overview
    extent: Extent  # in the frame
    lighting: Lighting
    tones: Tensor
    lattice: Tensor  # (2, LATTICE): the frame's nearest column and row to each of the lattice's
    is_in_frame: Tensor  # and whether it lies on them
    brightness: Tensor

    @classmethod
    def unpack(cls, numbers: Tensor, bounds: tuple[float, float]) -> "Settings":
        sizes = [8, 2, CELLS**2, TONES, 3 * TONES, 2 * LATTICE, 2 * LATTICE, 3]
        extents, contrast, layout, grays, tones, lattice, is_in_frame, scalars = numbers.split(sizes)
        whole, extent = (Extent(*pair, bound) for pair, bound in zip(extents.view(2, 2, 1, 2), bounds, strict=True))  # type: ignore[call-arg]
        squeeze, agreement, brightness = scalars.view(3, 1, 1, 1, 1)
        lighting = Lighting(contrast[None], layout.view(1, 1, CELLS, CELLS), grays[None], squeeze, agreement)
        points = lattice.view(2, -1).int(), is_in_frame.view(2, -1)
        return cls(whole, extent, lighting, tones.view(1, TONES, 3), *points, brightness)
