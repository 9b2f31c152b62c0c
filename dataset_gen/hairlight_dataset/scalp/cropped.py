"""Hair that is short or springy enough to hold its shape: it spirals from the crown and tapers down the sides."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hairlight.core.grids import ramp
from hairlight.core.strands import Strands

from ..geometry import across, group_means, lengths, sample_curves, unit
from ..head.heads import Head
from .combing import parting_offset
from .envelope import Envelope
from .hairline import Roots, crown, scatter_roots
from .styles import HairStyle
from .winding import POINTS_PER_TURN, cross_sections, fuzz, in_section, trimmed_strands

SCALP_AREA = 0.06
GUIDE_SPACING = 0.0045
GUIDE_POINTS = 12
TUFTS = 420
STRAIGHT_STEP = 0.008
# A fringe is cut this far over the eyes.
FRINGE = 0.03


def grow_cropped(head: Head, envelope: Envelope, style: HairStyle, rng: np.random.Generator) -> Strands:
    roots = scatter_roots(head, style.strands, rng, style.recession, top=1.2)
    sides = np.sign(parting_offset(head, style, roots.points) + rng.normal(0, 0.0008, style.strands))
    cut = _cut(head, style, roots)
    # The roots are in random order, so the first ones are a fair sample.
    leaders = slice(round(SCALP_AREA / max(GUIDE_SPACING, 1.7 * style.wave_height) ** 2))
    places = np.column_stack([roots.points, 0.01 * style.parted * sides])
    guide_of = KDTree(places[leaders]).query(places)[1]
    guides = _comb(head, envelope, style, roots.points[leaders], sides[leaders], cut[leaders], rng)

    step = style.wave_length / POINTS_PER_TURN if style.wave_height else STRAIGHT_STEP
    reach = np.minimum(cut / cut[guide_of], 1) * (1 - 0.45 * rng.beta(1, 4, style.strands))
    counts = np.ceil(reach * cut[guide_of] / step).astype(int).clip(2) + 1
    along = np.linspace(0, 1, 2 * counts.max(), dtype=np.float32)
    guides = sample_curves(guides, np.tile(along, (len(guides), 1)))
    if style.wave_height:
        guides += _coils(envelope, style, guides, cut[leaders, None] * along, rng)

    fractions = (reach[:, None] * np.arange(counts.max()) / (counts[:, None] - 1)).astype(np.float32).clip(0, 1)
    curves = sample_curves(guides[guide_of], fractions)
    grip = 0.9 * style.clumping * rng.beta(3, 1, (style.strands, 1)).astype(np.float32)
    # Some hair stays out of the clumps, or the scalp would show between them.
    grip[rng.random(style.strands) < 0.2] = 0
    apart = 1 - grip * ramp(fractions * cut[guide_of, None], 0, 0.008 if style.wave_height else 0.04)
    curves += (roots.points - roots.points[guide_of])[:, None] * apart[..., None]
    curves += fuzz(curves.shape, style.frizz, rng)
    return trimmed_strands(curves, counts, style.radius, rng)


def _cut(head: Head, style: HairStyle, roots: Roots) -> NDArray:
    """How long the hair is at each root: longest on top at the front, and fading out around the ears and the nape."""
    _, y, z = (roots.points - head.skull_centre).T / head.skull_height
    on_top = ramp(z - 0.25 * np.minimum(y, 0), 0.35, 0.8)
    share = style.sides + (1 - style.sides) * on_top * (1 - 0.35 * ramp(y, 0, 0.6))
    edge = (
        0.2
        + 0.35 * style.sides * style.upright**2
        + 0.45 * on_top * (1 - style.upright**2)
        + 0.3 * on_top * max(style.parted, style.swept_back)
    )
    taper = edge + (1 - edge) * ramp(roots.depths, -0.015, 0.045)
    return np.maximum(style.length * share * taper, 0.0015).astype(np.float32)


def _comb(
    head: Head,
    envelope: Envelope,
    style: HairStyle,
    points: NDArray,
    sides: NDArray,
    cut: NDArray,
    rng: np.random.Generator,
) -> NDArray:
    """Guides that leave the scalp at an angle, then bend over into the flow. Neighbours form tufts."""
    whorl = crown(head)
    tufts = KDTree(points[:TUFTS]).query(points)[1]
    tousle = 0.25 * style.clumping * (1 - 0.6 * max(style.parted, style.swept_back))
    stray = tousle * (rng.normal(size=(TUFTS, 3))[tufts] + 0.6 * rng.normal(size=points.shape))
    on_top = ramp(points[:, 2] / head.skull_height, 0.3, 0.7)
    quiff = ramp(points[:, 1], 0.04, -0.01) * on_top * max(style.parted, style.swept_back)
    upright = style.upright + (1 - style.upright) * (0.45 * quiff - 0.6 * style.upright * (1 - on_top))
    upright = upright + (1 - upright) * tousle * rng.uniform(-0.3, 0.9, TUFTS)[tufts]
    step = cut[:, None] / (GUIDE_POINTS - 1)
    path = [points]
    for index in range(GUIDE_POINTS - 1):
        normals = envelope.measure(path[-1])[1]
        flow = unit(across(_flow(head, style, whorl, path[-1], normals, sides) + stray, normals))
        stiff = style.upright**2
        angle = np.pi / 2 * upright[:, None] * (stiff + (1 - stiff) * np.exp(-index * step / 0.011))
        ahead = path[-1] + step * unit(np.cos(angle) * flow + np.sin(angle) * (normals + stray * stiff))
        over_face = (ahead[:, 2] < FRINGE) & (ahead[:, 1] < 0.005)
        path.append(np.where(over_face[:, None], path[-1] + 0.05 * step * normals, ahead))
    guides = np.stack(path, axis=1).astype(np.float32)
    middles = group_means(guides, tufts)[tufts]
    grip = 0.5 * style.clumping * (1 - 0.5 * style.upright) * ramp(step * np.arange(GUIDE_POINTS), 0, 0.05)
    return guides + across(middles - guides, unit(np.gradient(guides, axis=1))) * grip[..., None].astype(np.float32)


def _flow(head: Head, style: HairStyle, whorl: NDArray, points: NDArray, normals: NDArray, sides: NDArray) -> NDArray:
    _, y, z = (points - head.skull_centre).T / head.skull_height
    away = unit(across(points - whorl, normals))
    spiral = np.cross(away, normals) * (0.15 + 1.3 * np.exp(-lengths(points - whorl) / 0.025))[:, None]
    low = ramp(z - 0.4 * np.minimum(y, 0) * ramp(np.abs(points[:, 0]), 0.06, 0.03), 0.8, 0.35)[:, None]
    natural = unit((away + spiral) * (1 - low) + low * np.array([0, 0.35, -1]))
    combed = style.parted * ramp(y, 0.55, 0.2) * ramp(z, 0.15, 0.5)
    aside = np.stack([sides, np.full_like(y, 0.3), -low[:, 0]], axis=1)
    back = np.stack([0 * y, 1 + 0 * y, 0.8 * ramp(y, -0.3, -0.7) * (1 - low[:, 0]) - 0.25 - ramp(y, 0, 0.7)], axis=1)
    flow = natural + (aside - natural) * combed[:, None]
    return flow + (back - flow) * style.swept_back


def _coils(envelope: Envelope, style: HairStyle, guides: NDArray, arcs: NDArray, rng: np.random.Generator) -> NDArray:
    """Offsets that wind each guide its own way; hair too short for a full turn curls less."""
    pitch, size, start = rng.uniform((0.85, 0.7, 0), (1.3, 1.25, 1), (len(guides), 1, 3)).transpose(2, 0, 1)
    phase = 2 * np.pi * (rng.choice([-1, 1], pitch.shape) * arcs / (style.wave_length * pitch) + start)
    size = style.wave_height * size * ramp(arcs, 0, 0.5 * style.wave_length)
    axes = cross_sections(guides, envelope.measure(guides)[1])
    return in_section(axes, size * np.cos(phase), size * np.sin(phase))
