"""Grow a beard: comb it, shape it, gather it into tufts, cut it, curl it, and keep it out of the skin."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from hairlight.core.strands import Strands, concatenate

from ..geometry import group_means, lengths, ramp, sample_curves, unit
from ..head.heads import Head
from ..head.landmarks import landmarks
from .clearing import keep_outside
from .combing import comb
from .obstacles import Obstacles, obstacles_of
from .roots import Roots, root_density, scatter_roots
from .shaping import cut, gather, wax
from .styles import BeardStyle
from .texture import POINTS_PER_TURN, clump, curl, find_tufts, stray, wavelength

__all__ = ["grow_beard", "root_density"]

RADIUS = 0.000068
# Strands bend most at the root, so their points are closer there.
SPACING_POWER = 1.3
# Each strand gets the fewest of these points that can show its shape.
POINT_COUNTS = np.array([2, 3, 4, 6, 8, 11, 15, 20])


def grow_beard(head: Head, style: BeardStyle, seed: int, length: float = 1.0) -> Strands:
    """The same arguments always give the same beard. `length` multiplies the style's own, and keeps the roots."""
    style, rng = style.varied(length), np.random.default_rng(seed)
    roots = scatter_roots(head, style, rng)
    count = len(roots.points)
    if not count:
        return Strands(np.zeros((0, 3), np.float32), np.zeros(0, np.int32), np.zeros(0, np.float32))
    obstacles, marks = obstacles_of(head), landmarks(head)
    is_waxed = roots.on_lip & bool(style.wax)
    is_stray = rng.random(count) < 0.07 * style.strays * (1 - 0.7 * roots.on_lip)
    thinning = 1 - (0.6 - 0.3 * style.crispness) * rng.random(count, np.float32) ** 2
    radii = RADIUS * rng.uniform(0.7, 1.3, count) * (0.75 + 0.25 * roots.cover)
    tufts, locks = find_tufts(style, roots, 22), find_tufts(style, roots, 130)
    periods, phases, curl_sizes = _draw_curls(style, tufts, rng)

    full_length = roots.lengths * (0.4 + 0.6 * roots.cover)
    longest = float(full_length.max())
    size = 9 if style.wax or longest > 0.04 else 6 if longest > 0.006 else 3
    travelled = full_length[:, None] * np.linspace(0, 1, size, dtype=np.float32) ** SPACING_POWER
    curves = comb(obstacles, style, roots, travelled, rng)
    drop = 0.8 * longest
    gather(curves, style, roots, marks, drop)
    freedom = np.minimum(travelled / 0.012, 1)
    unruliness = style.clumping * (0.5 + style.curl + style.strays)
    clump(curves, tufts, freedom, 1.5 * style.clumping, 0.0022 * unruliness, rng)
    freedom *= ramp(travelled / full_length[:, None], -0.3, 1) * np.minimum(travelled / 0.035, 1)
    clump(curves, locks, freedom, style.clumping, 0.005 * unruliness, rng)
    if style.wax:
        curves[is_waxed] = wax(style, roots, marks, size, rng)
    stray(curves, style, roots, travelled, is_stray, rng)
    reach = cut(curves, style, roots, marks, drop, rng)
    reach = np.minimum(reach, np.where(is_stray | is_waxed, 1, thinning))

    curves = _refined(curves)
    grown = lengths(np.diff(curves, axis=1)).sum(axis=1) * reach**SPACING_POWER
    needed = np.maximum(1.4 + POINTS_PER_TURN * grown / np.abs(periods), 0.6 + 32 * np.sqrt(grown))
    needed = np.where(is_waxed, 2 + grown / 0.005, needed)
    sizes = POINT_COUNTS[np.searchsorted(POINT_COUNTS[:-1], needed * 0.9)]
    # Curls too fine for the most points that a strand may have are let out.
    periods = np.copysign(np.maximum(np.abs(periods), 0.85 * POINTS_PER_TURN * grown / (sizes - 1)), periods)
    curl_radii = np.minimum(np.abs(periods) * curl_sizes, 0.3 * grown * style.curl + 1e-6) * np.where(is_waxed, 0.1, 1)

    # Hairs that start further down a tuft join its curl later.
    headings = unit(curves[:, -1] - curves[:, 0])
    phases += 2 * np.pi / periods * np.sum((roots.points - group_means(roots.points, tufts)[tufts]) * headings, axis=1)

    parts, members = [], []
    for size in np.unique(sizes):
        group = np.flatnonzero(sizes == size)
        along = np.linspace(0, 1, size, dtype=np.float32) ** (1.25 - 0.25 * style.curl)
        fine = sample_curves(curves[group], reach[group, None] * along ** (1 / SPACING_POWER))
        winding = (values[group].astype(np.float32) for values in (periods, phases, curl_radii))
        curl(fine, roots.normals[group], (grown[group, None] * along).astype(np.float32), *winding)
        parts.append(_finish(obstacles, fine, roots, group, radii[group], grown[group]))
        members.append(group)
    return replace(concatenate(parts).select(np.argsort(np.concatenate(members))), ids=None)


def _draw_curls(style: BeardStyle, tufts: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray, NDArray]:
    """Each strand's period, phase, and radius as a share of the period. The hairs of a tight tuft curl in step."""
    count = len(tufts)
    leaders = np.where(rng.random(count) < 0.15 + 0.85 * style.clumping, tufts, np.arange(count))
    periods = (wavelength(style) * rng.lognormal(0, 0.25, count) * rng.choice([-1, 1], count))[leaders]
    phases = rng.uniform(0, 2 * np.pi, count)[leaders] + rng.normal(0, 0.4, count)
    return periods, phases, (0.008 + 0.26 * style.curl**1.25) * rng.uniform(0.5, 1.4, count)


def _refined(curves: NDArray) -> NDArray:
    """With a point between each two, on a smooth curve."""
    size = curves.shape[1]
    basis = CubicSpline(np.arange(size), np.eye(size), bc_type="natural")(np.arange(2 * size - 1) / 2)
    return basis.astype(np.float32) @ curves


def _finish(
    obstacles: Obstacles, curves: NDArray, roots: Roots, group: NDArray, radii: NDArray, grown: NDArray
) -> Strands:
    """Curves as strands that are clear of the skin. Stubble has the razor's blunt ends; longer hair tapers."""
    curves[:, 0] = roots.points[group]
    counts = keep_outside(obstacles, curves, roots.normals[group])
    stubs = counts < 2
    curves[stubs, 1] = curves[stubs, 0] + 0.0005 * roots.normals[group[stubs]]
    counts = np.maximum(counts, 2)
    along = np.arange(curves.shape[1], dtype=np.float32) / (counts[:, None] - 1).astype(np.float32)
    taper = 1 - (0.1 + 0.55 * ramp(grown, 0.002, 0.015)).astype(np.float32)[:, None] * along * along * along
    kept = np.flatnonzero(along <= 1)
    thickness = radii.astype(np.float32)[:, None] * taper
    return Strands(curves.reshape(-1, 3).take(kept, axis=0), counts.astype(np.int32), thickness.take(kept))
