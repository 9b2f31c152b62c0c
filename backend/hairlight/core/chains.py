"""Strands from loose edges."""

import numpy as np
from numpy.typing import NDArray

from .errors import HairlightError

Indices = NDArray[np.intp]

NOT_CHAINS = "its edges branch or form loops, so they are not hair strands"


def chain_edges(first: Indices, second: Indices) -> tuple[Indices, Indices]:
    """The vertices of all chains, one chain after another, and the number in each."""
    if (second != first + 1).any():
        return _chain_shuffled(np.column_stack([first, second]).ravel())
    # Most files list each strand's vertices in order. linked[v + 1] says that v is joined to v + 1.
    linked = np.zeros(second.max() + 2, bool)
    linked[second] = True
    before, after = linked[:-1], linked[1:]
    return np.flatnonzero(before | after), np.flatnonzero(before & ~after) - np.flatnonzero(after & ~before) + 1


def _chain_shuffled(origins: Indices) -> tuple[Indices, Indices]:
    """Each edge is two steps, 2i forward and 2i + 1 back; `origins` has the vertex that each step leaves."""
    steps = np.arange(len(origins))
    targets = origins[steps ^ 1]
    degrees = np.bincount(origins)
    if degrees.max() > 2:
        raise HairlightError(NOT_CHAINS)
    # Of the two steps that leave a vertex, their sum less one is the other.
    others = np.bincount(origins, steps).astype(np.intp)[targets] - (steps ^ 1)
    is_last = degrees[targets] == 1
    last, distance = np.where(is_last, steps, others), (~is_last).astype(np.intp)
    # Pointer jumping: every pass doubles how far each step sees along its chain.
    for _ in range(len(steps).bit_length() + 1):
        if is_last[last].all():
            break
        distance += distance[last]
        last = last[last]
    else:
        raise HairlightError(NOT_CHAINS)
    # A chain runs the way its end edges point or, if they disagree, from its lower vertex.
    rank = last % 2 * len(degrees) - targets[last]
    kept = np.flatnonzero(rank < rank[steps ^ 1])
    kept = kept[np.argsort(last[kept] * len(steps) - distance[kept])]
    ends = np.flatnonzero(is_last[kept]) + 1
    return np.insert(origins[kept], ends, targets[kept[ends - 1]]), np.diff(ends, prepend=0) + 1
