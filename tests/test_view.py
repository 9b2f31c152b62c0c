import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from views import looking

from hairlight.core.frame import merge
from hairlight.core.view import Box

DIRECTIONS = st.tuples(*[st.floats(-1, 1)] * 3).filter(lambda d: np.linalg.norm(d) > 0.1)
VIEWS = st.builds(
    looking, DIRECTIONS, size=st.tuples(*[st.integers(1, 2000)] * 2), distance=st.none() | st.floats(0.5, 9)
)
POINTS = st.tuples(*[st.floats(-0.2, 0.2)] * 3)


@given(VIEWS, POINTS, st.builds(Box, *[st.integers(1, 500)] * 4), st.integers(1, 3))
def test_a_crop_shows_a_point_at_the_same_pixel(view, point, box, samples):
    assert np.allclose(view.cropped(box, samples).pixels(point), (view.pixels(point) - box[:2]) * samples, atol=1e-5)


@given(VIEWS, POINTS, st.floats(0.01, 1), st.floats(2, 100))
def test_clip_planes_move_nothing(view, point, near, far):
    clipped = view.clipped(near, far)
    assert np.allclose(clipped.clip_range, (near, far)) and np.allclose(clipped.pixels(point), view.pixels(point))


def test_grooms_that_share_a_pixel_add_their_coverage():
    red, blue = np.full((1, 2, 4), (200, 0, 0, 150), np.uint8), np.full((1, 2, 4), (0, 0, 200, 50), np.uint8)
    box, pixels = merge([(Box(4, 7, 2, 1), red), (Box(5, 7, 2, 1), blue)])
    assert box == (4, 7, 3, 1) and pixels.tolist() == [[[200, 0, 0, 150], [150, 0, 50, 200], [0, 0, 200, 50]]]
