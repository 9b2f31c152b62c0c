"""The scalp styles."""

import tomllib
from dataclasses import replace
from functools import cache

import bpy  # noqa: F401  (the wheel provides mathutils only after this)
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from scipy.spatial import KDTree

from hairlight.core.growing_messages import LIMITS
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.scalp.growing import grow_hair
from hairlight_dataset.scalp.hairline import crown
from hairlight_dataset.scalp.styles import SCALP_STYLES, STYLES_FILE, HairStyle
from hairlight_dataset.scalp.winding import plaited

SHORT_CUTS = [name for name, style in SCALP_STYLES.items() if style.form == "cropped" and name != "coily"]


@cache
def sitter(number):
    head = make_head(draw_identity(0, number).shape if number else None)
    return head, BVHTree.FromPolygons(head.vertices.tolist(), head.quads.tolist())


def heights_over_skin(tree, points):
    hits = ((Vector(point), tree.find_nearest(point, 0.02)) for point in points.tolist())
    return np.array([0.02 if hit[0] is None else (point - hit[0]).dot(hit[1]) for point, hit in hits])


def grown(name, **changes):
    return grow_hair(sitter(0)[0], replace(SCALP_STYLES[name], **{"strands": 4000} | changes), seed=0)


def ends(hair):
    return hair.points[hair.starts], hair.points[hair.starts + hair.counts - 1]


def check_fit(style, number, seed):
    head, tree = sitter(number)
    hair = grow_hair(head, style, seed)
    assert hair.points.dtype == hair.radii.dtype == np.float32
    assert hair.counts.min() >= 2 and hair.counts.sum() == len(hair.points) == len(hair.radii)
    assert np.isfinite(hair.points).all() and hair.radii.min() > 0
    assert np.abs(heights_over_skin(tree, ends(hair)[0][::10])).max() < 0.0003
    beside_bust = hair.points[hair.points[:, 2] > head.bottom + 0.01]
    assert heights_over_skin(tree, beside_bust[:: len(beside_bust) // 5000 + 1]).min() > -0.0003
    x, y, z = hair.points.T
    assert not np.any((np.hypot(np.abs(x) - head.eye_centre[0], z) < head.eye_radius) & (y < 0))


def test_the_menu_can_be_read_with_tomllib_alone():
    rows = tomllib.loads(STYLES_FILE.read_text("utf-8"))
    assert {"straight", "wavy", "curly", "coily", "braided", "short", "dreadlocks"} <= rows.keys()
    assert (
        len({row["title"] for row in rows.values()}) == len({row["description"] for row in rows.values()}) == len(rows)
    )
    assert replace(SCALP_STYLES["wavy"], title="", description="") == HairStyle()


@pytest.mark.parametrize("name", SCALP_STYLES)
def test_hair_grows_from_the_skin_and_stays_out_of_it_and_off_the_eyes(name):
    check_fit(replace(SCALP_STYLES[name], strands=2500), 1, seed=1)


@settings(max_examples=20)
@given(
    st.sampled_from(list(SCALP_STYLES)),
    st.floats(*LIMITS["length"]),
    st.floats(0.02, 0.1),
    st.floats(*LIMITS["curl"]),
    st.integers(0, 99),
)
def test_any_variation_fits_too(name, length, density, curl, seed):
    check_fit(SCALP_STYLES[name].varied(length, density, curl), 2, seed)


@pytest.mark.parametrize("name", ["short", "curly", "braided"])
def test_the_seed_decides_the_hair(name):
    first, again, other = (grow_hair(sitter(0)[0], SCALP_STYLES[name].varied(density=0.1), seed) for seed in (1, 1, 2))
    assert np.array_equal(first.points, again.points)
    assert not np.array_equal(first.points[:100], other.points[:100])


@pytest.mark.parametrize("name", SHORT_CUTS)
def test_short_cuts_are_light(name):
    assert len(grow_hair(sitter(0)[0], SCALP_STYLES[name], seed=0).points) < 250_000


def test_short_hair_spirals_from_the_crown_and_tapers_down_the_sides():
    head = sitter(0)[0]
    hair = grown("short", strands=20_000)
    roots, tips = ends(hair)
    away, first_steps = roots - crown(head), hair.points[hair.starts + 1] - roots
    near = np.linalg.norm(away, axis=1) < 0.025
    turning = np.cross(first_steps, away)[near] @ (crown(head) - head.skull_centre)
    assert np.mean(turning > 0) > 0.9 or np.mean(turning < 0) > 0.9
    reach = np.linalg.norm(tips - roots, axis=1)
    top, side, nape = (
        reach[(low < roots[:, 2]) & (roots[:, 2] < high)].mean() for low, high in ((0.09, 1), (0.01, 0.04), (-1, -0.05))
    )
    assert top > 2 * side > 2.5 * nape


def test_hair_recedes_from_the_temples_then_from_the_top():
    full, receding, balding = (KDTree(ends(grown(name))[0]) for name in ("short", "receding", "balding"))
    skin = sitter(0)[0].vertices
    temple, top, back = skin[KDTree(skin).query([(0.04, 0, 0.075), (0, 0.06, 0.11), (0, 0.16, 0)])[1]]
    is_covered = [(roots.query([temple, top, back])[0] < 0.007).tolist() for roots in (full, receding, balding)]
    assert is_covered == [[True, True, True], [False, True, True], [False, False, True]]


def test_curls_wind_and_straight_hair_does_not():
    def turns_per_centimetre(name):
        hair = grown(name)
        steps = np.diff(hair.select(np.array([hair.counts.argmax()])).points, axis=0)
        sizes = np.linalg.norm(steps, axis=1)
        cosines = np.sum(steps[1:] * steps[:-1], axis=1) / sizes[1:] / sizes[:-1]
        return np.arccos(cosines.clip(-1, 1)).sum() / (2 * np.pi) / (100 * sizes.sum())

    assert (
        turns_per_centimetre("straight")
        < 0.04
        < 0.1
        < turns_per_centimetre("curly")
        < 0.3
        < turns_per_centimetre("coily")
    )


def test_each_ply_of_a_plait_passes_over_one_and_under_the_other():
    periods = np.tile(np.linspace(0.01, 2.01, 600), (3000, 1))
    section = np.stack(plaited(periods, np.ones_like(periods), np.random.default_rng(0)), axis=-1)
    _, ply = np.unique((section[:, 100] - section[:, 0]).round(3), axis=0, return_inverse=True)
    assert ply.max() == 2
    first, *others = (section[ply.ravel() == number].mean(axis=0) for number in range(3))
    crossings = sorted(
        (place, first[place, 1] > other[place, 1])
        for other in others
        for place in np.flatnonzero(np.diff(first[:, 0] > other[:, 0]))
    )
    is_over = np.array([over for _, over in crossings])
    assert len(is_over) == 8 and np.all(is_over[1:] != is_over[:-1])


@pytest.mark.parametrize("name", ["straight", "short", "curly"])
def test_more_curl_winds_any_hair_more(name):
    def slack(curl):
        hair = grow_hair(sitter(0)[0], SCALP_STYLES[name].varied(density=0.1, curl=curl), seed=0)
        steps = np.delete(np.linalg.norm(np.diff(hair.points, axis=0), axis=1), hair.starts[1:] - 1)
        return steps.sum() / np.linalg.norm(np.subtract(*ends(hair)), axis=1).sum()

    assert slack(2) > 1.02 * slack(1) > slack(0)
