"""The shadow that a beard casts on a plate, from how much hair lies between each point and each light."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, map_coordinates, zoom

from hairlight.core.lights import SKY
from hairlight.core.look import LUMA
from hairlight.core.pigment import HairColor
from hairlight.core.strands import Floats, Strands
from hairlight.core.view import facing

from ..geometry import lengths
from .plate import Plate

CELL = 0.004
MOST_STRANDS = 6000
MOST_SIDE = 192  # points across the picture at which the shadow is worked out
UNSEEN = 0.004  # a shadow this faint changes no byte
SKY_SIZE = 0.5  # radians


def beard_shadow(plate: Plate, strands: Strands) -> Floats:
    """(H, W): the share of its light that each pixel keeps."""
    step = -(-plate.view.width // MOST_SIDE)
    coarse = (slice(step // 2, None, step),) * 2
    is_solid = plate.depth[coarse] > 0
    points, normals = plate.points[coarse][is_solid], plate.normals[coarse][is_solid]
    middles, areas = _pieces(strands)
    centre = middles.mean(axis=0)

    sources = [(axes[2], np.dot(color, LUMA) / 2, SKY_SIZE) for axes, color in zip(SKY, plate.lights.sky, strict=True)]
    for lamp in plate.lights.lamps:
        toward, distance = lamp.seen_from(centre)
        sources.append((toward, np.dot(lamp.color, LUMA) / distance**2, lamp.size / distance))
    offered, taken = np.zeros((2, len(points)))
    for toward, strength, size in sources:
        light = strength * np.maximum(normals @ toward, 0.03)
        offered += light
        taken -= light * np.expm1(-_optical_depth(middles - centre, areas, points - centre, toward, size))
    lost = np.zeros(is_solid.shape, np.float32)
    lost[is_solid] = taken / np.maximum(offered, 1e-9)
    lost = gaussian_filter(lost, 0.8) / np.maximum(gaussian_filter(is_solid.astype(np.float32), 0.8), 1e-3)
    lost = zoom(lost, np.divide(plate.depth.shape, lost.shape), order=1, mode="nearest", grid_mode=True)
    return 1 - np.maximum(lost * np.minimum(sum(plate.covers.values()), 1) - UNSEEN, 0)


def shaded(plate: Plate, shadow: Floats, color: HairColor) -> Floats:
    """The plate's linear color under the shadow. Pale hair passes on much of the light that it catches."""
    linear, is_shaded = plate.color.copy(), shadow < 1
    linear[is_shaded] *= shadow[is_shaded, None] ** (1 - np.sqrt(color.mixed_albedo)).astype(np.float32)
    return linear


def _pieces(strands: Strands) -> tuple[NDArray, NDArray]:
    """The middles of some of the strands' segments, and the area of hair that each stands for."""
    sample = strands.with_radii().sample(MOST_STRANDS)
    assert sample.radii is not None
    starts = np.delete(np.arange(len(sample.points)), sample.starts + sample.counts - 1)
    chords = sample.points[starts + 1] - sample.points[starts]
    # A strand that points every way shows a quarter of pi of its full length.
    areas = np.pi / 4 * lengths(chords) * (sample.radii[starts] + sample.radii[starts + 1])
    return sample.points[starts] + chords / 2, areas * len(strands) / len(sample)


def _optical_depth(middles: NDArray, areas: NDArray, points: NDArray, toward: NDArray, size: float) -> NDArray:
    """How many layers of hair lie between each point and a light that spans `size` radians."""
    axes = (facing(toward) / CELL).astype(np.float32)
    cells, blur = middles @ axes.T, 0.6 + 3 * min(size, 1)
    margin = np.array([3 * blur, 3 * blur, 2])
    corner = cells.min(axis=0) - margin
    shape = np.ceil(cells.max(axis=0) + margin - corner).astype(int)
    flat = np.ravel_multi_index(tuple((cells - corner + 0.5).astype(int).T), shape)
    density = np.bincount(flat, areas / CELL**2, shape.prod()).astype(np.float32).reshape(shape)
    ahead = density[..., ::-1].cumsum(axis=2)[..., ::-1] - density / 2
    # Hair that touches the skin casts a sharp shadow from any light, and the rest one as soft as the light.
    near = ahead - np.pad(ahead[..., 3:], [(0, 0), (0, 0), (0, 3)])
    layers = gaussian_filter(near, (0.6, 0.6, 0)) - np.log(
        gaussian_filter(np.exp(near - ahead), (blur, blur, 0)) + 1e-9
    )
    return map_coordinates(layers, (points @ axes.T - corner).T, order=1, mode="nearest").clip(0)
