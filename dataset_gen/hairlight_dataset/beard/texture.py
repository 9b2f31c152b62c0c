"""What makes combed curves look like hair: tufts, locks and strays."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hairlight.core.grids import ramp

from ..geometry import across, group_means, smooth_noise, unit
from .roots import Roots
from .styles import BeardStyle


def find_tufts(style: BeardStyle, roots: Roots, hairs: float) -> NDArray:
    """Numbers groups of about that many neighbors. None reaches across a fork or out of the moustache."""
    features = np.column_stack([roots.points, 0.01 * roots.on_lip + 0.004 * roots.sides * bool(style.fork)])
    leaders = features[: int(len(features) / (hairs * style.density + 1)) + 1]
    return np.unique(KDTree(leaders).query(features, eps=1)[1], return_inverse=True)[1]


def clump(
    curves: NDArray, style: BeardStyle, tufts: NDArray, locks: NDArray, travelled: NDArray, rng: np.random.Generator
) -> None:
    """Tufts close within a centimetre of the skin; locks form only on longer hair, and toward its tips."""
    freedom = np.minimum(travelled / 0.012, 1)
    unruliness = style.clumping * (0.5 + style.curl + style.strays)
    _draw_together(curves, tufts, freedom, 1.5 * style.clumping, 0.0022 * unruliness, rng)
    freedom *= ramp(travelled / travelled[:, -1:], -0.3, 1) * np.minimum(travelled / 0.035, 1)
    _draw_together(curves, locks, freedom, style.clumping, 0.005 * unruliness, rng)


def _draw_together(
    curves: NDArray, tufts: NDArray, freedom: NDArray, grip: float, wander: float, rng: np.random.Generator
) -> None:
    """Draws each tuft toward its middle and lets it wander as one, as far as the (S, N) freedom allows."""
    middles = group_means(curves, tufts)
    strength = grip * rng.uniform(0.4, 1.3, len(middles))[tufts] * (1 - rng.random(len(tufts)) ** 3)
    pull = (middles[tufts] - curves) * np.minimum(strength, 0.95).astype(np.float32)[:, None, None]
    pull = across(pull, unit(np.gradient(middles, axis=1))[tufts])
    drift = wander * smooth_noise(rng, len(middles), curves.shape[1], curves.shape[1] // 2 + 1)
    curves += (pull + drift[tufts]) * freedom[..., None]


def stray(
    curves: NDArray, style: BeardStyle, roots: Roots, travelled: NDArray, is_stray: NDArray, rng: np.random.Generator
) -> None:
    """Bends every wiry hair its own way, most only a little, and lets some spring away from the rest."""
    wiriness = (0.25 + style.curl + style.strays) * rng.random(len(curves), np.float32) ** 3
    bends = wiriness[:, None] * 0.0028 * np.tanh(travelled / 0.02) * np.where(roots.on_lip, 0.5, 1)[:, None]
    curves += smooth_noise(rng, len(curves), curves.shape[1], curves.shape[1] * 2 // 3) * bends[..., None]
    count, reach = int(is_stray.sum()), travelled[is_stray]
    away = roots.normals[is_stray, None] * rng.uniform(0.1, 0.6, (count, 1, 1))
    away = away + 0.22 * smooth_noise(rng, count, curves.shape[1], 3)
    curves[is_stray] += away * (0.028 * np.tanh(reach / 0.028) * ramp(reach, 0, 0.006))[..., None]
