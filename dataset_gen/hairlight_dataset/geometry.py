"""Small array tools for quad meshes and for curves held as (strands, points, 3)."""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from hairlight.core.strands import Strands


def lengths(vectors: NDArray) -> NDArray:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: NDArray) -> NDArray:
    return vectors / (lengths(vectors)[..., None] + 1e-12)


def across(vectors: NDArray, axes: NDArray) -> NDArray:
    """The part of each vector that is perpendicular to a unit axis."""
    return vectors - axes * np.einsum("...i,...i->...", vectors, axes)[..., None]


def group_means(values: NDArray, groups: NDArray) -> NDArray:
    """The mean of the rows in each group; the groups are numbered from 0 without gaps."""
    sizes = np.bincount(groups)
    sums = np.add.reduceat(values[np.argsort(groups, kind="stable")], np.cumsum(sizes) - sizes)
    return (sums.T / sizes.astype(values.dtype)).T


def quad_areas(vertices: NDArray, quads: NDArray) -> NDArray:
    """(Q, 3): each quad's normal, as long as its area."""
    a, b, c, d = vertices[quads.T]
    return np.cross(c - a, d - b) / 2


def vertex_normals(vertices: NDArray, quads: NDArray) -> NDArray:
    return unit(group_means(np.repeat(quad_areas(vertices, quads), 4, axis=0), quads.ravel()))


def subdivide(vertices: NDArray, quads: NDArray, uvs: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """One Catmull-Clark step. `uvs` is (Q, 4, 2). Open borders shrink, so cut them after subdividing."""
    following = np.roll(quads, -1, axis=1)
    keys = np.minimum(quads, following) * len(vertices) + np.maximum(quads, following)
    edges = np.unique(keys.ravel(), return_inverse=True)[1]
    centres = vertices[quads].mean(axis=1)
    corner_centres = np.repeat(centres, 4, axis=0)
    midpoints = (vertices[quads] + vertices[following]).reshape(quads.size, -1) / 2
    valence = np.maximum(np.bincount(quads.ravel()), 3)[:, None]
    moved = (group_means(corner_centres + 2 * midpoints, quads.ravel()) + (valence - 3) * vertices) / valence
    points = np.concatenate([moved, centres, group_means((corner_centres + midpoints) / 2, edges)])

    def split(corner: NDArray, edge: NDArray, centre: NDArray) -> NDArray:
        children = np.stack(np.broadcast_arrays(corner, edge, centre[:, None], np.roll(edge, 1, axis=1)), axis=2)
        return children.reshape(-1, *corner.shape[1:])

    centre_ids = len(vertices) + np.arange(len(quads))
    edge_ids = len(vertices) + len(quads) + edges.reshape(-1, 4)
    return points, split(quads, edge_ids, centre_ids), split(uvs, (uvs + np.roll(uvs, -1, axis=1)) / 2, uvs.mean(1))


def sample_curves(curves: NDArray, fractions: NDArray) -> NDArray:
    """Points on each curve at (strands, n) fractions of its index range."""
    count = curves.shape[1]
    position = np.clip(fractions, 0, 1).astype(np.float32) * (count - 1)
    lower = np.minimum(np.floor(position), count - 2)
    index = lower.astype(int) + count * np.arange(len(curves))[:, None]
    points = curves.reshape(-1, 3)
    start = points.take(index, axis=0)
    return start + (points.take(index + 1, axis=0) - start) * (position - lower)[..., None]


def smooth_noise(rng: np.random.Generator, strands: int, points: int, knots: int) -> NDArray:
    """(strands, points, 3): a smooth wander of unit size that changes its way about `knots` times."""
    basis = CubicSpline(np.linspace(0, 1, knots), np.eye(knots), bc_type="natural")(np.linspace(0, 1, points))
    return basis.astype(np.float32) @ rng.standard_normal((strands, knots, 3), np.float32)


def tapered_strands(curves: NDArray, root_radii: NDArray) -> Strands:
    """Strands that keep their thickness for most of their length, then thin to a point."""
    count, points, _ = curves.shape
    radii = root_radii[:, None] * (1 - 0.8 * np.linspace(0, 1, points) ** 3)
    return Strands(
        curves.reshape(-1, 3).astype(np.float32), np.full(count, points, np.int32), radii.ravel().astype(np.float32)
    )
