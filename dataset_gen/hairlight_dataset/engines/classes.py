"""The class map's numbers, which are those of Microsoft's Face Synthetics, and which part of a head has which."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..head.heads import Head
from ..head.irises import between_lids
from ..head.landmarks import landmarks

CLASSES = {
    "background": 0,
    "skin": 1,
    "nose": 2,
    "right eye": 3,
    "left eye": 4,
    "right brow": 5,
    "left brow": 6,
    "right ear": 7,
    "left ear": 8,
    "inner mouth": 9,
    "upper lip": 10,
    "lower lip": 11,
    "neck": 12,
    "hair": 13,
    "beard": 14,
    "clothing": 15,
    "glasses": 16,
    "headwear": 17,
}


def part_classes(head: Head, kind: str, points: NDArray) -> NDArray:
    """The class of each of (N, 3) points on a part of that kind."""
    if kind in ("eye", "brow"):
        return np.where(points[:, 0] > 0, CLASSES[f"left {kind}"], CLASSES[f"right {kind}"])
    classes = _skin_classes(head, points) if kind == "skin" else np.full(len(points), CLASSES[kind])
    # A scan's eyes are one with its skin, and a mesh whose name says nothing counts as clothing.
    is_eye = between_lids(head, points) & (kind in ("skin", "clothing"))
    return np.where(is_eye, part_classes(head, "eye", points), classes)


def _skin_classes(head: Head, points: NDArray) -> NDArray[np.uint8]:
    nearest = KDTree(head.vertices, balanced_tree=False, compact_nodes=False).query(points, eps=0.2)[1]
    marks, (x, y, z) = landmarks(head), points.T
    bridge, wing, base = marks[27], marks[35], marks[33]
    nose_width = np.interp(z, [wing[2] + 0.008, bridge[2]], [wing[0] + 0.008, 0.006])
    nose_back = np.interp(z, [wing[2], bridge[2]], [wing[1] + 0.009, bridge[1] + 0.007])
    mouth = marks[[60, 61, 62, 63, 64]] / 2 + marks[[60, 67, 66, 65, 64]] / 2
    # From the side, the jaw's line runs on from the ear to the nape.
    jaw = marks[[8, 10, 11, 12, 13, 14]]
    is_lip = head.lips[nearest] > 0.5
    parts = {
        "left ear": (head.ears[nearest] > 0.5) & (x > 0),
        "right ear": head.ears[nearest] > 0.5,
        "upper lip": is_lip & (z > np.interp(x, mouth[:, 0], mouth[:, 2])),
        "lower lip": is_lip,
        "nose": (np.abs(x) < nose_width) & (y < nose_back) & (z > base[2] - 0.001) & (z < bridge[2]),
        "neck": z < np.interp(y, jaw[:, 1], jaw[:, 2]) - 0.003,
    }
    return np.select(list(parts.values()), [CLASSES[name] for name in parts], CLASSES["skin"]).astype(np.uint8)
