"""Hair that hangs in separate bundles: ringlets, locs and box braids."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hairlight.core.grids import ramp
from hairlight.core.strands import Strands

from ..geometry import group_means, lengths, sample_curves, smooth_noise, unit
from ..head.heads import Head
from .combing import comb, parting_offset
from .envelope import Envelope
from .hairline import Roots, scatter_roots
from .styles import HairStyle
from .winding import (
    PLAIT_PERIOD,
    POINTS_PER_PLAIT,
    POINTS_PER_TURN,
    arc_lengths,
    cross_sections,
    evenly,
    fuzz,
    in_disc,
    in_section,
    plaited,
    smoothed,
    trimmed_strands,
)

GUIDE_POINTS = 40
# Strands have left their roots for their rope after this length.
GATHERING = 0.016
LOC_STEP = 0.006


@dataclass(frozen=True, eq=False)
class Ropes:
    """Guides with evenly spaced points, and the strands that belong to each."""

    guides: NDArray  # (G, N, 3)
    axes: NDArray  # (G, N, 2, 3)
    arcs: NDArray  # (N,) how far along a guide each point is
    lengths: NDArray  # (G,)
    roots: NDArray  # (S, 3)
    guide_of: NDArray  # (S,)

    @property
    def to_tip(self) -> NDArray:
        """(S, N): how much of its rope is left at each point."""
        return self.lengths[self.guide_of, None] - self.arcs

    def per_rope(self, low: float, high: float, rng: np.random.Generator) -> NDArray:
        """(S, 1): one random value for each rope."""
        return rng.uniform(low, high, len(self.guides)).astype(np.float32)[self.guide_of, None]

    def strands(
        self, sideways: NDArray, outward: NDArray, ragged: float, style: HairStyle, rng: np.random.Generator
    ) -> Strands:
        """Strands at those (S, N) offsets from their guides. Some end early, by up to the share `ragged`."""
        gathered = ramp(self.arcs, 0, GATHERING)
        curves = self.guides[self.guide_of]
        curves += (self.roots[:, None] - curves[:, :1]) * (1 - gathered)[:, None]
        curves += in_section(self.axes[self.guide_of], sideways * gathered, outward * gathered)
        curves += fuzz(curves.shape, style.frizz, rng)
        reach = self.lengths[self.guide_of] * (1 - ragged * rng.beta(0.7, 3, len(curves)))
        return trimmed_strands(curves, np.searchsorted(self.arcs, reach).clip(2), style.radius, rng)


def grow_ringlets(head: Head, envelope: Envelope, style: HairStyle, rng: np.random.Generator) -> Strands:
    ropes = _hang(head, envelope, style, style.wave_length / POINTS_PER_TURN, rng)
    count = len(ropes.roots)
    # The weight of a ringlet pulls its first turns long.
    turns = (ropes.arcs - 0.012 * ramp(ropes.arcs, 0, 0.05)) / (style.wave_length * ropes.per_rope(0.85, 1.4, rng))
    turns += ropes.per_rope(0, 1, rng) + 0.06 * rng.standard_normal((count, 1), np.float32)
    is_stray = rng.random((count, 1)) < 1.5 * style.flyaways
    turns += is_stray * rng.random((count, 1), np.float32)
    phase = 2 * np.pi * turns * np.sign(ropes.per_rope(-1, 1, rng))
    size = style.wave_height * ropes.per_rope(0.7, 1.3, rng) * (0.4 + 0.6 * ramp(ropes.arcs, 0, 0.06))
    spread = style.thickness * (0.55 + 1.1 * ramp(ropes.arcs, 0.09, 0)) * np.where(is_stray, 2, 1).astype(np.float32)
    sideways, outward = in_disc(count, rng) * spread
    return ropes.strands(size * np.cos(phase) + sideways, size * np.sin(phase) + outward, 0.4, style, rng)


def grow_locs(head: Head, envelope: Envelope, style: HairStyle, rng: np.random.Generator) -> Strands:
    ropes = _hang(head, envelope, style, LOC_STEP, rng)
    count, points = len(ropes.roots), len(ropes.arcs)
    lumps = 1 + 0.13 * smooth_noise(rng, len(ropes.guides), points, points // 2 + 2)[ropes.guide_of, :, 0]
    size = style.thickness * ropes.per_rope(0.8, 1.2, rng) * lumps * (0.35 + 0.65 * ramp(ropes.to_tip, 0, 0.018))
    size *= rng.random((count, 1), np.float32) ** 0.25
    # Felt: every strand wanders around the rope, now one way and now the other.
    turning = 0.75 * rng.standard_normal((count, points), np.float32) + rng.normal(0, 0.6, (count, 1)).astype(
        np.float32
    )
    phase = np.cumsum(turning, axis=1) + 2 * np.pi * rng.random((count, 1), np.float32)
    return ropes.strands(size * np.cos(phase), size * np.sin(phase), 0.05, style, rng)


def grow_box_braids(head: Head, envelope: Envelope, style: HairStyle, rng: np.random.Generator) -> Strands:
    period = PLAIT_PERIOD * style.thickness
    ropes = _hang(head, envelope, style, period / POINTS_PER_PLAIT, rng)
    periods = ropes.arcs / period + ropes.per_rope(0, 1, rng)
    sideways, outward = plaited(periods, ramp(ropes.to_tip, 0.008, 0.02), rng)
    size = style.thickness * (0.5 + 0.5 * ramp(ropes.to_tip, 0, 0.08))
    return ropes.strands(size * sideways, size * outward, 0.04, style, rng)


def _hang(head: Head, envelope: Envelope, style: HairStyle, step: float, rng: np.random.Generator) -> Ropes:
    """Part the scalp into even sections, and comb a guide from the middle of each."""
    roots = scatter_roots(head, style.strands, rng, style.recession, top=1.5)
    middles = roots.points[: style.bundles]
    for _ in range(5):
        guide_of = np.unique(KDTree(middles).query(roots.points)[1], return_inverse=True)[1]
        middles = group_means(roots.points, guide_of)
    sides = np.where(parting_offset(head, style, middles) > 0, 1, -1).astype(np.float32)
    along = np.linspace(0, 1, GUIDE_POINTS, dtype=np.float32)
    guides = comb(head, envelope, style, Roots(middles, group_means(roots.depths, guide_of)), sides, along)
    shorter = style.layers * (0.7 * ramp(middles[:, 2], 0, 0.1) + 0.3) * rng.uniform(0.2, 1, len(guides))
    guides = sample_curves(guides, (1 - shorter / arc_lengths(guides)[:, -1]).clip(0.3)[:, None] * along)
    guides += 0.6 * style.wave_height * smooth_noise(rng, len(guides), GUIDE_POINTS, 7) * ramp(along, 0, 0.4)[:, None]
    guides, rope_lengths = evenly(_jostle(head, envelope, guides, 0.8 * (style.thickness + style.wave_height)), step)
    arcs = step * np.arange(guides.shape[1], dtype=np.float32)
    return Ropes(
        guides, cross_sections(guides, envelope.measure(guides)[1]), arcs, rope_lengths, roots.points, guide_of
    )


def _jostle(head: Head, envelope: Envelope, guides: NDArray, radius: float) -> NDArray:
    """Let ropes of a radius push each other apart and off the body and the face, which gives the hair its bulk."""
    free = ramp(arc_lengths(guides), 0, 0.025)[..., None]
    beside_eyes = head.eye_centre[0] + head.eye_radius + 0.008 + 2 * radius
    for _ in range(10):
        points = guides.reshape(-1, 3)
        pairs = KDTree(points, balanced_tree=False).query_pairs(2 * radius, output_type="ndarray")
        first, second = pairs[np.ptp(pairs // GUIDE_POINTS, axis=1) > 0].T
        gaps = points[first] - points[second]
        shoves = unit(gaps) * (2 * radius - lengths(gaps))[:, None]
        moves = np.stack(
            [np.bincount(first, shove, len(points)) - np.bincount(second, shove, len(points)) for shove in shoves.T],
            axis=1,
        )
        moves *= 0.25 / np.maximum(lengths(moves) / (2 * radius), 1)[:, None]
        distance, normals = envelope.measure(points)
        moves += normals * np.maximum(1.3 * radius + 0.006 * ramp(points[:, 2], -0.09, -0.13) - distance, 0)[:, None]
        x, y, z = points.T
        over_face = ramp(y, 0.02, 0) * ramp(z, 0.06, 0.025) * ramp(z, -0.13, -0.08)
        moves[:, 0] += np.sign(x) * np.maximum(beside_eyes - np.abs(x), 0) * over_face
        guides = smoothed(guides + free * moves.reshape(guides.shape).astype(np.float32))
    return guides
