"""Every head has one topology, and its landmarks are where iBUG puts them."""

import numpy as np
import pytest

from hairlight_dataset.head.heads import STANDARD_MAN, HeadShape, make_head
from hairlight_dataset.head.landmarks import landmark_vertices, landmarks

SHAPES = [HeadShape(), STANDARD_MAN, HeadShape(1, 0, 1, 0, ()), HeadShape(0, 1, 0, 1, ())]


@pytest.fixture(scope="module")
def heads():
    return [make_head(shape) for shape in SHAPES]


def test_all_shapes_share_their_topology(heads):
    for head in heads[1:]:
        assert not np.allclose(head.vertices, heads[0].vertices, atol=0.002)
        for shared in ("quads", "uvs", "standard", "lips", "in_mouth"):
            assert np.array_equal(getattr(head, shared), getattr(heads[0], shared))


def test_every_bust_is_cut_level(heads):
    for head in heads:
        edges = np.sort(np.stack([head.quads, np.roll(head.quads, 1, axis=1)], axis=2).reshape(-1, 2), axis=1)
        keys, uses = np.unique(edges @ [len(head.vertices), 1], return_counts=True)
        assert head.vertices[keys[uses == 1] // len(head.vertices), 2] == pytest.approx(head.bottom, abs=1e-5)


def test_landmarks_lie_on_the_features_of_each_head(heads):
    for head in heads:
        marks, vertices = landmarks(head), landmark_vertices(head)
        assert len(set(vertices)) == 68
        assert (np.diff(marks[:17, 0]) > 0).all() and (np.diff(marks[17:27, 0]) > 0).all()
        assert (np.diff(marks[[27, 28, 29, 30, 33, 51, 62, 66, 57, 8], 2]) < 0).all()
        assert marks[:17][::-1] * [-1, 1, 1] == pytest.approx(marks[:17], abs=1e-4)
        assert marks[30, 1] == pytest.approx(head.vertices[head.vertices[:, 2] > -0.1, 1].min(), abs=0.002)
        assert marks[42:48].mean(axis=0)[[0, 2]] == pytest.approx(head.eye_centre[[0, 2]], abs=0.005)
        assert marks[54, 0] == pytest.approx(head.vertices[head.lips > 0.5, 0].max(), abs=0.002)
        assert (head.lips[vertices[60:]] > 0.5).all()
