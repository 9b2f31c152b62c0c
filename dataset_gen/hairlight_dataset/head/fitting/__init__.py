"""Fits our head to the user's own mesh by geometry alone, so that hair grows on theirs as it does on ours."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hairlight.core.errors import HairlightError

from ...geometry import lengths
from ..heads import Head
from .locating import locate
from .morphing import FINE, ROUGH, Morph, in_our_frame, morph
from .poses import similarity, transformed
from .surface import Surface, quick_tree, sample_surface
from .template import FEATURES, template
from .wrapping import wrap

MAX_TRIANGLES = 20_000_000
TRIES = 3
LEAST_MATCH, LEAST_NOSE_MATCH, MOST_STRAIN = 0.47, 0.47, 16
NO_HEAD = "No human head with a skull, a nose and a chin was found in the mesh."


@dataclass(frozen=True, eq=False)
class Fit:
    head: Head  # of the standard man's size, whatever the mesh's unit
    to_mesh: NDArray  # (4, 4) from the head's frame to the mesh's coordinates


def fit_head(vertices: NDArray, triangles: NDArray) -> Fit:
    """The mesh is a head, a bust or a whole body, in any unit, place and turn."""
    vertices, triangles = np.asarray(vertices, float), np.asarray(triangles)
    if len(triangles) > MAX_TRIANGLES:
        raise HairlightError(f"The mesh has more than the limit of {MAX_TRIANGLES:,} triangles.")
    if not np.isfinite(vertices).all():
        raise HairlightError("The mesh has vertices whose positions are not numbers.")
    if not len(triangles) or not (whole := sample_surface(vertices, triangles, 60_000)).area:
        raise HairlightError("The mesh has no faces.")
    if _has_our_topology(vertices, triangles):
        return _adopted(vertices)

    tried = [morph(whole, pose, None, ROUGH) for pose in _distinct(locate(whole))]
    if not tried:
        raise HairlightError(NO_HEAD)
    rough = max(tried, key=lambda each: each.matches.mean())
    bust = _bust(vertices, triangles, rough.to_mesh)
    # The lips are ridges, and a fit that starts a ridge off stays there.
    mouth_up = np.arange(len(rough.weights)) == FEATURES.split().index("mouth/mouth-trans-up")
    starts = [morph(bust, rough.to_mesh, rough.weights + shift * mouth_up, FINE[:2]) for shift in (0, -1.2, 1.2)]
    best = max(starts, key=lambda each: each.matches[_on_face()].mean())
    fine = morph(bust, best.to_mesh, best.weights, FINE[2:])
    if not _is_head(fine):
        raise HairlightError(NO_HEAD)
    ours = template()
    morphed = ours.head.vertices + ours.carry(ours.modes @ fine.weights.astype(np.float32), ours.head.vertices)
    return _framed(wrap(morphed, in_our_frame(bust, fine.to_mesh)), fine.to_mesh)


def _on_face(depth: float = -0.01) -> NDArray:
    """Which probes lie further forward than a depth."""
    return template().head.vertices[template().probes, 1] < depth


def _is_head(fit: Morph) -> bool:
    """With enough strain the modes flatten the face into an egg, but then its nose matches nothing."""
    has_nose = fit.matches[_on_face(-0.03)].mean() > LEAST_NOSE_MATCH
    return bool(fit.matches.mean() > LEAST_MATCH and (has_nose or np.linalg.norm(fit.weights) < MOST_STRAIN))


def _distinct(poses: list[tuple[float, NDArray]]) -> list[NDArray]:
    """The best few that put the nose in different places, unless one is far ahead."""
    kept: list[NDArray] = []
    nose = np.array([0, -0.04, -0.04])
    for score, pose in poses:
        apart = all(lengths(transformed(nose, np.linalg.inv(other) @ pose) - nose) > 0.025 for other in kept)
        if apart and len(kept) < TRIES and score > 0.75 * poses[0][0]:
            kept.append(pose)
    return kept


def _bust(vertices: NDArray, triangles: NDArray, to_mesh: NDArray) -> Surface:
    """A dense spread over the part of the mesh that our bust can reach."""
    ours = transformed(vertices, np.linalg.inv(to_mesh))
    beyond = np.packbits(np.column_stack([ours < [-0.32, -0.2, -0.42], ours > [0.32, 0.32, 0.2]]), axis=1)[:, 0]
    return sample_surface(vertices, triangles[np.bitwise_and.reduce(beyond[triangles], axis=1) == 0], 300_000)


def _has_our_topology(vertices: NDArray, triangles: NDArray) -> bool:
    standard = template().head.vertices
    return len(vertices) == len(standard) and lengths(np.diff(standard[triangles], axis=1)).max() < 0.03


def _adopted(vertices: NDArray) -> Fit:
    """One of our heads, perhaps sculpted. If it is still in our frame, it keeps its place and size."""
    head = _with_skin(vertices)
    probes, standard = template().probes, template().head.vertices
    to_mesh = similarity(standard[probes], vertices[probes])
    if np.abs(head.eye_centre[1:]).max() < 0.003 and np.abs(to_mesh - np.eye(4)).max() < 0.25:
        return Fit(head, np.eye(4))
    return _framed(transformed(vertices, np.linalg.inv(to_mesh)), to_mesh)


def _framed(vertices: NDArray, to_mesh: NDArray) -> Fit:
    """At the standard man's size, with the origin between the eyes."""
    probes, standard = template().probes, template().head.vertices
    size = vertices[probes].std(axis=0).mean() / standard[probes].std(axis=0).mean()
    frame = np.diag([size, size, size, 1])
    frame[1:3, 3] = _with_skin(vertices).eye_centre[1:]
    return Fit(_with_skin(transformed(vertices, np.linalg.inv(frame))), to_mesh @ frame)


def _with_skin(vertices: NDArray) -> Head:
    """The lids follow the skin, and the eyes follow the lids."""
    standard = template().head
    before = np.concatenate([standard.upper_lid, standard.lower_lid])
    lids = before + (vertices - standard.vertices)[quick_tree(standard.vertices).query(before, 8)[1]].mean(axis=1)
    eye_size = float(np.ptp(lids[:, 0]) / np.ptp(before[:, 0]))
    return replace(
        standard,
        vertices=vertices.astype(np.float32),
        eye_centre=lids.mean(axis=0) + eye_size * (standard.eye_centre - before.mean(axis=0)),
        eye_radius=eye_size * standard.eye_radius,
        upper_lid=lids[: len(standard.upper_lid)],
        lower_lid=lids[len(standard.upper_lid) :],
    )
