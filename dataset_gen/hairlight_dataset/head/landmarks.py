"""The 68 facial landmarks of iBUG 300-W. They start at the picture's left, which is the head's right."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from .heads import Head

NOSE_BASE, CHIN, LEFT_MOUTH_CORNER = 33, 8, 54
# A landmark on the head's left, its mirror image, and where it lies on the standard man, in millimetres.
PLACES: dict[str, list[tuple[int, int, float, float, float]]] = {
    "jaw": [
        (16, 0, 71, 58, -6),
        (15, 1, 69, 56, -26),
        (14, 2, 65, 54, -46),
        (13, 3, 60, 48, -66),
        (12, 4, 53, 36, -85),
        (11, 5, 43, 20, -98),
        (10, 6, 31, 5, -107),
        (9, 7, 17, -8, -112),
        (8, 8, 0, -12, -113),
    ],
    "brow": [
        (22, 21, 12, -25, 14),
        (23, 20, 22, -24, 18),
        (24, 19, 33, -21, 19.5),
        (25, 18, 43, -15, 19.5),
        (26, 17, 51, -7, 15),
    ],
    "nose": [
        (27, 27, 0, -22, -1),
        (28, 28, 0, -28, -15),
        (29, 29, 0, -37, -28),
        (30, 30, 0, -43, -40),
        (33, 33, 0, -32, -51),
        (34, 32, 6, -29, -50),
        (35, 31, 12, -24, -48),
    ],
    "eye": [
        (42, 39, 18, -14, -4),
        (43, 38, 25.5, -17, 0),
        (44, 37, 35, -16, 0.6),
        (45, 36, 42.7, -9, -3),
        (46, 41, 36, -15, -6),
        (47, 40, 26, -16, -6),
    ],
    "lips": [
        (51, 51, 0, -32.7, -64.5),
        (52, 50, 6, -32, -64),
        (53, 49, 15, -27, -66.5),
        (54, 48, 23.5, -17, -73.5),
        (55, 59, 16, -22, -80),
        (56, 58, 8, -25.5, -82.7),
        (57, 57, 0, -26.3, -83),
    ],
    "mouth": [
        (62, 62, 0, -26.6, -71.2),
        (63, 61, 7, -26, -70.7),
        (64, 60, 21, -18, -73),
        (65, 67, 7, -25.5, -73),
        (66, 66, 0, -26.4, -73.1),
    ],
}


def landmark_vertices(head: Head) -> NDArray:
    """(68,): the same vertices for all heads of one subdivision."""
    places = np.zeros((68, 3))
    for left, right, x, y, z in (row for rows in PLACES.values() for row in rows):
        places[right], places[left] = (-x, y, z), (x, y, z)
    return KDTree(head.standard, balanced_tree=False, compact_nodes=False).query(places / 1000)[1]


def landmarks(head: Head) -> NDArray:
    """(68, 3). Those of the jaw stay on the skin as the head turns, rather than following its outline."""
    return head.vertices[landmark_vertices(head)]
