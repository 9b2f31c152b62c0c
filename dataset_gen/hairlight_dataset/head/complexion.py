"""The skin's color and roughness at each vertex. Colors are linear RGB."""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree

from hairlight.core.grids import ramp

from ..geometry import group_means, lengths, quad_areas
from ..scalp.hairline import scalp_depth
from ..scalp.styles import SCALP_STYLES
from .brows import brow_cover
from .heads import Head
from .identity import Identity
from .patterns import clouds, smoothing

# What the skin reflects at each of the ten tones.
TONES = [
    (0.64, 0.435, 0.335),
    (0.62, 0.4, 0.3),
    (0.6, 0.37, 0.265),
    (0.53, 0.32, 0.21),
    (0.44, 0.25, 0.15),
    (0.33, 0.175, 0.098),
    (0.225, 0.112, 0.06),
    (0.15, 0.069, 0.035),
    (0.098, 0.044, 0.023),
    (0.062, 0.029, 0.017),
]
# How strongly each pigment absorbs red, green and blue.
MELANIN, BLOOD = np.array([0.75, 1.0, 1.2]), np.array([0.12, 0.8, 0.58])
BLUSH = (0.6, 0.24, 0.19)
LIPSTICK = (0.44, 0.12, 0.115)
EYE_SHADOW = (0.33, 0.165, 0.125)
LASH_LINE = (0.025, 0.014, 0.012)
# A patch on the standard man: its centre and radii in millimetres, and the melanin, blood and roughness it adds.
PATCHES = {
    "cheek": ((44, -4, -34), (24, 30, 20), (0.06, 0.2, -0.05)),
    "nose": ((0, -38, -38), (19, 22, 19), (0.04, 0.24, -0.13)),
    "bridge": ((0, -26, -12), (10, 16, 20), (0.04, 0.05, -0.08)),
    "nostril crease": ((19, -20, -45), (6, 10, 8), (0.1, 0.22, 0)),
    "forehead": ((0, -18, 42), (50, 40, 28), (0.08, 0.03, -0.09)),
    "crown": ((0, 60, 105), (70, 90, 45), (0.06, 0.04, -0.1)),
    "chin": ((0, -20, -98), (20, 20, 14), (0.02, 0.12, -0.03)),
    "mouth corner": ((25, -16, -74), (7, 10, 6), (0.25, 0.1, 0.04)),
    "eye socket": ((29, -12, -1), (19, 20, 13), (0.2, 0.07, -0.02)),
    "tear trough": ((19, -12, -9), (9, 12, 9), (0.2, 0.04, 0)),
    "throat": ((0, 30, -150), (50, 50, 35), (0.05, 0.06, 0.02)),
}


def base_color(skin_tone: float) -> NDArray:
    return np.exp(PchipInterpolator(np.arange(1, 11), np.log(TONES))(skin_tone))


def skin_surface(head: Head, person: Identity) -> NDArray:
    """(V, 4): the color, then the roughness."""
    rng = np.random.default_rng(person.seed)
    points = np.column_stack([np.abs(head.vertices[:, 0]), head.vertices[:, 1:]])
    upper, lower = (_distances(points, lid) for lid in (head.upper_lid, head.lower_lid))
    melanin, blood, roughness = (1 - person.makeup) * _pigments(head, person, np.minimum(upper, lower), rng)
    colors = base_color(person.skin_tone) * np.exp(-np.outer(melanin, MELANIN) - np.outer(blood, BLOOD))

    def around(centre: NDArray, radius: float) -> NDArray:
        return np.exp(-((lengths(points - centre) / radius) ** 2))

    makeup = [
        (BLUSH, 0.5 * around(head.eye_centre + np.array([0.014, -0.01, -0.031]), 0.021)),
        (BLUSH, 0.4 * around(points[points[:, 1].argmin()], 0.014)),
        (BLUSH, 0.5 * head.ears + 0.1),
        (LIPSTICK, 0.9 * head.lips**1.5),
        (EYE_SHADOW, 0.75 * ramp(upper, 0.011, 0.002)),
        (EYE_SHADOW, 0.6 * ramp(lower, 0.004, 0.001)),
        (LASH_LINE, 0.95 * ramp(upper, 0.0026, 0.001)),
    ]
    for color, cover in makeup:
        colors += (color - colors) * person.makeup * cover[:, None]
    colors += (LASH_LINE - colors) * 0.6 * ramp(upper, 0.0018, 0.0006)[:, None]

    # Roots too fine to draw shade the skin under the brows and the hair.
    roots = (0.25 + 0.3 * person.makeup) * brow_cover(head, person.brows, points)
    if person.scalp_style:
        depth = scalp_depth(head, head.vertices, SCALP_STYLES[person.scalp_style].recession)
        roots += (0.5 + 0.4 * person.makeup) * ramp(depth, -0.002, 0.03 - 0.014 * person.makeup) * (1 - head.ears)
    shade = np.minimum(0.2 * colors + 0.45 * person.hair_color.mixed_albedo, colors)
    colors += (shade - colors) * roots.clip(0, 1)[:, None]
    return np.column_stack([colors, 0.42 + roughness + 0.3 * roots * (1 - person.makeup)]).clip(0, 1)


