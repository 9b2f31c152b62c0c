"""Gets a frame rendered when memory runs out, or when half precision overflows."""

import math
from dataclasses import replace

import numpy as np
import torch

from .core.errors import HairlightError
from .core.frame import GRID, Pixels, StrandFrame
from .core.look import Codes
from .device import describe, empty_cache, is_out_of_memory
from .renderer.pipeline import Renderer

# A tile reaches this far past its share. The outer half is thrown away, and over the rest the two tiles are faded.
MARGIN = 4 * GRID
SHORTEST_SPLIT = 4 * MARGIN


class SteadyRenderer:
    """What it learns from a failure, it keeps until `release`, so that the next frame need not fail first."""

    def __init__(self, renderer: Renderer) -> None:
        self._fast = self._renderer = renderer
        self._too_many_pixels = math.inf

    def release(self) -> None:
        self._renderer, self._too_many_pixels = self._fast, math.inf
        self._free()

    def render(self, frame: StrandFrame, codes: Codes, stage: str) -> Pixels:
        try:
            return self._fitting(frame, codes, stage)
        except HairlightError:  # nothing helped, so there is nothing to keep
            self.release()
            raise

    def _fitting(self, frame: StrandFrame, codes: Codes, stage: str) -> Pixels:
        pixels, device = frame.box.width * frame.box.height, self._fast.device
        can_split = max(frame.box.width, frame.box.height) >= SHORTEST_SPLIT
        if pixels < self._too_many_pixels or not can_split:
            for _ in range(2):  # what was kept for frames of other sizes may be all that is in the way
                try:
                    return self._finite(frame, codes, stage)
                except (RuntimeError, MemoryError) as error:
                    if not is_out_of_memory(error):
                        raise
                self._free()  # here, since the exception held on to the tensors
            if not can_split:
                raise HairlightError(f"There is too little free memory on the {describe(device)} to render the hair.")
            self._too_many_pixels = pixels
        return self._in_halves(frame, codes, stage)

    def _free(self) -> None:
        self._renderer.release()
        empty_cache(self._fast.device)

    def _finite(self, frame: StrandFrame, codes: Codes, stage: str) -> Pixels:
        try:
            return self._renderer.render(frame, codes, stage)
        except FloatingPointError as error:
            if self._renderer.dtype == torch.float32:
                raise HairlightError(
                    "The networks give no finite colors, so the look or the weights are damaged."
                ) from error
        self._free()
        self._renderer = Renderer(self._fast.device, torch.float32)
        return self._finite(frame, codes, stage)

    def _in_halves(self, frame: StrandFrame, codes: Codes, stage: str) -> Pixels:
        """At full resolution. All means come from the overview, so the halves agree."""
        axis = int(frame.box.width > frame.box.height)
        length = frame.pixels.shape[axis]
        middle, fade = length // 2 // GRID * GRID, MARGIN // 2
        first, second = (
            self._fitting(_part(frame, axis, start, end), codes, stage).swapaxes(0, axis)
            for start, end in ((0, middle + MARGIN), (middle - MARGIN, length))
        )
        share = np.linspace(0, 1, 2 * fade, dtype=np.float32)[:, None, None]
        seam = first[middle - fade : middle + fade] * (1 - share) + second[MARGIN - fade : MARGIN + fade] * share
        parts = first[: middle - fade], seam.round().astype(np.uint8), second[MARGIN + fade :]
        return np.ascontiguousarray(np.concatenate([part.swapaxes(0, axis) for part in parts], axis))


def _part(frame: StrandFrame, axis: int, start: int, end: int) -> StrandFrame:
    images = {name: getattr(frame, name) for name in ("pixels", "light_color", "dye")}
    crops = {name: image.take(range(start, end), axis) for name, image in images.items() if image is not None}
    left, top = frame.origin
    return replace(frame, origin=(left + start, top) if axis else (left, top + start), **crops)
