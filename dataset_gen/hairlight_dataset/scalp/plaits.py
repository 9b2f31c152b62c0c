"""Plaits that take up hair as they run over the scalp, from the forehead to the nape, and then hang free."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hairlight.core.grids import ramp
from hairlight.core.strands import Strands, concatenate

from ..geometry import lengths, unit
from ..head.heads import Head
from .envelope import Envelope
from .hairline import scalp_depth, scatter_roots
from .styles import HairStyle
from .winding import (
    PLAIT_PERIOD,
    POINTS_PER_PLAIT,
    cross_sections,
    evenly,
    fuzz,
    in_section,
    plaited,
    smoothed,
    trimmed_strands,
)

# Rows are the meridians of a globe whose axis runs from the forehead to the nape, through this point.
GLOBE_CENTRE = np.array([0, 0, -0.012], np.float32)  # from the skull's centre
AXIS = unit(np.array([0, 1, -0.42], np.float32))
TOP = np.cross(np.array([1, 0, 0], np.float32), AXIS)
WIDEST_ROW = 1.4  # radians from the top
PARTING_WIDTH = 0.0012
LONGEST_STEP = 0.007
TAIL = 0.04


def grow_plaits(head: Head, envelope: Envelope, style: HairStyle, rng: np.random.Generator) -> Strands:
    roots = scatter_roots(head, style.strands, rng, style.recession, top=1.3).points
    offsets = roots - head.skull_centre - GLOBE_CENTRE
    width = 2 * WIDEST_ROW / style.bundles
    position = ((np.arctan2(offsets[:, 0], offsets @ TOP) + WIDEST_ROW) / width).clip(0.5, style.bundles - 0.5)
    to_parting = np.abs(position - position.round()) * width * np.hypot(offsets[:, 0], offsets @ TOP)
    rows = np.where(to_parting > PARTING_WIDTH / 2, position.astype(int), -1)
    return concatenate(
        [
            _plait(
                head,
                envelope,
                style,
                _track(head, envelope, style, _meridian(row, style.bundles)),
                roots[rows == row],
                rng,
            )
            for row in np.unique(rows[rows >= 0])
        ]
    )


def _meridian(row: int, rows: int) -> float:
    """Of a row's plait. Broad rows are plaited nearer to the top than their middle, to stay clear of the ears."""
    return (2 * row + 1 - rows) / (rows + 1.2 / rows) * WIDEST_ROW


def _track(head: Head, envelope: Envelope, style: HairStyle, meridian: float) -> NDArray:
    """(1, N, 3): the middle of a plait. A pair comes forward over the shoulders; more than two hang down the back."""
    angles = np.linspace(0.3, 2.9, 60)[:, None]
    around = np.cos(meridian) * TOP + np.array([np.sin(meridian), 0, 0])
    rays = np.sin(angles) * around - np.cos(angles) * AXIS
    points = head.skull_centre + GLOBE_CENTRE + head.skull_height * rays
    for _ in range(5):
        points -= rays * envelope.measure(points)[0][:, None]
    depths = scalp_depth(head, points, style.recession)
    first, last = np.flatnonzero(depths >= min(0.4 * style.thickness, depths.max()))[[0, -1]]
    on_scalp = points[max(first - 1, 0) : last + 1]

    x, y, z = on_scalp[-1]
    end = min(-style.length, z - TAIL)
    if style.bundles == 2:
        side, middle = np.sign(meridian), head.skull_centre[1]
        way = np.array(
            [
                (x, y, z),
                (0.066 * side, middle + 0.02, -0.105),
                (0.082 * side, middle - 0.04, -0.165),
                (0.085 * side, middle - 0.08, -0.25),
            ]
        )
    else:
        way = np.array([(x, y, z), (0.03 * meridian, y, z - 0.04), (0.055 * meridian, y + 0.005, -0.2)])
    levels = np.arange(z - 0.005, end, -0.005)
    hanging = np.stack(
        [np.interp(-levels, -way[:, 2], way[:, 0]), np.interp(-levels, -way[:, 2], way[:, 1]), levels], axis=1
    )

    track = np.concatenate([on_scalp, hanging])[None].astype(np.float32)
    rest = 0.55 * style.thickness * (0.2 + 0.8 * ramp(np.arange(track.shape[1]), 0, 8))
    for _ in range(25):
        track = smoothed(track)
        distance, normals = envelope.measure(track)
        track += normals * np.maximum(rest + 0.009 * ramp(track[..., 2], -0.09, -0.13) - distance, 0)[..., None]
    return track


def _plait(
    head: Head, envelope: Envelope, style: HairStyle, track: NDArray, roots: NDArray, rng: np.random.Generator
) -> Strands:
    step = min(PLAIT_PERIOD * style.thickness / POINTS_PER_PLAIT / 1.3, LONGEST_STEP)
    track, (length,) = evenly(track, step)
    count = track.shape[1] - 1
    arcs = step * np.arange(track.shape[1], dtype=np.float32)
    # A plait swells as it takes up hair, and dwindles as hairs end.
    size = style.thickness * (0.5 + 0.5 * ramp(arcs, 0, 0.09)) * (0.55 + 0.45 * ramp(length - arcs, TAIL / 2, 0.18))
    periods = np.cumsum(step / (PLAIT_PERIOD * np.maximum(size, 0.75 * style.thickness))) + rng.random(dtype=np.float32)
    woven = ramp(length - arcs, 0.8 * TAIL, 1.1 * TAIL)
    size *= 1 - 0.6 * np.exp(-(((length - arcs - 0.85 * TAIL) / 0.012) ** 2))

    # Each strand is drawn back over the scalp, and joins the plait behind its root.
    on_scalp = KDTree(track[0, :-3][track[0, :-3, 2] > -0.55 * head.skull_height])
    distances = on_scalp.query(roots)[0]
    # From far away it joins sooner, or hair from the temples would cut across the ears to the hanging end.
    nearest = on_scalp.query(roots - 0.5 * distances[:, None] * AXIS)[1]
    lead = np.minimum(np.ceil(distances / step + 1).astype(int), count - nearest)[:, None]
    index = np.minimum(nearest[:, None] + np.arange(count + 1), count)
    sideways, outward = plaited(periods[index], woven[index], rng)
    axes = cross_sections(track, envelope.measure(track)[1])[0]
    curves = track[0, index] + in_section(axes[index], sideways * size[index], outward * size[index])

    columns = np.arange(lead.max() + 1)
    progress = np.minimum(columns / lead, 1)[..., None]
    drawn = roots[:, None] + (np.take_along_axis(curves, lead[..., None], axis=1) - roots[:, None]) * progress
    distance, normals = envelope.measure(drawn)
    # The envelope is off the skin by a little, and by the ears' swelling: measure from the root.
    height = distance - distance[:, :1] * (1 - progress[..., 0])
    arch = np.sqrt(progress[..., 0]) * (0.001 + 0.05 * lengths(drawn[:, -1:] - drawn[:, :1]) * rng.random(lead.shape))
    drawn += normals * np.maximum(arch - height, 0)[..., None]
    curves[:, columns] = np.where(progress < 1, drawn, curves[:, columns])

    curves += fuzz(curves.shape, style.frizz, rng)
    to_end = count + 1 - nearest - rng.integers(0, 3, len(roots))
    # Many hairs end inside the plait, where more of them would not show.
    counts = np.minimum(
        to_end, lead[:, 0] + rng.integers(POINTS_PER_PLAIT, 3 * count // 2 + POINTS_PER_PLAIT, len(roots))
    )
    return trimmed_strands(curves, counts, style.radius, rng)
