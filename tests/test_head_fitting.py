import numpy as np
import pytest
from head_meshes import HEAVY, OLD_MAN, WOMAN, random_pose, remeshed, triangulated, whole_body
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull, KDTree

from hairlight.core.errors import HairlightError
from hairlight_dataset.beard.growing import root_density
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.geometry import lengths, unit
from hairlight_dataset.head.fitting import fit_head
from hairlight_dataset.head.fitting.poses import similarity, transformed
from hairlight_dataset.head.fitting.surface import dots, sample_surface
from hairlight_dataset.head.heads import make_head
from hairlight_dataset.head.landmarks import CHIN, landmarks


def half_inside_out(vertices, triangles, marks):
    return vertices, np.where(vertices[triangles[:, :1], 0] < 0, triangles[:, ::-1], triangles), marks


MESHES = {
    "bust": lambda: remeshed(WOMAN),
    "head alone": lambda: remeshed(OLD_MAN, lowest=-0.135),
    "whole body": lambda: whole_body(HEAVY),
    "mirrored half": lambda: half_inside_out(*remeshed(HEAVY, lowest=-0.2)),
}


@pytest.mark.parametrize(("seed", "name"), list(enumerate(MESHES)))
def test_our_head_lands_on_a_mesh_in_any_pose(seed, name):
    vertices, triangles, marks = MESHES[name]()
    pose = random_pose(seed)
    fit = fit_head(transformed(vertices, pose), triangles)
    back = np.linalg.inv(pose) @ fit.to_mesh

    errors = 1000 * lengths(transformed(landmarks(fit.head), back) - marks)
    assert errors[48:].mean() < 2 and errors[27:36].mean() < 2.5 and errors[36:48].mean() < 2.5
    assert errors[CHIN] < 4 and errors[:17].mean() < 6

    hairy = (root_density(fit.head, BEARDS["full"]) > 0.5) | (fit.head.standard[:, 2] > 0.05)
    hairy &= fit.head.standard[:, 2] > -0.12
    skin = transformed(fit.head.vertices[hairy], back)
    surface = sample_surface(vertices, triangles[vertices[triangles[:, 0], 2] > -0.16], 400_000)
    distances, nearest = KDTree(surface.points).query(skin)
    assert np.percentile(np.abs(dots(skin - surface.points[nearest], surface.normals[nearest])), 99) < 0.0004
    assert np.percentile(distances, 99) < 0.0015

    # The frame is ours again: upright, of life size, and with its origin between the eyes.
    assert np.abs(back[:3, :3] - np.eye(3)).max() < 0.2 and np.abs(back[:3, 3]).max() < 0.005
    assert fit.head.eye_centre[1:] == pytest.approx(0, abs=1e-4)


def test_one_of_our_heads_is_taken_as_it_is():
    head = make_head(OLD_MAN)
    triangles, pose = triangulated(head.quads), random_pose(7)
    fit = fit_head(head.vertices, triangles)
    assert (fit.to_mesh == np.eye(4)).all() and (fit.head.vertices == head.vertices).all()
    assert np.abs(fit.head.upper_lid - head.upper_lid).max() < 0.002

    moved = fit_head(transformed(head.vertices, pose), triangles)
    assert np.abs(transformed(moved.head.vertices, np.linalg.inv(pose) @ moved.to_mesh) - head.vertices).max() < 1e-5


BALL = unit(np.random.default_rng(0).normal(size=(3000, 3)))
CUBE = np.indices((2, 2, 2)).reshape(3, -1).T


@pytest.mark.parametrize("points", [CUBE, BALL, BALL * [0.075, 0.1, 0.115]], ids=["cube", "sphere", "egg"])
def test_other_shapes_are_refused(points):
    triangles = ConvexHull(points).simplices
    a, b, c = points[triangles.T]
    inward = dots(np.cross(b - a, c - a), a - points.mean(axis=0)) < 0
    with pytest.raises(HairlightError, match="No human head"):
        fit_head(points, np.where(inward[:, None], triangles[:, ::-1], triangles))


@pytest.mark.parametrize(
    ("vertices", "triangles", "cause"),
    [
        (CUBE, np.zeros((0, 3), int), "no faces"),
        (CUBE, [[0, 0, 1]], "no faces"),
        (CUBE, [[0, 1, 2]], "No human head"),
        (CUBE * [1, 1, 1e6], [[0, 1, 2]], "No human head"),
        (CUBE * np.nan, [[0, 1, 2]], "not numbers"),
    ],
)
def test_degenerate_meshes_are_refused(vertices, triangles, cause):
    with pytest.raises(HairlightError, match=cause):
        fit_head(vertices, triangles)


@given(st.integers(0, 10_000))
def test_a_similarity_is_recovered_from_its_points(seed):
    pose = random_pose(seed)
    assert np.allclose(np.linalg.inv(pose) @ similarity(BALL[:9], transformed(BALL[:9], pose)), np.eye(4), atol=1e-6)
