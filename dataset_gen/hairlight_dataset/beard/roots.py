"""Where on a face a beard grows, how densely, and how long."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..geometry import lengths, quad_areas, ramp, unit
from ..head.heads import Head
from ..scalp.hairline import scalp_depth
from .pigment import blotches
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


def root_density(head: Head, style: BeardStyle) -> NDArray:
    """(V,): from 0 on bare skin to 1 where the style is at its thickest. A seed's own bare patches are left out."""
    zone = _zone(head)
    cover, stubble, _ = _growth(head, style, zone)
    density = np.zeros(len(head.vertices), np.float32)
    density[zone] = (cover + stubble) * _vigor(chart(head.standard[zone]), style)
    return density


def scatter_roots(head: Head, style: BeardStyle, rng: np.random.Generator) -> Roots:
    zone = _zone(head)
    cover, stubble, length = _growth(head, style, zone)
    places = chart(head.standard[zone])
    # No hair from above covers the top of a moustache, so it needs more of its own.
    density = (cover * (1 + 0.7 * spot(places, (5, 11), (18, 10))) + stubble) * _vigor(places, style)
    numbers = np.full(len(head.vertices), -1)
    numbers[zone] = np.arange(len(zone))
    quads = numbers[head.quads]
    quads = quads[(quads >= 0).all(axis=1)]

    # Even steps through the quads space the roots as follicles are, without the holes that chance would leave.
    peaks = density[quads].max(axis=1)
    counts = np.cumsum(peaks * lengths(quad_areas(head.vertices[zone], quads)), dtype=float)
    counts *= HAIRS_PER_SQUARE_METRE * style.density
    chosen = np.searchsorted(counts, rng.permutation(int(counts[-1])) + rng.uniform(0.01, 0.99))
    u, v = rng.random((2, len(chosen)), np.float32)
    weights = np.stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], axis=1)
    columns = [head.vertices[zone], head.normals[zone], head.standard[zone], density, cover, stubble, length]
    values = np.einsum("sc,sck->sk", weights, np.column_stack(columns).astype(np.float32)[quads[chosen]])

    patches = blotches(values[:, 6:9], 0.012, rng)
    bare = style.patchiness * ramp(patches, -0.7, 0.9) * (1 - 0.6 * spot(chart(values[:, 6:9]), (0, 30), (22, 30)))
    values = values[rng.random(len(chosen)) * peaks[chosen] < values[:, 9] * (1 - bare)]
    places, (cover, stubble, length) = chart(values[:, 6:9]), values[:, 10:].T
    is_stubble = rng.random(len(values)) * (cover + stubble) < stubble
    return Roots(
        points=values[:, :3],
        normals=unit(values[:, 3:6]),
        places=places,
        sides=np.copysign(np.float32(1), values[:, 6]),
        lengths=np.where(is_stubble, style.stubble, length) * np.float32(style.length / 1000),
        cover=np.where(is_stubble, 1, cover),
        on_lip=(REGIONS["moustache"].depth(places) > -2) & (places[:, 1] < 22) & ~is_stubble,
    )


def _zone(head: Head) -> NDArray:
    """The vertices on which any beard could grow: not the lips, ears, nose or the inside of the mouth."""
    offsets = head.standard - CHART_CENTRE
    near = np.flatnonzero((lengths(offsets) < 0.115) & (head.lips < 0.12) & (head.ears < 0.05) & ~head.in_mouth)
    around, down = chart(head.standard[near]).T
    return near[(around < 100) & (down > np.interp(around, [13, 24, 60, 76], [6.5, 4, -12, -38]))]


def _growth(head: Head, style: BeardStyle, zone: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """For some vertices: how much the style covers them, how much stubble does, and the style's length."""
    places = chart(head.standard[zone])
    cover, outliers, weights, length = np.zeros((4, len(zone)), np.float32)
    for name, millimetres in style.lengths:
        depth = REGIONS[name].depth(places)
        fade = REGIONS[name].fade / 2
        # A razor takes away what strays outside the line. Inside, regions must still overlap.
        cover += ramp(depth, -fade, fade) + style.crispness * ramp(depth, -0.3 * fade, 0.3 * fade)
        outliers = np.maximum(outliers, 0.13 * ramp(depth, -2 - 2 * fade, 0))
        weight = ramp(depth, -LENGTH_BLEND, LENGTH_BLEND) ** 2 + 1e-9
        weights += weight
        length += weight * millimetres
    cover = np.clip((np.maximum(cover, outliers) - 0.35 * style.crispness) / (1 + 0.2 * style.crispness), 0, 1)
    stubble = _growth(head, BEARDS["stubble"], zone)[0] * (1 - cover) if style.stubble else np.zeros_like(cover)
    return cover * _below_scalp(head, zone), stubble, length / weights


def _below_scalp(head: Head, zone: NDArray) -> NDArray:
    """Sideburns thin out as the scalp's hair thickens over them."""
    points = head.vertices[zone]
    hairline = points[scalp_depth(head, points) > 0, 2].min(initial=0)
    return ramp(points[:, 2], hairline + 0.018, hairline + 0.004)


def _vigor(places: NDArray, style: BeardStyle) -> NDArray:
    """Every beard is thickest by the mouth and ears. A weak one fails first on the cheeks and at the corners."""
    weak = spot(places, (45, 20), (22, 17)) + spot(places, (22, 25), (6, 7)) + 0.6 * spot(places, (0, 11), (2, 6))
    thick = np.minimum(spot(places, (0, 25), (30, 32)) + spot(places, (85, -10), (12, 28)), 1)
    return (0.62 + 0.38 * thick) * (1 - style.patchiness * np.minimum(weak, 0.9))
