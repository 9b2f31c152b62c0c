"""Grow a beard: comb it, shape it, gather it into tufts, cut it, curl it, and keep it out of the skin."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from hairlight.core.grids import ramp
from hairlight.core.strands import Strands, concatenate

from ..geometry import lengths, sample_curves
from ..head.heads import Head
from ..head.landmarks import landmarks
from .clearing import keep_outside
from .combing import comb
from .curling import plan_curls
from .obstacles import obstacles_of
from .roots import Roots, root_density, scatter_roots
from .shaping import cut, gather, wax
from .styles import BeardStyle
from .texture import clump, find_tufts, stray

__all__ = ["grow_beard", "root_density"]

RADIUS = 0.000068
# Strands bend most at the root, so their points are closer there.
SPACING_POWER = 1.3
HAIRS_IN_A_TUFT, HAIRS_IN_A_LOCK = 22, 130


def grow_beard(head: Head, style: BeardStyle, seed: int, length: float = 1.0) -> Strands:
    """The same arguments always give the same beard. `length` multiplies the style's own, and keeps the roots."""
    style, rng = style.varied(length), np.random.default_rng(seed)
    roots = scatter_roots(head, style, rng)
    count = len(roots.points)
    if not count:
        return Strands(np.zeros((0, 3), np.float32), np.zeros(0, np.int32), np.zeros(0, np.float32))
    radii = RADIUS * rng.uniform(0.7, 1.3, count) * (0.75 + 0.25 * roots.cover)
    tufts = find_tufts(style, roots, HAIRS_IN_A_TUFT)
    curves, reach = _groom(head, style, roots, tufts, rng)
    grown = lengths(np.diff(curves, axis=1)).sum(axis=1) * reach**SPACING_POWER
    curls = plan_curls(style, curves, grown, tufts, roots.on_lip & bool(style.wax), rng)

    parts = []
    for size in np.unique(curls.point_counts):
        group = np.flatnonzero(curls.point_counts == size)
        along = np.linspace(0, 1, size, dtype=np.float32) ** (1.25 - 0.25 * style.curl)
        fine = sample_curves(curves[group], reach[group, None] * along ** (1 / SPACING_POWER))
        curls.wind(fine, group, roots.normals[group], grown[group, None] * along)
        parts.append(_finish(head, fine, roots.normals[group], radii[group], grown[group]))
    in_order_of_roots = np.argsort(np.argsort(curls.point_counts, kind="stable"))
    return replace(concatenate(parts).select(in_order_of_roots), ids=None)


def _groom(
    head: Head, style: BeardStyle, roots: Roots, tufts: NDArray, rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """Each hair's axis, before it curls, and the share of its points that is kept."""
    count, marks = len(tufts), landmarks(head)
    is_waxed = roots.on_lip & bool(style.wax)
    is_stray = rng.random(count) < 0.07 * style.strays * (1 - 0.7 * roots.on_lip)
    # Hairs are of all ages, and trimming evens them out.
    thinning = 1 - (0.6 - 0.3 * style.crispness) * rng.random(count) ** 2
    full_length = roots.lengths * (0.4 + 0.6 * roots.cover)
    longest = float(full_length.max())
    size = 9 if style.wax or longest > 0.04 else 6 if longest > 0.006 else 3
    travelled = full_length[:, None] * np.linspace(0, 1, size, dtype=np.float32) ** SPACING_POWER
    drop = 0.8 * longest

    curves = comb(obstacles_of(head), style, roots, travelled, rng)
    gather(curves, style, roots, marks, drop)
    clump(curves, style, tufts, find_tufts(style, roots, HAIRS_IN_A_LOCK), travelled, rng)
    if style.wax:
        curves[is_waxed] = wax(style, roots, marks, size, rng)
    stray(curves, style, roots, travelled, is_stray, rng)
    curves[:, 0] = roots.points
    reach = np.minimum(cut(curves, style, roots, marks, drop, rng), np.where(is_stray | is_waxed, 1, thinning))
    return _refined(curves), reach.astype(np.float32)


def _refined(curves: NDArray) -> NDArray:
    """With a point between each two, on a smooth curve."""
    size = curves.shape[1]
    basis = CubicSpline(np.arange(size), np.eye(size), bc_type="natural")(np.arange(2 * size - 1) / 2)
    return basis.astype(np.float32) @ curves


def _finish(head: Head, curves: NDArray, normals: NDArray, radii: NDArray, grown: NDArray) -> Strands:
    """Curves as strands that are clear of the skin. Stubble has the razor's blunt ends; longer hair tapers."""
    counts = keep_outside(obstacles_of(head), curves, normals)
    stubs = counts < 2
    curves[stubs, 1] = curves[stubs, 0] + 0.0005 * normals[stubs]
    counts = np.maximum(counts, 2)
    along = np.arange(curves.shape[1], dtype=np.float32) / (counts[:, None] - 1).astype(np.float32)
    taper = 1 - (0.1 + 0.55 * ramp(grown, 0.002, 0.015)).astype(np.float32)[:, None] * along * along * along
    kept = np.flatnonzero(along <= 1)
    thickness = radii.astype(np.float32)[:, None] * taper
    return Strands(curves.reshape(-1, 3).take(kept, axis=0), counts.astype(np.int32), thickness.take(kept))
