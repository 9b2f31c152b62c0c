"""Our own heads as users' meshes come: cut, remeshed, turned and scaled, with their true landmarks."""

import numpy as np
from scipy.spatial.transform import Rotation

from hairlight_dataset.geometry import group_means
from hairlight_dataset.head import makehuman
from hairlight_dataset.head.heads import HeadShape, make_head
from hairlight_dataset.head.landmarks import landmarks

WOMAN = HeadShape()
OLD_MAN = HeadShape(
    1, 1, 0.9, 0, (("head/head-round", 0.6), ("chin/chin-height-incr", 0.6), ("nose/nose-hump-incr", 1))
)
HEAVY = HeadShape(
    0.7, 0.3, 0, 1, (("head/head-fat-incr", 0.8), ("mouth/mouth-trans-down", 0.4), ("ears/*-ear-scale-incr", 1))
)


def triangulated(quads):
    return np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]])


def remeshed(shape, cell=0.003, lowest=-1.0):
    """Vertices, triangles and landmarks of a bust whose vertices are merged on a grid."""
    head = make_head(shape)
    groups = np.unique(np.floor(head.vertices / cell), axis=0, return_inverse=True)[1].ravel()
    triangles = groups[triangulated(head.quads[(head.standard[head.quads, 2] > lowest).all(axis=1)])]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    return group_means(head.vertices.astype(float), groups), triangles, landmarks(head)


def whole_body(shape):
    """With eyeballs, teeth and a tongue."""
    groups, vertices = makehuman.base_mesh().groups, makehuman.shaped_vertices(shape.target_weights())
    vertices -= vertices[np.unique(groups["helper-l-eye"][..., 0])].mean(axis=0) * [0, 1, 1]
    parts = ("body", "helper-l-eye", "helper-r-eye", "helper-upper-teeth", "helper-lower-teeth", "helper-tongue")
    return vertices, triangulated(np.concatenate([groups[part][..., 0] for part in parts])), landmarks(make_head(shape))


def random_pose(seed):
    rng, pose = np.random.default_rng(seed), np.eye(4)
    pose[:3] = 10 ** rng.uniform(-2, 3) * np.column_stack([Rotation.random(None, rng).as_matrix(), rng.normal(0, 3, 3)])
    return pose
