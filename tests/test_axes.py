import numpy as np
import pytest
from strand_writers import scalp_groom

from hairlight.core.axes import AXES, DIRECTIONS, guess_axes, life_size_scale, upright_matrix
from hairlight.core.errors import HairlightError
from hairlight.core.strands import Strands

pytestmark = pytest.mark.filterwarnings("error")

POSES = [(up, front) for up in AXES for front in AXES if up[-1] != front[-1]]
USUAL_POSES = [("Y", "Z"), ("Z", "-Y")]
LONG = scalp_groom()


def stored_as(strands, up, front, scale=1):
    """An upright groom as a file with these axes holds it, away from the origin."""
    matrix = upright_matrix(strands, up, front).T * scale
    matrix[:3, 3] = np.array([3, -2, 5]) * scale
    return strands.transformed(matrix)


def straight(roots, heading):
    points = np.stack([roots, np.add(roots, heading)], axis=1).reshape(-1, 3)
    return Strands(points.astype(np.float32), np.full(len(roots), 2, np.int32))


@pytest.mark.parametrize(("up", "front"), POSES)
def test_given_axes_make_a_rotation(up, front):
    matrix = upright_matrix(LONG, up, front)
    assert (matrix @ [*DIRECTIONS[up], 1]).tolist() == [0, 0, 1, 1]
    assert (matrix @ [*DIRECTIONS[front], 1]).tolist() == [0, -1, 0, 1]
    assert np.linalg.det(matrix) == pytest.approx(1)


@pytest.mark.parametrize("groom", [LONG, scalp_groom(0.08, (0, 0, -1.5)), scalp_groom(count=60)])
def test_hanging_hair_is_recognised_in_every_pose_and_unit(groom):
    for pose in POSES:
        for scale in (1, 1000):
            assert guess_axes(stored_as(groom, *pose, scale)) == pose


@pytest.mark.parametrize(
    "groom",
    [
        pytest.param(scalp_groom(0.005, (0, 0, 0)), id="buzz cut"),
        pytest.param(scalp_groom(0.15, (0, 0, 0)), id="afro"),
        pytest.param(scalp_groom(0.04, (0, -1, -0.5)), id="crop"),
        pytest.param(scalp_groom(0.15, (0, 3, -2)), id="swept back"),
        pytest.param(scalp_groom(0.2, (2, 0, -3)), id="swept aside"),
        pytest.param(scalp_groom(0.04, (0, 0, 0.4)), id="spikes"),
        pytest.param(scalp_groom(0.03, (0, 0, 2)).transformed(np.diag([1.0, -1, -1, 1])), id="beard"),
    ],
)
@pytest.mark.parametrize("pose", USUAL_POSES)
def test_other_styles_are_recognised_in_the_usual_poses(groom, pose):
    assert guess_axes(stored_as(groom, *pose)) == pose


def test_one_given_axis_is_obeyed_and_the_other_guessed():
    stored = stored_as(LONG, "X", "-Z")
    assert guess_axes(stored, up="X") == guess_axes(stored, front="-Z") == ("X", "-Z")
    assert guess_axes(stored, up="Y")[0] == "Y"
    assert guess_axes(stored, front="X")[1] == "X"


def test_strands_with_no_head_get_a_usual_pose():
    ground = np.random.default_rng(0).random((50, 3)) * (1, 1, 0)
    assert guess_axes(straight(ground, (0, 0, 1))) == ("Z", "-Y")
    assert guess_axes(straight(ground * (1, 0, 0), (0, -1, 0))) == ("Y", "Z")
    for nothing in (straight(np.zeros((20, 3)), 0), straight(np.zeros((0, 3)), 0)):
        assert (upright_matrix(nothing) == np.eye(4)).all()
        assert life_size_scale(nothing) == 1


@pytest.mark.parametrize(("up", "front", "cause"), [("Z", "Z", "right"), ("Y", "-Y", "right"), ("W", None, "one of")])
def test_impossible_axes(up, front, cause):
    with pytest.raises(HairlightError, match=cause):
        upright_matrix(LONG, up, front)


def test_only_other_units_are_rescaled():
    assert life_size_scale(stored_as(LONG, "Y", "Z")) == 1
    for unit in (0.01, 39.37, 100, 1000):
        assert life_size_scale(stored_as(LONG, "Y", "Z", unit)) == pytest.approx(1 / unit, rel=0.2)
    assert 0.2 < 300 * life_size_scale(straight(np.zeros((1, 3)), (0, 0, -300))) < 1.5
