"""A bust as plain arrays: metres, Z up, the face toward -Y, and the origin between the eyes."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hairlight.core.grids import ramp

from ..geometry import group_means, subdivide, vertex_normals
from . import makehuman

BUST_BOTTOM = -0.31  # the demo's; a larger body ends lower, at `Head.bottom`
ARM_DROP = 0.45  # radians
# Vertices of MakeHuman's left eyelash helpers that lie on the lids, from the nose outward.
UPPER_LID = [14769, 14773, 14774, 14775, 14794, 14795, 14791, 14790, 14789, 14788, 14787]
LOWER_LID = [14776, 14767, 14777, 14778, 14779, 14780, 14781, 14782, 14783, 14768, 14784]

# A relaxed, friendly face; the bare base mesh looks stern.
PORTRAIT_FEATURES = (
    ("head/head-oval", 0.4),
    ("head/head-fat-decr", 0.35),
    ("head/head-invertedtriangular", 0.2),
    ("chin/chin-height-decr", 0.15),
    ("nose/nose-point-up", 0.15),
    ("eyes/*-eye-scale-incr", 0.55),
    ("eyes/*-eye-height2-incr", 0.35),
    ("eyes/*-eye-bag-decr", 0.5),
    ("cheek/*-cheek-bones-incr", 0.15),
    ("nose/nose-scale-horiz-decr", 0.2),
    ("nose/nose-point-width-decr", 0.3),
    ("mouth/mouth-scale-horiz-incr", 0.25),
    ("mouth/mouth-upperlip-volume-incr", 0.3),
    ("mouth/mouth-lowerlip-volume-incr", 0.3),
    ("mouth/mouth-angles-up", 0.6),
    ("expression/units/caucasian/mouth-corner-puller", 0.2),
    ("expression/units/caucasian/mouth-compression", 0.06),
    ("chin/chin-width-decr", 0.2),
    ("neck/neck-double-decr", 0.5),
    ("neck/neck-scale-horiz-decr", 0.25),
    ("arms/*-upperarm-shoulder-muscle-decr", 0.6),
    ("torso/measure-shoulder-dist-decr", 0.3),
    ("breast/nipple-point-decr", 1.0),
    ("ears/*-ear-wing-decr", 0.8),
)


@dataclass(frozen=True)
class HeadShape:
    """MakeHuman's sliders, each from 0 to 1. What is not African or Asian of the ancestry is European."""

    masculinity: float = 0.0
    age: float = 0.0  # from a young adult to old
    african: float = 0.1
    asian: float = 0.2
    features: tuple[tuple[str, float], ...] = PORTRAIT_FEATURES  # further symmetric targets and their weights

    def target_weights(self) -> dict[str, float]:
        ancestries = {"african": self.african, "asian": self.asian, "caucasian": 1 - self.african - self.asian}
        return {
            f"macrodetails/{ancestry}-{sex}-{age}": ancestry_weight * sex_weight * age_weight
            for ancestry, ancestry_weight in ancestries.items()
            for sex, sex_weight in (("female", 1 - self.masculinity), ("male", self.masculinity))
            for age, age_weight in (("young", 1 - self.age), ("old", self.age))
        } | dict(self.features)


STANDARD_MAN = HeadShape(masculinity=1, age=0.2, african=0.2, asian=0.2, features=())


@dataclass(frozen=True, eq=False)
class Head:
    """A smooth, symmetric quad mesh, open at the bottom. Landmarks are those of the left side, where X is positive."""

    vertices: NDArray  # (V, 3)
    standard: NDArray  # (V, 3) where each vertex lies on STANDARD_MAN, so the same on every head
    quads: NDArray  # (Q, 4)
    uvs: NDArray  # (Q, 4, 2)
    lips: NDArray  # (V,) from 0 to 1
    ears: NDArray  # (V,) from 0 to 1
    eye_centre: NDArray  # (3,)
    eye_radius: float
    upper_lid: NDArray  # (N, 3) from the nose outward
    lower_lid: NDArray  # (N, 3)

    @cached_property
    def normals(self) -> NDArray:
        return vertex_normals(self.vertices, self.quads)

    @cached_property
    def skull_centre(self) -> NDArray:
        """At eye level, halfway from the brow to the back of the head."""
        depths = self.vertices[self.vertices[:, 2] > 0.01, 1]
        return np.array([0, (depths.min() + depths.max()) / 2, 0], np.float32)

    @cached_property
    def skull_height(self) -> float:
        """From the eyes to the top of the head."""
        return float(self.vertices[:, 2].max())

    @cached_property
    def in_mouth(self) -> NDArray:
        """(V,): whether a vertex is of the mouth's lining, which has a corner of the UV map to itself."""
        lining = np.zeros(len(self.vertices), bool)
        lining[self.quads[(self.uvs[:, 0, 0] > 0.72) & (self.uvs[:, 0, 1] < 0.142)]] = True
        return lining

    @cached_property
    def bottom(self) -> float:
        """The level at which the bust is cut."""
        return float(self.vertices[:, 2].min())

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.vertices, balanced_tree=False, compact_nodes=False)

    def height_above_skin(self, points: NDArray) -> tuple[NDArray, NDArray]:
        """For (N, 3) points near the skin: their height over it, negative inside, and its normal there."""
        nearest = self._tree.query(points)[1]
        normals = self.normals[nearest]
        return np.einsum("ij,ij->i", points - self.vertices[nearest], normals), normals

    def uvs_at(self, points: NDArray) -> NDArray:
        """The UV positions of (N, 3) points on the skin, taking each quad for a parallelogram."""
        centres = self.vertices[self.quads].mean(axis=1)
        nearest = KDTree(centres, balanced_tree=False).query(points)[1]
        corners_to_axes = np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]], np.float32) / 2
        axes, uvs = corners_to_axes @ self.vertices[self.quads[nearest]], self.uvs[nearest]
        within = np.linalg.solve(axes @ axes.transpose(0, 2, 1), axes @ (points - centres[nearest])[..., None])
        return uvs.mean(axis=1) + (within.clip(-0.49, 0.49) * (corners_to_axes @ uvs)).sum(axis=1)


