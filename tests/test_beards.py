"""Beards: their styles, where they grow, and what they stay out of."""

import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import combinations

import bpy  # noqa: F401  # mathutils comes with it
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from mathutils.bvhtree import BVHTree
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from hairlight.core.errors import HairlightError
from hairlight_dataset.beard.growing import grow_beard, root_density
from hairlight_dataset.beard.regions import REGIONS
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.head.clothes import GAP, Garment, tailor
from hairlight_dataset.head.heads import STANDARD_MAN, make_head
from hairlight_dataset.head.identity import draw_identity
from hairlight_dataset.head.landmarks import landmarks
from hairlight_dataset.scalp.hairline import scalp_depth

PEOPLE = 4


@cache
def person(number):
    return make_head(draw_identity(0, number).shape if number else STANDARD_MAN)


@cache
def surfaces(head):
    top = tailor(head, Garment("high", "jersey", (0, 0, 0)), GAP)[:2]
    return [
        BVHTree.FromPolygons(points.tolist(), quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).tolist())
        for points, quads in [(head.vertices, head.quads), top]
    ]


def roots_of(strands):
    return strands.points[strands.starts]


def tips_of(strands):
    return strands.points[strands.starts + strands.counts - 1]


def arc_lengths(strands):
    run = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(strands.points, axis=0), axis=1), dtype=float)])
    return run[strands.starts + strands.counts - 1] - run[strands.starts]


def pieces(strands):
    """The ends of each straight segment, and of thirds of the spline that Cycles draws instead."""
    first, last = (np.repeat(ends, strands.counts) for ends in (strands.starts, strands.starts + strands.counts - 1))
    index = np.flatnonzero(np.arange(len(first)) < last)
    a, b, c, d = (strands.points[np.clip(index + step, first[index], last[index])] for step in (-1, 0, 1, 2))
    spline = [
        b + t * ((c - a) + t * ((2 * a - 5 * b + 4 * c - d) + t * (3 * (b - c) + d - a))) / 2
        for t in (0, 1 / 3, 2 / 3, 1)
    ]
    starts, ends = np.concatenate([b, *spline[:-1]]), np.concatenate([c, *spline[1:]])
    # A root is on the skin: begin a little way along.
    is_root = np.flatnonzero(np.tile(index == first[index], 2))
    way = ends[is_root] - starts[is_root]
    starts[is_root] += way * np.minimum(0.0004 / np.linalg.norm(way, axis=1, keepdims=True), 0.9)
    return starts, ends


def crossings(head, strands):
    """Where strands pass through the skin or the clothes, by Blender's own ray casts."""
    starts, ends = pieces(strands)
    rays = list(
        zip(starts.tolist(), (ends - starts).tolist(), np.linalg.norm(ends - starts, axis=1).tolist(), strict=True)
    )
    return [tuple(hit) for tree in surfaces(head) for ray in rays if (hit := tree.ray_cast(*ray)[0]) is not None]


def test_fifty_styles_can_be_listed_without_importing_them():
    listed = tomllib.loads((files("hairlight_dataset.beard") / "styles.toml").read_text(encoding="utf-8"))
    assert list(listed) == list(BEARDS)
    assert len({style["title"] for style in listed.values()}) == len({s["description"] for s in listed.values()}) == 50
    assert {region for style in BEARDS.values() for region, _ in style.lengths} == set(REGIONS)


