"""How far one set of pictures lies from another: KID (Bińkowski et al., 2018) and FID (Heusel et al., 2017).

Features are (photos, patches, channels). The patches of one photo are alike, so it is photos that are sampled.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..core.strands import Floats
from .report import Score, Table

SUBSETS = 40
FEWEST = 4  # photos in a set: each half needs a pair
PATCH_SIDE = 192  # at which Inception sees a patch
FLOOR = "Real against real"

Indices = NDArray[np.intp]


def compare(rows: dict[str, Floats], real: Floats) -> Table:
    """Each row against `real`. The rows show the same subjects in the same order, and `real` shows others."""
    subsets = list(_subsets(len(next(iter(rows.values()))), len(real)))
    within_real, kids, table = _kernel(real, real), {}, {}
    for name, features in rows.items():
        within, between = _kernel(features, features), _kernel(features, real)
        kids[name] = 1000 * np.array(
            [_apart(within, a) + _apart(within_real, b) - 2 * between[a][:, b].mean() for a, b in subsets]
        )
        fid = _score([frechet(features[a], real[b]) for a, b in subsets])
        table[name] = {"KID x 1000": _score(kids[name]), "FID": fid}
    # On the same subsets, most of the luck in the choice of subjects cancels.
    first, *others = rows
    for name in others:
        table[name]["KID less the first row's"] = _score(kids[name] - kids[first])
    return table


def paired_fid(made: Floats, real: Floats) -> Score:
    """Between pictures and the very photos that they imitate."""
    return _score([frechet(made[some], real[some]) for some, _ in _subsets(len(made), 0)])


def frechet(a: Floats, b: Floats) -> float:
    """The trace of the covariances' product's root comes from a small matrix, with no 2048 x 2048 root."""
    x, y = (features.reshape(-1, features.shape[-1]).astype(float) for features in (a, b))
    shift = x.mean(axis=0) - y.mean(axis=0)
    x, y = ((z - z.mean(axis=0)) / (len(z) - 1) ** 0.5 for z in (x, y))
    return float(shift @ shift + np.sum(x * x) + np.sum(y * y) - 2 * np.linalg.norm(x @ y.T, "nuc"))


def _kernel(a: Floats, b: Floats) -> NDArray[np.float64]:
    """KID's cubic kernel for each pair of photos, as the mean over their patches."""
    flat = b.reshape(-1, b.shape[-1])
    return np.array(
        [((x @ flat.T / b.shape[-1] + 1.0).astype(float) ** 3).mean(0).reshape(len(b), -1).mean(1) for x in a]
    )


def _apart(kernel: NDArray[np.float64], some: Indices) -> float:
    """The mean over pairs of different photos. Pairs from one photo would bias KID upward."""
    part = kernel[some][:, some]
    return float((part.sum() - part.trace()) / (len(some) * (len(some) - 1)))


def _subsets(*counts: int) -> Iterator[list[Indices]]:
    """All of each set, and then random halves, whose deviation is about the standard error of the whole."""
    random = np.random.default_rng(0)
    yield [np.arange(count) for count in counts]
    for _ in range(SUBSETS):
        yield [random.permutation(count)[: count // 2] for count in counts]


def _score(values: NDArray[np.float64] | list[float]) -> Score:
    return Score(float(values[0]), float(np.std(values[1:], ddof=1)))