def make_head(shape: HeadShape | None = None, subdivisions: int = 2) -> Head:
    """The bust of that shape; without one, the demo's. At one subdivision, all shapes have the same quads and UVs."""
    base = makehuman.base_mesh()
    figure = _figure(shape or HeadShape())
    eyeball = figure[_group_vertices("helper-l-eye")]

    body = base.groups["body"]
    columns = np.column_stack([figure, _references()])
    columns, quads, uvs = _above(columns, body[..., 0], base.uvs[body[..., 1]], BUST_BOTTOM - 0.03)
    for _ in range(subdivisions):
        columns, quads, uvs = subdivide(columns, quads, uvs)
    columns, quads, uvs = _above(columns, quads, uvs, BUST_BOTTOM)
    vertices, standard, cut_heights = columns[:, :3], columns[:, 3:6], columns[:, 6]
    # On another body the cut is not level, so the lowest part eases into the demo's heights, moved as a whole.
    levelled = np.maximum(cut_heights, BUST_BOTTOM) + (vertices[:, 2] - cut_heights)[cut_heights <= BUST_BOTTOM].mean()
    vertices[:, 2] += (levelled - vertices[:, 2]) * ramp(cut_heights, BUST_BOTTOM + 0.1, BUST_BOTTOM)

    def region(name: str) -> NDArray:
        return group_means(makehuman.sample_mask(name, uvs.reshape(-1, 2)), quads.ravel())

    return Head(
        vertices=vertices.astype(np.float32),
        standard=standard.astype(np.float32),
        quads=quads.astype(np.int32),
        uvs=uvs.astype(np.float32),
        lips=region("lips"),
        ears=region("ears"),
        eye_centre=eyeball.mean(axis=0),
        eye_radius=0.48 * float(np.ptp(eyeball[:, 0])),
        upper_lid=figure[UPPER_LID],
        lower_lid=figure[LOWER_LID],
    )


def _group_vertices(name: str) -> NDArray:
    return np.unique(makehuman.base_mesh().groups[name][..., 0])


def _figure(shape: HeadShape) -> NDArray:
    figure = makehuman.shaped_vertices(shape.target_weights())
    figure -= figure[_group_vertices("helper-l-eye")].mean(axis=0) * [0, 1, 1]
    return _lower_arms(figure, figure[_group_vertices("joint-l-shoulder")].mean(axis=0))


@cache
def _references() -> NDArray:
    """(V, 4): the standard man's figure, and the heights of the demo's, by which every bust is cut."""
    return np.column_stack([_figure(STANDARD_MAN), _figure(HeadShape())[:, 2]])


def _lower_arms(figure: NDArray, shoulder: NDArray) -> NDArray:
    """The base mesh holds its arms out; bend them down about the shoulder joints."""
    x, z = np.abs(figure[:, 0]) - shoulder[0], figure[:, 2] - shoulder[2]
    angle = ARM_DROP * ramp(x + 0.2 * np.minimum(z, 0), -0.035, 0.05)
    lowered = figure.copy()
    lowered[:, 0] = np.sign(figure[:, 0]) * (shoulder[0] + x * np.cos(angle) + z * np.sin(angle))
    lowered[:, 2] = shoulder[2] + z * np.cos(angle) - x * np.sin(angle)
    return lowered


def _above(vertices: NDArray, quads: NDArray, uvs: NDArray, level: float) -> tuple[NDArray, NDArray, NDArray]:
    """The quads whose last column reaches over a level, and only their vertices."""
    kept = (vertices[quads, -1] > level).any(axis=1)
    used, renumbered = np.unique(quads[kept].ravel(), return_inverse=True)
    return vertices[used], renumbered.reshape(-1, 4), uvs[kept]