@pytest.mark.parametrize(("number", "name"), list(enumerate(BEARDS)), ids=list(BEARDS))
def test_a_style_grows_on_the_skin_and_stays_out_of_it(number, name):
    head = person(number % PEOPLE)
    strands = grow_beard(head, BEARDS[name], seed=number, length=(2, 1, 0.5)[number % 3])
    assert len(strands) > 100
    assert np.isfinite(strands.points).all()
    assert 2e-5 < strands.radii[strands.starts].mean() < 9e-5
    sample = strands.sample(1500)
    assert not crossings(head, sample)

    skin = surfaces(head)[0]
    _, _, triangles, gaps = zip(*map(skin.find_nearest, roots_of(sample).tolist()), strict=True)
    corners = head.quads[np.array(triangles) // 2]
    assert max(gaps) < 1e-5
    assert head.lips[corners].max() < 0.2
    # From a root in the mouth or a nostril, there would be no way out to the front, the side or below.
    for root in roots_of(strands.sample(500)):
        ways = np.array([(0, -1, -0.2), (np.sign(root[0]), -0.3, 0), (0, -0.5, -1)])
        assert any(skin.ray_cast(root + 0.0005 * way, way)[0] is None for way in ways)
    x, _, z = head.standard[corners].mean(axis=1).T
    assert (z[np.abs(x) < 0.014] < -0.048).all()


@settings(max_examples=12, phases=[Phase.generate])
@given(
    name=st.sampled_from(list(BEARDS)),
    length=st.floats(0.1, 4),
    sliders=st.fixed_dictionaries(dict.fromkeys(("curl", "clumping", "patchiness", "strays"), st.floats(0, 1))),
)
def test_adjusted_styles_stay_out_of_the_skin(name, length, sliders):
    strands = grow_beard(person(1), replace(BEARDS[name], density=0.3, **sliders), 0, length)
    assert np.isfinite(strands.points).all()
    assert not crossings(person(1), strands.sample(1000))


def test_stubble_is_short_everywhere():
    assert arc_lengths(grow_beard(person(0), BEARDS["stubble"], 0)).max() < 0.003


def test_a_coarser_head_grows_the_same_beard():
    coarse, fine = (grow_beard(head, BEARDS["full"], 0) for head in (make_head(STANDARD_MAN, 1), person(0)))
    assert len(coarse) == pytest.approx(len(fine), rel=0.1)
    assert np.median(tips_of(coarse), axis=0) == pytest.approx(np.median(tips_of(fine), axis=0), abs=0.003)


def test_no_two_styles_look_alike():
    def picture(style):
        """From the front and the side, in cells of 4 mm: how much hair hides the face."""
        strands, views = grow_beard(person(0), style, 0), []
        weights = np.repeat(arc_lengths(strands) / strands.counts, strands.counts) * 2 * strands.radii / 0.004**2
        for axis in (0, 1):
            hair = np.histogram2d(*strands.points[:, [axis, 2]].T, 75, [(-0.15, 0.15), (-0.29, 0.01)], weights=weights)
            views.append(1 - np.exp(-hair[0]))
        return np.array(views)

    pictures = {name: picture(style) for name, style in BEARDS.items()}
    assert not [
        (one, other)
        for (one, a), (other, b) in combinations(pictures.items(), 2)
        if abs(BEARDS[one].curl - BEARDS[other].curl) < 0.3 and np.abs(a - b).sum() < 0.15 * np.maximum(a, b).sum()
    ]


def test_a_seed_decides_the_beard_and_length_keeps_its_roots():
    head, style = person(0), BEARDS["full"]
    beard = grow_beard(head, style, 1)
    # What was grown on a head before must not matter.
    assert np.array_equal(beard.points, grow_beard(replace(head), style, 1).points)
    assert not np.array_equal(roots_of(beard)[:100], roots_of(grow_beard(head, style, 2))[:100])
    for length in (0.5, 2):
        other = grow_beard(head, style, 1, length)
        assert np.array_equal(roots_of(beard), roots_of(other))
        assert arc_lengths(other).mean() / arc_lengths(beard).mean() == pytest.approx(length, rel=0.2)


def test_hair_follows_the_grain_of_a_face():
    head = person(2)
    marks, strands = landmarks(head), grow_beard(head, BEARDS["heavy-stubble"], 0)
    roots, ways = roots_of(strands), tips_of(strands) - roots_of(strands)

    def way_near(place):
        way = ways[KDTree(roots).query(place, 60)[1]].mean(axis=0)
        return way / np.linalg.norm(way)

    left, right = way_near(marks[53]), way_near(marks[49])
    assert left[0] > 0.3 > -0.3 > right[0] and max(left[2], right[2]) < -0.3
    cheek = way_near((marks[12] + marks[54]) / 2)
    assert cheek[1] > 0 and cheek[2] < -0.5


@pytest.mark.parametrize("number", range(PEOPLE))
def test_sideburns_reach_the_scalp(number):
    head = person(number)
    roots = roots_of(grow_beard(head, BEARDS["sideburns"], 0))
    for side in (1, -1):
        assert (scalp_depth(head, roots[roots[:, 0] * side > 0]) > 0).sum() > 20


def test_sliders_do_what_they_say():
    def grown(**changes):
        return grow_beard(person(0), replace(BEARDS["full"], **changes), 0)

    def winding(strands):
        return np.mean(arc_lengths(strands) / np.linalg.norm(tips_of(strands) - roots_of(strands), axis=1))

    def spacing(strands):
        return np.median(KDTree(tips_of(strands)).query(tips_of(strands), 2)[0][:, 1])

    assert len(grown(density=2)) == pytest.approx(2 * len(grown()), rel=0.03)
    assert len(grown(patchiness=1)) < 0.7 * len(grown(patchiness=0))
    assert winding(grown(curl=0)) < 1.1 < winding(grown(curl=0.6)) < winding(grown(curl=1))
    assert spacing(grown(clumping=1)) < 0.9 * spacing(grown(clumping=0))
    assert len(grown(density=0)) == 0


def test_root_density_is_where_the_roots_are():
    head, style = person(3), BEARDS["circle"]
    density = root_density(head, style)
    assert density.min() == 0 and 0.8 < density.max() <= 1
    assert np.median(density[KDTree(head.vertices).query(roots_of(grow_beard(head, style, 0)))[1]]) > 0.6
    assert not density[(head.lips > 0.2) | (head.vertices[:, 2] > -0.03)].any()


@pytest.mark.parametrize("name", list(REGIONS))
def test_a_region_is_the_inside_of_its_outline(name):
    picture = Image.new("1", (1300, 1300))
    ImageDraw.Draw(picture).polygon([(10 * x + 250, 10 * y + 450) for x, y in REGIONS[name].outline], 1)
    pixels = np.random.default_rng(0).integers(0, 1300, (5000, 2))
    depths = REGIONS[name].depth((pixels - (250, 450)) / 10)
    clear = np.abs(depths) > 0.2
    assert np.array_equal((depths > 0)[clear], np.asarray(picture)[pixels[:, 1], pixels[:, 0]][clear])


@pytest.mark.parametrize(
    ("changes", "length", "named"),
    [({}, 0, "length"), ({}, float("nan"), "length"), ({"density": 1e6}, 1, "density"), ({"curl": -1}, 1, "curl")],
)
def test_a_number_out_of_range_is_named(changes, length, named):
    with pytest.raises(HairlightError, match=named):
        grow_beard(person(0), replace(BEARDS["full"], **changes), 0, length)
