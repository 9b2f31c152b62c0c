from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strand_writers import scalp_groom

from hairlight.core.strands import BLOCK, Strands, bounds_of, concatenate

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(derandomize=True, deadline=None, max_examples=50, database=None)
point_counts = st.lists(st.integers(0, 5), min_size=1, max_size=8)


def numbered(counts):
    """Each point's radius is its index, and its coordinates follow from that."""
    index = np.arange(sum(counts), dtype=np.float32)
    return Strands(np.column_stack([index, -index, 2 * index]), np.array(counts, np.int32), index)


def indices(strands):
    assert strands.points[:, 0].tolist() == strands.radii.tolist()
    return [strands.radii[start:][:count].tolist() for start, count in zip(strands.starts, strands.counts, strict=True)]


def test_length_starts_and_bounds():
    strands = numbered([2, 4, 3])
    assert len(strands) == 3
    assert strands.starts.tolist() == [0, 2, 6]
    assert strands.bounds.tolist() == [[0, -8, 0], [8, 0, 16]]


@seeded
@given(point_counts, st.data())
def test_select_takes_whole_strands_in_the_order_given(counts, data):
    strands = numbered(counts)
    chosen = data.draw(st.lists(st.integers(0, len(counts) - 1), max_size=10))
    assert indices(strands.select(np.array(chosen, int))) == [indices(strands)[i] for i in chosen]


@seeded
@given(point_counts, st.sets(st.integers(0, 20), max_size=3), st.sampled_from([np.nan, np.inf, -np.inf]))
def test_drawable_drops_short_and_broken_strands(counts, broken, value):
    strands = numbered(counts)
    strands.points[[i for i in broken if i < sum(counts)], 2] = value
    assert indices(strands.drawable()) == [s for s in indices(strands) if len(s) > 1 and broken.isdisjoint(s)]


def test_transformed_moves_points_and_scales_radii():
    moved = numbered([2]).transformed(np.array([[0, -2, 0, 1], [2, 0, 0, 0], [0, 0, -2, 5], [0, 0, 0, 1.0]]))
    assert moved.points.tolist() == [[1, 0, 5], [3, 2, 1]]
    assert moved.radii.tolist() == [0, 2]
    assert moved.points.dtype == moved.radii.dtype == np.float32


def test_given_radii_are_kept():
    strands = numbered([2, 3])
    assert strands.with_radii() is strands


def test_default_radii_taper_and_follow_the_unit():
    groom = scalp_groom()
    radii = groom.with_radii().radii.reshape(len(groom), -1)
    assert radii.dtype == np.float32 and (np.diff(radii) <= 0).all()
    assert radii[:, -1] == pytest.approx(0.2 * radii[:, 0], rel=1e-4)
    in_millimetres = groom.transformed(np.diag([1000.0, 1000, 1000, 1])).with_radii()
    assert in_millimetres.radii == pytest.approx(1000 * radii.ravel(), rel=1e-4)


def test_denser_grooms_get_thinner_strands_and_guides_are_no_ropes():
    few, many, more = (scalp_groom(count=count).with_radii() for count in (5, 10_000, 20_000))
    assert many.radii[0] == pytest.approx(2 * more.radii[0], rel=0.05)
    assert few.radii[0] == pytest.approx(np.ptp(few.bounds, axis=0).max() / 1000)


def test_concatenate_keeps_radii_only_if_all_have_them():
    first, second = numbered([2, 3]), numbered([4])
    assert indices(concatenate([first, second])) == indices(first) + indices(second)
    assert concatenate([first, replace(second, radii=None)]).radii is None


@given(st.integers(1, 3 * BLOCK), st.integers(0, 99))
def test_bounds_in_blocks_are_the_plain_bounds(count, seed):
    points = np.random.default_rng(seed).standard_normal((count, 3), np.float32)
    assert np.array_equal(bounds_of(points), [points.min(axis=0), points.max(axis=0)])
