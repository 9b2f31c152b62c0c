"""Long, loose hair: comb it, gather it into locks, wave it, cut it, and let some strands stray."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hairlight.core.grids import ramp
from hairlight.core.strands import Strands, concatenate

from ..geometry import across, group_means, lengths, sample_curves, smooth_noise, tapered_strands, unit
from ..head.heads import Head
from .combing import comb, parting_offset
from .envelope import Envelope
from .hairline import FADE, azimuth, scatter_roots
from .styles import HairStyle

POINTS = 24
BABY_POINTS = 8
# Strands bend most at the root, so their points are closer there.
SPACING_POWER = 1.25
LOCKS, CLUMPS, WISPS = 120, 450, 3000


def grow_loose(head: Head, envelope: Envelope, style: HairStyle, rng: np.random.Generator) -> Strands:
    roots = scatter_roots(head, style.strands, rng, style.recession)
    zigzag = 0.0008 * np.sin(170 * roots.points[:, 1]) + rng.normal(0, 0.0005, style.strands)
    sides = np.where(parting_offset(head, style, roots.points) > zigzag, 1, -1).astype(np.float32)
    along = np.linspace(0, 1, 32, dtype=np.float32)
    combed = comb(head, envelope, style, roots, sides, along**SPACING_POWER)

    is_baby = rng.random(style.strands) < 0.6 * ramp(roots.depths, 1.3 * FADE, 0)
    babies = _baby_hairs(combed[is_baby], rng)
    curves = combed[~is_baby]

    locks, clumps, wisps = (_gather(curves, count, rng) for count in (LOCKS, CLUMPS, WISPS))
    # Each level lies wholly within the one above, so that no clump is torn between two locks.
    clumps = _nest(clumps, wisps)
    locks = _nest(locks, clumps)
    reach = _cut(head, style, curves, locks, clumps, rng)
    to_tip = np.minimum(along / reach[:, None], 1)
    for groups, grip, wander in ((wisps, 0.6, 0.0006), (clumps, 0.72, 0.0013), (locks, 0.58, 0.0018)):
        curves = _clump(curves, groups, to_tip, style.clumping * grip, wander, rng)
    curves = curves + _relief(envelope, style, curves, locks, clumps, rng)
    curves = curves + _waves(head, envelope, style, curves, locks, clumps, rng)
    thinning = 1 - 0.5 * rng.beta(0.9, 7, len(curves))
    curves = sample_curves(curves, (reach * thinning)[:, None] * np.linspace(0, 1, POINTS))
    curves, is_flyaway = _stray(envelope, style, curves, rng)

    radii = style.radius * rng.uniform(0.85, 1.2, len(curves)) * np.where(is_flyaway, 0.7, 1)
    return concatenate(
        [tapered_strands(curves, radii), tapered_strands(babies, np.full(len(babies), style.radius / 2))]
    )


def _gather(curves: NDArray, count: int, rng: np.random.Generator) -> NDArray:
    """Number groups of strands that start near each other and fall the same way."""
    features = np.column_stack([curves[:, 0], 0.8 * curves[:, 12], 0.7 * curves[:, -1, :2]])
    leaders = features[rng.choice(len(curves), min(count, len(curves)), replace=False)]
    return np.unique(KDTree(leaders).query(features, eps=0.5)[1], return_inverse=True)[1]


def _nest(coarse: NDArray, fine: NDArray) -> NDArray:
    """Move all strands of each fine group to the coarse group of its first strand."""
    first = np.unique(fine, return_index=True)[1]
    return np.unique(coarse[first][fine], return_inverse=True)[1]


def _per_group(groups: NDArray, low: float, high: float, rng: np.random.Generator) -> NDArray:
    """(strands, 1): one random value for each group."""
    return rng.uniform(low, high, groups.max() + 1).astype(np.float32)[groups, None]


def _cut(
    head: Head, style: HairStyle, curves: NDArray, locks: NDArray, clumps: NDArray, rng: np.random.Generator
) -> NDArray:
    """The share of each curve to keep: the top layer and the locks beside the face end highest."""
    middles = group_means(curves, locks)[locks]
    on_top = ramp(middles[:, 0, 2], 0.0, 0.1)[:, None]
    by_face = ramp(np.abs(azimuth(head, middles[:, 16])), 1.3, 0.8)[:, None]
    shorter = on_top * _per_group(locks, 0.1, 0.8, rng) + by_face * _per_group(locks, 0, 0.5, rng)
    level = style.layers * (shorter + _per_group(clumps, 0, 0.25, rng)) - style.length
    drop = np.maximum(-np.diff(curves[..., 2]), 1e-4)
    return np.clip((curves[:, :-1, 2] - level) / drop, 0, 1).mean(axis=1).clip(0.15, 1)


def _clump(
    curves: NDArray, groups: NDArray, to_tip: NDArray, grip: float, wander: float, rng: np.random.Generator
) -> NDArray:
    """Draw each group toward its middle, most at the tips, and let it wander as one."""
    middles = group_means(curves, groups)
    tangents = unit(np.gradient(middles, axis=1))[groups]
    strength = grip * _per_group(groups, 0.6, 1.25, rng) * rng.beta(3, 0.7, (len(curves), 1)).astype(np.float32)
    free = ramp(to_tip, 0, 0.18)
    pull = strength * (0.5 * free + 0.5 * to_tip**2)
    drift = wander * smooth_noise(rng, len(middles), curves.shape[1], 6)[groups]
    return curves + across((middles[groups] - curves) * pull[..., None] + drift * free[..., None], tangents)


def _relief(
    envelope: Envelope, style: HairStyle, curves: NDArray, locks: NDArray, clumps: NDArray, rng: np.random.Generator
) -> NDArray:
    """Offsets that raise some locks and clumps over their neighbours, so the top is not one smooth shell."""
    height = style.volume * (0.6 * _per_group(locks, 0, 1, rng) ** 2 + 0.65 * _per_group(clumps, 0, 1, rng) ** 4)
    outward = envelope.measure(group_means(curves, clumps))[1][clumps]
    return outward * (height * ramp(lengths(curves - curves[:, :1]), 0, 0.06))[..., None]


def _waves(
    head: Head,
    envelope: Envelope,
    style: HairStyle,
    curves: NDArray,
    locks: NDArray,
    clumps: NDArray,
    rng: np.random.Generator,
) -> NDArray:
    """Offsets along flattened coils, nearly in step from one lock to the next."""
    middles = group_means(curves, locks)
    around = azimuth(head, middles[:, 18])[locks, None] % (2 * np.pi)
    outward = unit((middles - head.skull_centre) * np.array([1, 1, 0], np.float32))
    outward, sideways = outward[locks], np.cross(outward, np.array([0, 0, 1], np.float32))[locks]
    z = curves[..., 2]
    turns = -z / (style.wave_length * _per_group(locks, 0.94, 1.08, rng)) + 0.12 * around + 0.06 * np.sin(4 * around)
    phase = 2 * np.pi * (turns + _per_group(locks, -0.12, 0.12, rng) + _per_group(clumps, -0.05, 0.05, rng))
    size = style.wave_height * _per_group(locks, 0.7, 1.3, rng) * ramp(z, 0.075, -0.09)
    size *= ramp(curves[:, :1, 2] - z, 0, 0.06)
    # Locks stand further apart toward their ends, which keeps the lengths full.
    body = _per_group(locks, -0.2, 1.3, rng) * (0.5 + 0.6 * ramp(z, -0.03, -0.13))
    return (sideways * np.sin(phase)[..., None] + outward * (body + 0.6 * np.cos(phase))[..., None]) * size[..., None]


def _stray(envelope: Envelope, style: HairStyle, curves: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Frizz every strand a little, and let a few lift off and end early. Also says which those are."""
    count = len(curves)
    along = np.linspace(0, 1, POINTS, dtype=np.float32)[:, None]
    frizz = style.frizz * rng.lognormal(-0.3, 0.8, (count, 1, 1)).astype(np.float32)
    curves = curves + smooth_noise(rng, count, POINTS, 8) * frizz * np.sqrt(along)

    # Strays from the front would hang over the eyes.
    is_flyaway = (rng.random(count) < style.flyaways) & (curves[:, :, 1].min(axis=1) > 0)
    count = int(is_flyaway.sum())
    loose = sample_curves(curves[is_flyaway], rng.uniform(0.25, 1, (count, 1)) * along.T)
    lift = envelope.measure(loose)[1] * rng.uniform(0.003, 0.02, (count, 1, 1)) * along
    curves[is_flyaway] = loose + lift + 0.004 * smooth_noise(rng, count, POINTS, 6) * along
    return curves, is_flyaway


def _baby_hairs(curves: NDArray, rng: np.random.Generator) -> NDArray:
    """Short, fine and unruly versions of combed curves, to soften the hairline."""
    along = np.linspace(0, 1, BABY_POINTS)
    full_length = np.maximum(lengths(np.diff(curves, axis=1)).sum(axis=1, keepdims=True), 0.018)
    short = sample_curves(curves, (rng.uniform(0.004, 0.018, full_length.shape) / full_length * along) ** 0.8)
    return short + 0.0007 * smooth_noise(rng, len(short), BABY_POINTS, 3) * along[:, None]
