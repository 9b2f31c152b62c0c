"""The order in which strands are drawn. It is shuffled, so any first part is a fair sample of the groom."""

import gpu
import numpy as np

from ..core.strands import Floats, Ints, Strands
from . import shaders

BATCH = 8192  # strands whose slots are worked out at a time, which keeps the arrays in the cache


def same(a: np.ndarray | None, b: np.ndarray | None) -> bool:
    """A sample shows most edits."""
    return a is b if a is None or b is None else np.array_equal(a[::97], b[::97]) and np.array_equal(a, b)


def _scramble(ids: Ints) -> Floats:
    """A number in 0..1 that looks random and depends on the id alone (SplitMix64's finaliser)."""
    x = (ids.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
    return ((x >> np.uint64(40)) / 2**24).astype(np.float32)


class Topology:
    def __init__(self, strands: Strands) -> None:
        self.counts, self.ids, self.starts = strands.counts, strands.ids, strands.starts
        self.random = _scramble(np.arange(len(strands), dtype=np.int32) if self.ids is None else self.ids)
        # Ties go by index. One sort of unique keys is several times as fast as a stable sort.
        keys = (self.random * 2**24).astype(np.int64) << 32 | np.arange(len(strands))
        self.order = (np.sort(keys) & 0xFFFFFFFF).astype(np.int32)
        self._slots: dict[int, tuple[gpu.types.GPUTexture, Ints]] = {}

    def fits(self, strands: Strands) -> bool:
        return same(self.counts, strands.counts) and same(self.ids, strands.ids)

    def slots(self, strands: int, stride: int) -> tuple[gpu.types.GPUTexture, int]:
        """A list that starts with the slots of that many strands, and how many those are. See ribbon.vert."""
        if stride not in self._slots or len(self._slots[stride][1]) < strands:
            chosen = self.order[:strands]
            sizes = (self.counts[chosen] - 2) // stride + 4
            ends = np.cumsum(sizes, dtype=np.int32)
            rows = shaders.rows(ends[-1])
            for first in range(0, strands, BATCH):
                batch = slice(first, first + BATCH)
                self._fill(rows[ends[first] - sizes[first] : ends[batch][-1]], chosen[batch], sizes[batch], stride)
            self._slots[stride] = shaders.list_texture(rows), ends
        texture, ends = self._slots[stride]
        return texture, int(ends[strands - 1])

    def _fill(self, slots: Floats, strands: Ints, sizes: Ints, stride: int) -> None:
        tip, roots = np.repeat(self.counts[strands] - 1, sizes), np.cumsum(sizes, dtype=np.int32) - sizes + 1
        inside = np.minimum(
            np.maximum(np.arange(len(slots), dtype=np.int32) - np.repeat(roots, sizes), 0) * stride, tip
        )
        slots[:, 1], slots[:, 0] = np.divmod(np.repeat(self.starts[strands], sizes) + inside, shaders.ROW)
        # The order uses up the number's high bits, so the strand's gray is taken from its low ones.
        slots[:, 2] = np.repeat((np.floor(self.random[strands] * 2**20) % 1024 + 0.5) / 1024, sizes)
        # From one at the root to two at the tip, and zero in the slots of no width.
        slots[:, 3] = 1 + inside / tip
        slots[roots - 1, 3] = slots[roots + sizes - 2, 3] = 0
