"""Evaluated Blender geometry as arrays, in the object's own space."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..core.color import to_srgb
from ..core.strands import Floats, Ints, Strands, concatenate
from .splines import sample_bezier, sample_nurbs

BEZIER, NURBS = 2, 3  # values of the `curve_type` attribute
ENDPOINT_KNOTS = (1, 3)  # values of `knots_mode`


def _read(collection: Any, field: str, width: int = 1, dtype: type = np.float32) -> NDArray[Any]:
    values: NDArray[Any] = np.empty(len(collection) * width, dtype)
    collection.foreach_get(field, values)
    return values.reshape(-1, width) if width > 1 else values


def _attribute(data: Any, name: str, domain: str, width: int = 1, dtype: type = np.float32) -> NDArray[Any] | None:
    attribute = data.attributes.get(name)
    if attribute is None or attribute.domain != domain:
        return None
    return _read(attribute.data, "vector" if width > 1 else "value", width, dtype)


def read_mesh(mesh: bpy.types.Mesh) -> tuple[Floats, Ints] | None:
    """Vertices and triangles; None if it has no faces."""
    if not len(mesh.polygons):
        return None
    corner_vertices = _read(mesh.attributes[".corner_vert"].data, "value", dtype=np.int32)
    triangles = corner_vertices[_read(mesh.loop_triangles, "loops", 3, np.uint32)]
    return _read(mesh.attributes["position"].data, "vector", 3), triangles


def read_instances(cloud: bpy.types.PointCloud) -> tuple[Ints, Floats]:
    """What each instance refers to, and its matrix."""
    matrices = _read(cloud.attributes["instance_transform"].data, "value", 16).reshape(-1, 4, 4).swapaxes(1, 2)
    return _read(cloud.attributes[".reference_index"].data, "value", dtype=np.int32), matrices


def read_curves(curves: bpy.types.Curves, dye_attribute: str) -> Strands:
    counts = np.diff(_read(curves.curve_offset_data, "value", dtype=np.int32))
    radii, per_strand = _attribute(curves, "radius", "POINT"), _attribute(curves, "radius", "CURVE")
    strands = Strands(
        _read(curves.attributes["position"].data, "vector", 3),
        counts,
        radii if per_strand is None else np.repeat(per_strand, counts),
        _attribute(curves, "id", "CURVE", dtype=np.int32),
        _read_dyes(curves.attributes.get(dye_attribute), counts),
    )
    kinds = _attribute(curves, "curve_type", "CURVE", dtype=np.int32)
    return strands if kinds is None or kinds.max() < BEZIER else _sample_splines(curves, strands, kinds)


def _read_dyes(attribute: Any, counts: Ints) -> Floats | None:
    if attribute is None or attribute.data_type not in {"FLOAT_COLOR", "BYTE_COLOR"}:
        return None
    dyes = np.nan_to_num(_read(attribute.data, "color", 4)).clip(0, 1)
    dyes[:, :3] = to_srgb(dyes[:, :3]) * dyes[:, 3:]
    return dyes if attribute.domain == "POINT" else np.repeat(dyes, counts, axis=0)


def _sample_splines(curves: bpy.types.Curves, strands: Strands, kinds: Ints) -> Strands:
    def optional(name: str, domain: str, default: NDArray[Any], width: int = 1) -> NDArray[Any]:
        values = _attribute(curves, name, domain, width, default.dtype.type)
        return default if values is None else values

    ones = np.ones(len(strands.points), np.float32)
    rows = np.column_stack([strands.points, ones if strands.radii is None else strands.radii])
    if strands.dyes is not None:
        rows = np.column_stack([rows, strands.dyes])
    left, right = (optional(name, "POINT", strands.points, 3) for name in ("handle_left", "handle_right"))
    weights = optional("nurbs_weight", "POINT", ones)
    orders = optional("nurbs_order", "CURVE", np.full_like(kinds, 4))
    reach = np.isin(optional("knots_mode", "CURVE", np.zeros_like(kinds)), ENDPOINT_KNOTS)
    shapes, members = np.unique(np.column_stack([kinds, strands.counts, orders, reach]), axis=0, return_inverse=True)
    parts, starts = [], strands.starts
    for index, (kind, count, order, reaches_ends) in enumerate(shapes.tolist()):
        at = starts[members.ravel() == index, None] + np.arange(count)
        if kind == BEZIER and count > 1:
            parts.append(_as_strands(sample_bezier(rows[at], left[at], right[at])))
        elif kind == NURBS and count > 1:
            parts.append(_as_strands(sample_nurbs(rows[at], weights[at, None], order, bool(reaches_ends))))
        else:
            parts.append(_as_strands(rows[at]))
    sampled = concatenate(parts)
    return replace(sampled, radii=None) if strands.radii is None else sampled


def _as_strands(rows: Floats) -> Strands:
    flat = rows.reshape(-1, rows.shape[2])
    dyes = flat[:, 4:].copy() if flat.shape[1] > 4 else None
    return Strands(flat[:, :3].copy(), np.full(len(rows), rows.shape[1], np.int32), flat[:, 3].copy(), dyes=dyes)


def read_legacy_curve(curve: bpy.types.Curve) -> Strands:
    """Its radii are those of its bevel, if it has one."""
    alike = defaultdict(list)
    for spline in curve.splines:
        count = len(spline.bezier_points) or len(spline.points)
        alike[spline.type if count > 1 else "POLY", count, spline.order_u, spline.use_endpoint_u].append(spline)
    parts = []
    for (kind, _, order, reaches_ends), splines in alike.items():
        lists = [spline.bezier_points or spline.points for spline in splines]
        co = np.stack([_read(points, "co", 3 if splines[0].bezier_points else 4) for points in lists])
        rows = np.dstack([co[..., :3], np.stack([_read(points, "radius") for points in lists]) * curve.bevel_depth])
        if kind == "BEZIER":
            left, right = (np.stack([_read(p, name, 3) for p in lists]) for name in ("handle_left", "handle_right"))
            rows = sample_bezier(rows, left, right)
        elif kind == "NURBS":
            rows = sample_nurbs(rows, co[..., 3:], order, reaches_ends)
        parts.append(_as_strands(rows))
    strands = concatenate(parts)
    return strands if curve.bevel_depth else replace(strands, radii=None)


def read_tubes(legacy: bpy.types.Object) -> Strands | None:
    """A legacy curve after its modifiers, which act on its mesh: a ring of vertices around each point of a strand.

    None if they leave no such rings.
    """
    mesh = legacy.to_mesh()
    try:
        if mesh is None or not len(mesh.edges):
            return None
        vertices, edges = _read(mesh.vertices, "co", 3), np.sort(_read(mesh.edges, "vertices", 2, np.int32))
        has_faces = len(mesh.polygons) > 0
    finally:
        legacy.to_mesh_clear()
    gaps = edges[:, 1] - edges[:, 0]
    size = int(np.bincount(gaps[gaps > 1], minlength=2).argmax()) if has_faces else 1
    if not size or len(vertices) % size or np.isin(gaps, (1, size - 1, size)).mean() < 0.8:
        return None
    rings = vertices.reshape(-1, size, 3)
    goes_on = np.zeros(len(rings), bool)
    goes_on[edges[gaps == size, 0] // size] = True
    centres, counts = rings.mean(axis=1), np.diff(np.flatnonzero(~goes_on), prepend=-1).astype(np.int32)
    return Strands(centres, counts, np.linalg.norm(rings[:, 0] - centres, axis=1) if has_faces else None)


def read_particles(emitter: bpy.types.Object, system: bpy.types.ParticleSystem, for_render: bool) -> Strands:
    settings = system.settings
    length = 2 ** (settings.render_step if for_render else settings.display_step) + 1
    if settings.kink == "SPIRAL":
        length += settings.kink_extra_steps
    parents, children = len(system.particles), len(system.child_particles)
    numbers = range(parents if children and not settings.use_parent_particles else 0, parents + children)
    co_hair = system.co_hair
    vectors = (co_hair(emitter, particle_no=n, step=step)[:] for n in numbers for step in range(length))
    points = np.fromiter(chain.from_iterable(vectors), np.float32).reshape(len(numbers), length, 3)
    if emitter.original.mode == "PARTICLE_EDIT" and not points.any():
        return _read_guides(system)
    # Blender gives the origin for the steps past a strand's end.
    exists = np.logical_or.accumulate(points.any(axis=2)[:, ::-1], axis=1)[:, ::-1]
    counts = exists.sum(axis=1, dtype=np.int32)
    along = (np.arange(length) / np.maximum(counts[:, None] - 1, 1))[exists]
    profile = (1 - along) ** (1 + settings.shape if settings.shape < 0 else 1 / max(1 - settings.shape, 1e-3))
    radii = (settings.tip_radius + profile * (settings.root_radius - settings.tip_radius)) * settings.radius_scale / 2
    local = Strands(points[exists], counts).transformed(np.array(emitter.matrix_world.inverted_safe()))
    return replace(local, radii=radii.astype(np.float32))


def _read_guides(system: bpy.types.ParticleSystem) -> Strands:
    """While particles are combed, Blender computes no paths, unless the artist has it show the children."""
    keys = [_read(particle.hair_keys, "co", 3) for particle in system.particles]
    return Strands(np.concatenate([np.empty((0, 3), np.float32), *keys]), np.array(list(map(len, keys)), np.int32))