def _pigments(head: Head, person: Identity, from_lids: NDArray, rng: np.random.Generator) -> NDArray:
    """(3, V): the melanin, blood and roughness over or under those of the skin's tone."""
    dark, old = (person.skin_tone - 1) / 9, person.shape.age
    mirrored = 1000 * np.column_stack([np.abs(head.standard[:, 0]), head.standard[:, 1:]])
    amounts = np.zeros((3, len(mirrored)))
    for centre, radii, added in PATCHES.values():
        amounts += np.outer(added * rng.uniform(0.6, 1.4, 3), np.exp(-(lengths((mirrored - centre) / radii) ** 2)))
    melanin, blood, roughness = amounts
    noise = clouds(rng, (32, 32, 32), 1)

    def blotches(size: float) -> NDArray:
        return map_coordinates(noise, head.standard.T / size + rng.uniform(0, 32), order=1, mode="grid-wrap")

    hollows = _hollows(head)
    melanin += 0.32 * hollows
    blood += 0.22 * hollows.clip(0)

    # Melanin hides blood, and is itself less even where there is much of it.
    blood += 0.3 * head.ears + 0.3 * ramp(from_lids, 0.003, 0.0005)
    blood += (0.025 + 0.12 * blood + 0.015 * old) * (blotches(0.002) + blotches(0.005))
    blood *= (1 + 0.35 * person.ruddiness) * (1 - 0.6 * dark)
    blood += 0.05 * person.ruddiness - 0.02
    melanin *= 1 + 1.2 * dark + 0.4 * old
    melanin += (0.02 + 0.03 * dark + 0.015 * old) * (blotches(0.003) + blotches(0.009)) - 0.04
    roughness += rng.uniform(0.045, 0.1) - 0.01 * dark + 0.015 * blotches(0.004) - 0.25 * ramp(from_lids, 0.002, 0.0005)

    lips = ramp(head.lips, 0.1, 0.95)
    inner_lower = ramp(mirrored[:, 2], -71.5, -73) * ramp(mirrored[:, 2], -82, -75) * ramp(mirrored[:, 0], 22, 6)
    melanin += lips * (0.3 + 0.2 * dark - (0.05 + 0.8 * dark**2) * inner_lower * rng.uniform(0.5, 1.1))
    blood += lips * rng.uniform(0.8, 1.2) * (0.52 - 0.12 * old - 0.25 * dark + 0.25 * dark * inner_lower)
    roughness -= 0.09 * lips
    return amounts


def _hollows(head: Head) -> NDArray:
    """Up to 1 in the folds of the nose, the ears and the lids, and a little under 0 on ridges."""
    neighbours, smoothed = smoothing(head.quads), head.vertices
    for _ in range(12):
        smoothed = neighbours @ smoothed
    depths = np.einsum("ij,ij->i", smoothed - head.vertices, head.normals).clip(-5e-5, 4e-4) / 4e-4
    # Where the quads are large, smoothing reaches so far that it takes a temple for a fold.
    areas = group_means(np.repeat(lengths(quad_areas(head.vertices, head.quads)), 4), head.quads.ravel())
    return depths * ramp(np.sqrt(areas), 0.0018, 0.001)


def _distances(points: NDArray, lid: NDArray) -> NDArray:
    line = PchipInterpolator(np.linspace(0, 1, len(lid)), lid)(np.linspace(0, 1, 60))
    return KDTree(line).query(points, distance_upper_bound=0.012)[0]
