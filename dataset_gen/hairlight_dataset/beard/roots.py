"""Where on a face a beard grows, how densely, and how long."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hairlight.core.grids import ramp
from hairlight.core.pigment import blotches

from ..geometry import lengths, quad_areas, unit
from ..head.heads import Head
from ..scalp.hairline import scalp_depth
from .obstacles import COLLAR_MARGIN, over_collar
from .regions import CHART_CENTRE, REGIONS, chart, spot
from .styles import BEARDS, BeardStyle

HAIRS_PER_SQUARE_METRE = 1_000_000
# Lengths ease from one region to the next over this many degrees.
LENGTH_BLEND = 7


@dataclass(frozen=True, eq=False)
class Roots:
    """In random order."""

    points: NDArray  # (S, 3)
    normals: NDArray  # (S, 3)
    places: NDArray  # (S, 2) on the chart
    sides: NDArray  # (S,) 1 on the head's left, -1 on its right
    lengths: NDArray  # (S,) in metres
    cover: NDArray  # (S,) from 0 at a region's border to 1 inside
    on_lip: NDArray  # (S,) whether it is part of the moustache


class _Growth(NamedTuple):
    """What a style asks of each of some points of the skin."""

    cover: NDArray
    stubble: NDArray  # the cover of the stubble beside that
    length: NDArray
    moustache: NDArray  # over a half where the hair belongs to it
    density: NDArray


def root_density(head: Head, style: BeardStyle) -> NDArray:
    """(V,): from 0 on bare skin to 1 where a beard is thick. The bare patches that a seed adds are left out."""
    zone = _zone(head)
    density = np.zeros(len(head.vertices), np.float32)
    density[zone] = np.minimum(_growth(head, style, zone).density, 1)
    return density


def scatter_roots(head: Head, style: BeardStyle, rng: np.random.Generator) -> Roots:
    zone = _zone(head)
    growth = _growth(head, style, zone)
    numbers = np.full(len(head.vertices), -1)
    numbers[zone] = np.arange(len(zone))
    quads = numbers[head.quads]
    quads = quads[(quads >= 0).all(axis=1)]

    # Even steps through the quads space the roots as follicles are, without the holes that chance would leave.
    peaks = growth.density[quads].max(axis=1)
    counts = np.cumsum(peaks * lengths(quad_areas(head.vertices[zone], quads)), dtype=float)
    counts *= HAIRS_PER_SQUARE_METRE * style.density
    chosen = np.searchsorted(counts, rng.permutation(int(counts[-1])) + rng.uniform(0.01, 0.99))
    u, v = rng.random((2, len(chosen)), np.float32)
    # On the two triangles into which renderers split a quad.
    weights = np.stack([1 - np.maximum(u, v), np.maximum(u - v, 0), np.minimum(u, v), np.maximum(v - u, 0)], axis=1)
    corners = np.column_stack([head.vertices[zone], head.normals[zone], head.standard[zone], *growth])[quads[chosen]]
    values = np.einsum("sc,sck->sk", weights, corners.astype(np.float32))
    points, normals, standard, growths = np.split(values, [3, 6, 9], axis=1)
    growth, places = _Growth(*growths.T), chart(standard)

    bare = ramp(blotches(standard, 0.012, rng), -0.7, 0.9) * (1 - 0.6 * spot(places, (0, 30), (22, 30)))
    kept = rng.random(len(chosen)) * peaks[chosen] < growth.density * (1 - style.patchiness * bare)
    is_stubble = rng.random(len(chosen)) * (growth.cover + growth.stubble) < growth.stubble
    return Roots(
        points=points[kept],
        normals=unit(normals[kept]),
        places=places[kept],
        sides=np.copysign(np.float32(1), standard[kept, 0]),
        lengths=np.where(is_stubble, style.stubble, growth.length)[kept] * np.float32(style.length / 1000),
        cover=np.where(is_stubble, 1, growth.cover)[kept],
        on_lip=((growth.moustache > 0.5) & ~is_stubble)[kept],
    )


def _zone(head: Head) -> NDArray:
    """The vertices on which any beard could grow: not the lips, ears, nose or the inside of the mouth."""
    offsets = head.standard - CHART_CENTRE
    near = np.flatnonzero((lengths(offsets) < 0.115) & (head.lips < 0.12) & (head.ears < 0.05) & ~head.in_mouth)
    around, down = chart(head.standard[near]).T
    return near[(around < 100) & (down > np.interp(around, [13, 24, 60, 76], [6.5, 4, -12, -38]))]


def _growth(head: Head, style: BeardStyle, zone: NDArray) -> _Growth:
    places = chart(head.standard[zone])
    cover, outliers, weights, length, moustache = np.zeros((5, len(zone)), np.float32)
    for name, millimetres in style.lengths:
        region = REGIONS[name]
        depth, fade = region.depth(places), region.fade / 2
        cover += ramp(depth, -fade, fade) + style.crispness * ramp(depth, -0.3 * fade, 0.3 * fade)
        outliers = np.maximum(outliers, 0.13 * ramp(depth, -2 - 2 * fade, 0))
        weight = ramp(depth, -LENGTH_BLEND, LENGTH_BLEND) ** 2 + 1e-6 * np.exp(depth / LENGTH_BLEND)
        weights += weight
        length += weight * millimetres
        moustache += weight * region.is_moustache
    # A razor takes away what is sparse.
    cover = np.clip((np.maximum(cover, outliers) - 0.35 * style.crispness) / (1 + 0.2 * style.crispness), 0, 1)
    cover *= _between_scalp_and_collar(head, zone)
    stubble = _growth(head, BEARDS["stubble"], zone).cover * (1 - cover) if style.stubble else np.zeros_like(cover)
    # No hair from above covers the top of a moustache, so it needs more of its own.
    density = (cover * (1 + 0.7 * spot(places, (5, 11), (18, 10))) + stubble) * _vigor(places, style)
    return _Growth(cover, stubble, length / weights, moustache / weights, density)


def _between_scalp_and_collar(head: Head, zone: NDArray) -> NDArray:
    """Sideburns thin out as the scalp's hair thickens over them, and the neck's hair ends before any clothes."""
    points = head.vertices[zone]
    hairline = points[scalp_depth(head, points) > 0, 2].min(initial=0)
    below = ramp(points[:, 2], hairline + 0.018, hairline + 0.004)
    return below * ramp(over_collar(head.standard[zone]), COLLAR_MARGIN + 0.004, COLLAR_MARGIN + 0.02)


def _vigor(places: NDArray, style: BeardStyle) -> NDArray:
    """Every beard is thickest by the mouth and ears. A weak one fails first on the cheeks and at the corners."""
    weak = spot(places, (45, 20), (22, 17)) + spot(places, (22, 25), (6, 7)) + 0.6 * spot(places, (0, 11), (2, 6))
    thick = np.minimum(spot(places, (0, 25), (30, 32)) + spot(places, (85, -10), (12, 28)), 1)
    return (0.62 + 0.38 * thick) * (1 - style.patchiness * np.minimum(weak, 0.9))
