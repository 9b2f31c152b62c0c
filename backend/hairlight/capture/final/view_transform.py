"""The inverse of a scene's view transform.

Blender offers none, so it is solved for from the transform itself, which takes in the look, exposure and curves too.
Scene colors are handled under the sRGB curve, where the inverse is nearly straight.
"""

from itertools import product

import bpy
import numpy as np

from ...core.color import to_linear, to_srgb
from ...core.strands import Floats
from . import images

NODES = 33  # of the table, along each axis
STEPS = 12
GRAYS = to_srgb(np.r_[0, np.geomspace(2**-16, 2**14, 1023)]).astype(np.float32)
CHUNK = 1 << 18  # colors looked up at once


class InverseView:
    def __init__(self, scene: bpy.types.Scene) -> None:
        self._scene = scene
        self._ramps = self._table = np.empty(0, np.float32)

    def __call__(self, colors: Floats) -> Floats:
        """The linear colors that display as `colors`, or as close as any does."""
        ramps = self._display(GRAYS[:, None] * np.array([[[1, 1, 1]], [[1, 0.6, 0.3]]], np.float32))
        if not np.array_equal(ramps, self._ramps):  # the exposure may be animated
            self._ramps, self._table = ramps, self._solve(ramps[0].mean(axis=1))
        flat = colors.reshape(-1, 3)
        parts = [to_linear(self._look_up(flat[start : start + CHUNK])) for start in range(0, len(flat), CHUNK)]
        return np.concatenate(parts).reshape(colors.shape)

    def _display(self, colors: Floats) -> Floats:
        with images.image_of(np.dstack([to_linear(colors), np.ones(colors.shape[:2])])) as image:
            return images.displayed(image, self._scene, "16")[..., :3]

    def _solve(self, ramp: Floats) -> Floats:
        """Damped Newton steps for every node at once, from the inverse of the gray ramp."""
        targets = (np.indices((NODES,) * 3) / (NODES - 1)).reshape(3, NODES, -1).transpose(1, 2, 0).astype(np.float32)
        ramp = np.maximum.accumulate(ramp)
        black, white = np.searchsorted(ramp, ramp[0], "right") - 1, np.searchsorted(ramp, ramp[-1] - 1e-4)
        best = np.interp(targets, ramp[black : white + 1], GRAYS[black : white + 1]).astype(np.float32)
        unit = np.float32(GRAYS[np.searchsorted(ramp, ramp[-1] / 2)])  # middle gray, however the scene is exposed
        shown, damping = self._display(best), np.full((*targets.shape[:2], 1, 1), 1e-3)
        for _ in range(STEPS):
            size = unit / 10 + best
            nudged = self._display(np.concatenate([best + 0.02 * size * axis for axis in np.eye(3, dtype=np.float32)]))
            slopes = (nudged.reshape(3, *shown.shape) - shown).transpose(1, 2, 0, 3) / 0.02
            normal = slopes @ slopes.swapaxes(2, 3) + damping * np.eye(3)
            step = np.linalg.solve(normal, slopes @ (targets - shown)[..., None])[..., 0]
            trial = (best + size * step).clip(0, GRAYS[white]).astype(np.float32)
            tried = self._display(trial)
            is_better = (np.square(tried - targets).sum(axis=2) < np.square(shown - targets).sum(axis=2))[..., None]
            best, shown = np.where(is_better, trial, best), np.where(is_better, tried, shown)
            damping *= np.where(is_better, 0.3, 8)[..., None]
        return best.reshape(-1, 3)

    def _look_up(self, colors: Floats) -> Floats:
        places = colors.clip(0, 1) * (NODES - 1)
        cells = np.minimum(np.floor(places), NODES - 2)
        shares, strides = (1 - (places - cells), places - cells), np.array([NODES**2, NODES, 1])
        first, result = cells.astype(int) @ strides, np.zeros_like(colors)
        for r, g, b in product((0, 1), repeat=3):
            weights = shares[r][:, 0] * shares[g][:, 1] * shares[b][:, 2]
            result += weights[:, None] * self._table[first + strides @ (r, g, b)]
        return result
