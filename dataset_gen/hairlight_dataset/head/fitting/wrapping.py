"""Lays a head that is already near a surface onto it, broadly at first and then vertex by vertex."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.sparse import csr_array

from hairlight.core.grids import ramp

from ...geometry import across, lengths, vertex_normals
from .surface import Surface, dots
from .template import template

BROAD = ((0.05, 0.08), (0.035, 0.05), (0.025, 0.03), (0.016, 0.02), (0.012, 0.012))  # blur and reach, in metres
CLOSE = ((24, 0.01), (8, 0.006), (0, 0.004))  # rounds of smoothing along the edges, and reach


def wrap(vertices: NDArray, surface: Surface) -> NDArray:
    """Where the surface ends, as under a head with no shoulders, the vertices only follow their neighbors."""
    quads, outer = template().head.quads, template().outer
    some = np.flatnonzero(outer)[::7]
    normals = vertex_normals(vertices, quads)
    for blur, reach in BROAD:
        ways, trust = _ways(vertices[some], normals[some], surface.thinned(reach / 5), reach)
        vertices = vertices + _blurred(vertices[some], ways, trust, vertices, blur)

    edges = csr_array((np.ones(quads.size, np.float32), (quads.ravel(), np.roll(quads, 1, axis=1).ravel())))
    for rounds, reach in CLOSE:
        ways, trust = _ways(vertices, vertex_normals(vertices, quads), surface.thinned(reach / 4), reach)
        sums = (np.column_stack([ways, np.ones(len(ways))]) * (trust * outer)[:, None]).astype(np.float32)
        for _ in range(rounds):
            sums = (sums + edges @ sums) / (1 + np.diff(edges.indptr).astype(np.float32))[:, None]
        vertices = vertices + sums[:, :3] / np.maximum(sums[:, 3:], 0.3)
    return vertices


def _ways(points: NDArray, normals: NDArray, surface: Surface, reach: float) -> tuple[NDArray, NDArray]:
    """The way from each point to the surface, and how far to trust it."""
    distances, nearest = surface.tree.query(points, eps=0.2, distance_upper_bound=reach)
    nearest = np.minimum(nearest, len(surface.points) - 1)
    gaps, theirs = surface.points[nearest] - points, surface.normals[nearest]
    over_surface = ramp(
        lengths(across(gaps, theirs)) - 0.3 * lengths(gaps), 2.5 * surface.spacing, 1.5 * surface.spacing
    )
    trust = over_surface * ramp(np.abs(dots(normals, theirs)), 0.3, 0.7) * ramp(distances, reach, 0.6 * reach)
    return dots(gaps, theirs)[:, None] * theirs, trust


def _blurred(sources: NDArray, ways: NDArray, trust: NDArray, points: NDArray, blur: float) -> NDArray:
    """The trusted ways, averaged through space, at other points."""
    corner = points.min(axis=0)
    shape = (np.ptp(points, axis=0) / blur).astype(int) + 2
    cells = np.ravel_multi_index(tuple(np.rint((sources - corner) / blur).astype(int).T), shape)
    # Every cell counts alike, however dense the vertices are in it.
    shares = trust / np.bincount(cells)[cells]
    sums = [np.bincount(cells, shares * column, shape.prod()).reshape(shape) for column in (*ways.T, 1)]
    *fields, total = (gaussian_filter(grid, 0.9, mode="constant") for grid in sums)
    places = (points - corner).T / blur
    return np.column_stack([map_coordinates(field / (total + 0.01), places, order=1) for field in fields])
