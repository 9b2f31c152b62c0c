"""The head that is fitted, and the ways in which it may change."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hairlight.core.grids import ramp

from ...geometry import group_means, lengths, quad_areas
from .. import makehuman
from ..heads import STANDARD_MAN, Head, make_head
from .surface import dots, quick_tree

# MakeHuman's targets that move a feature as a whole. A fit may also take them backward.
FEATURES = """
    head/head-scale-depth-incr head/head-scale-horiz-incr head/head-scale-vert-incr head/head-back-scale-depth-incr
    head/head-age-incr head/head-fat-incr head/head-oval head/head-round head/head-square head/head-triangular
    head/head-invertedtriangular forehead/forehead-scale-vert-incr forehead/forehead-trans-forward
    eyebrows/eyebrows-trans-forward eyebrows/eyebrows-trans-up cheek/*-cheek-bones-incr cheek/*-cheek-volume-incr
    eyes/*-eye-scale-incr eyes/*-eye-trans-out eyes/*-eye-trans-up eyes/*-eye-push1-out eyes/*-eye-height2-incr
    nose/nose-trans-up nose/nose-trans-forward nose/nose-scale-depth-incr nose/nose-scale-horiz-incr
    nose/nose-scale-vert-incr nose/nose-point-up nose/nose-base-up nose/nose-curve-convex nose/nose-volume-incr
    mouth/mouth-trans-up mouth/mouth-trans-forward mouth/mouth-scale-horiz-incr mouth/mouth-scale-vert-incr
    mouth/mouth-scale-depth-incr mouth/mouth-angles-up mouth/mouth-upperlip-volume-incr
    mouth/mouth-lowerlip-volume-incr mouth/mouth-lowerlip-height-incr mouth/mouth-upperlip-height-incr
    expression/units/caucasian/mouth-open chin/chin-height-incr chin/chin-width-incr chin/chin-prominent-incr
    chin/chin-prognathism-incr chin/chin-bones-incr chin/chin-jaw-drop-incr ears/*-ear-trans-up
    ears/*-ear-trans-forward ears/*-ear-scale-incr ears/*-ear-scale-vert-incr ears/*-ear-rot-forward
    ears/*-ear-flap-incr ears/*-ear-wing-incr neck/neck-double-incr neck/neck-scale-depth-incr
    neck/neck-scale-horiz-incr
"""
SKULL_CENTRE, SKULL_RADIUS = np.array([0, 0.068, 0.01]), 0.088  # of the ball that fits the standard man's best
NECK = -0.15  # the probes end here
NECK_PIVOT = np.array([0, 0.085, -0.07])
PROBES = 2400
SWELL_REACH, SWELL_SIZE = 0.04, 0.003


@dataclass(frozen=True, eq=False)
class Template:
    head: Head
    outer: NDArray  # (V,) false inside the mouth and behind the lids, where users' meshes have anything or nothing
    probes: NDArray  # vertices of the head and neck in random order, with more where the features are
    figure: NDArray  # (F, 3) MakeHuman's vertices around the bust
    modes: NDArray  # (F, 3, M) how they move, each mode by about as much as people differ

    def carry(self, values: NDArray, points: NDArray) -> NDArray:
        """Values at the figure's vertices, interpolated at points of the standard man."""
        distances, nearest = quick_tree(self.figure).query(points, 4)
        weights = 1 / (distances + 1e-4) ** 2
        return np.einsum("ij,ij...->i...", weights / weights.sum(axis=1, keepdims=True), values[nearest])


@cache
def template() -> Template:
    head = make_head(STANDARD_MAN)
    from_eye = head.vertices - np.where(head.vertices[:, :1] > 0, 1, [-1, 1, 1]) * head.eye_centre
    behind_lids = (lengths(from_eye) < 1.6 * head.eye_radius) & (dots(from_eye, head.normals) < 0)
    outer = ~head.in_mouth & ~behind_lids

    areas = group_means(np.repeat(lengths(quad_areas(head.vertices, head.quads)), 4), head.quads.ravel())
    chances = (
        areas * outer * (head.vertices[:, 2] > NECK) * (1 + 3 * ramp(head.vertices[:, 1], 0.01, -0.015) + head.ears)
    )
    probes = np.random.default_rng(0).choice(len(chances), PROBES, replace=False, p=chances / chances.sum())
    return Template(head, outer, probes, *_modes(head, probes))


def _modes(head: Head, probes: NDArray) -> tuple[NDArray, NDArray]:
    base, figure = makehuman.base_mesh(), makehuman.shaped_vertices(STANDARD_MAN.target_weights())
    figure -= figure[np.unique(base.groups["helper-l-eye"][..., 0])].mean(axis=0) * [0, 1, 1]
    used = np.unique(base.groups["body"][..., 0])
    used = used[figure[used, 2] > head.bottom]
    figure = figure[used]

    def target(name: str) -> NDArray:
        return (makehuman.shaped_vertices({name: 1}) - base.vertices)[used]

    modes = [0.6 * target(name) for name in FEATURES.split()]
    # Sex and ancestry also change the stature, which is no change of the head.
    people = [
        target(f"macrodetails/{a}-{s}-young") for a in ("african", "asian", "caucasian") for s in ("female", "male")
    ]
    skull = (figure[:, 2] > -0.1) & (np.abs(figure[:, 0]) < 0.1)
    modes += [0.5 * (change - change[skull].mean(axis=0)) for change in people - np.mean(people, axis=0)]
    below = ramp(figure[:, 2] - 0.55 * figure[:, 1], -0.115, -0.17)[:, None]
    modes += [0.15 * below * np.cross(axis, figure - NECK_PIVOT) for axis in np.eye(3)]
    # Soft, mirrored swellings reach the stylized shapes that no person has.
    mirrored = np.column_stack([np.abs(figure[:, 0]), figure[:, 1:]])
    sides = np.column_stack([np.tanh(figure[:, 0] / 0.03), np.ones((len(figure), 2))])
    left = head.vertices[probes][head.vertices[probes, 0] > 0]
    for centre in left[np.unique(np.floor(left / 0.06), axis=0, return_index=True)[1]]:
        swell = SWELL_SIZE * np.exp(-0.5 * (lengths(mirrored - centre) / SWELL_REACH) ** 2)[:, None] * sides
        modes += [swell * axis for axis in np.eye(3)]
    return figure, np.stack(modes, axis=-1).astype(np.float32)
