"""Which way is up, and how large is a metre, in strands from a file that does not say."""

import numpy as np
from numpy.typing import NDArray

from .errors import HairlightError
from .strands import Strands

Vectors = NDArray[np.float64]

AXES = ("X", "Y", "Z", "-X", "-Y", "-Z")
DIRECTIONS = dict(zip(AXES, np.vstack([np.eye(3), -np.eye(3)]), strict=True))

# Head starts for the usual conventions. Clear evidence is worth about 1.
USUAL_UP = {"Y": 0.25, "Z": 0.26}
USUAL_FRONT = {("Y", "Z"): 0.2, ("Z", "-Y"): 0.2}
SAMPLE_STRANDS = 2000

SCALP_METRES = 0.19  # from brow to nape
PLAUSIBLE_METRES = (0.02, 3.0)  # from an eyelash strip to a furry giant


def upright_matrix(strands: Strands, up: str | None = None, front: str | None = None) -> Vectors:
    """The 4 x 4 rotation that takes `up` to +Z and `front`, where the face looks, to -Y. None is guessed."""
    upward, forward = (DIRECTIONS[axis] for axis in guess_axes(strands, up, front))
    matrix = np.eye(4)
    matrix[:3, :3] = np.cross(upward, forward), -forward, upward
    return matrix


def guess_axes(strands: Strands, up: str | None = None, front: str | None = None) -> tuple[str, str]:
    """The likeliest (up, front) among those that agree with what is given."""
    for axis in (up, front):
        if axis is not None and axis not in AXES:
            raise HairlightError(f"The axis {axis!r} is not one of {', '.join(AXES)}.")
    pairs = [(u, f) for u in AXES for f in AXES if u[-1] != f[-1] and up in (u, None) and front in (f, None)]
    if not pairs:
        raise HairlightError(f"The up axis {up} and the front axis {front} must be at right angles.")
    roots, tips = _ends(strands)
    normals = _head_normals(roots)
    headings = _unit(tips - roots)
    if normals is not None:
        # Short hair stands out from the head whichever way is down; only its lean is evidence.
        headings -= normals * np.maximum((headings * normals).sum(axis=1, keepdims=True), 0)
        # The shorter it is beside the head, the more that lean is the comb's rather than gravity's.
        reach = np.linalg.norm(tips - roots, axis=1, keepdims=True) / np.ptp(roots, axis=0).max()
        headings *= np.clip(1.5 * reach, 0.6, 1)
    fall = _mean(headings)
    cap = None if normals is None else _mean(normals)

    def score(pair: tuple[str, str]) -> float:
        upward, forward = DIRECTIONS[pair[0]], DIRECTIONS[pair[1]]
        usual = USUAL_UP.get(pair[0], 0) + USUAL_FRONT.get(pair, 0)
        if cap is None:
            # With no head, strands may hang like a curtain or stand like grass.
            return usual + abs(fall @ upward)
        # A scalp covers the top and the back of the head; a beard, which is rarer, the opposite side.
        scalp = cap @ (upward - 0.7 * forward)
        lopsided = abs(cap @ np.cross(upward, forward))
        return usual - fall @ upward + max(scalp, -0.6 * scalp) - lopsided

    return max(pairs, key=score)


def life_size_scale(strands: Strands) -> float:
    """1 if the strands could be in metres; if not, the factor that makes their roots span a human scalp."""
    roots, tips = _ends(strands)
    size = np.ptp(np.vstack([roots, tips]), axis=0).max() if len(roots) else 0
    if not size or PLAUSIBLE_METRES[0] <= size <= PLAUSIBLE_METRES[1]:
        return 1.0
    # The roots of a lock or a ponytail span far less than a scalp.
    return float(SCALP_METRES / max(np.ptp(roots, axis=0).max(), size / 6))


def _ends(strands: Strands) -> tuple[Vectors, Vectors]:
    """The roots and the tips of a sample."""
    # A regular stride could follow one row of a grid of roots.
    chosen = np.random.default_rng(0).choice(len(strands), min(len(strands), SAMPLE_STRANDS), replace=False)
    starts = strands.starts[chosen]
    return strands.points[starts].astype(float), strands.points[starts + strands.counts[chosen] - 1].astype(float)


def _head_normals(roots: Vectors) -> Vectors | None:
    """The outward direction at each root, from the sphere that fits them; None if they lie on nothing like a head."""
    if len(roots) < 10:
        return None
    centred = roots - roots.mean(axis=0)
    spreads = np.linalg.svd(centred, compute_uv=False)
    if spreads[2] <= 0.1 * spreads[0]:
        return None
    squares = (centred**2).sum(axis=1)
    return _unit(centred - np.linalg.lstsq(2 * centred, squares - squares.mean(), rcond=None)[0])


def _unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)


def _mean(vectors: Vectors) -> Vectors:
    return vectors.sum(axis=0) / max(len(vectors), 1)
