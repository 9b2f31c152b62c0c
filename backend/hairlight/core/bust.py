"""A person's head and shoulders as plain arrays, from which Blender objects can be made. Colors are linear RGB."""

from dataclasses import dataclass

from .strands import Floats, Ints, Strands

Color = tuple[float, float, float]


def _check_mesh(vertices: Floats, quads: Ints, *per_vertex: Floats) -> None:
    if vertices.shape[1:] != (3,) or quads.shape[1:] != (4,) or not 0 <= quads.min() <= quads.max() < len(vertices):
        raise ValueError
    if any(len(values) != len(vertices) for values in per_vertex):
        raise ValueError


@dataclass(frozen=True, eq=False)
class Marks:
    """Two (H, W, 4) pictures with a tint in RGB and a height in alpha."""

    grain: Floats
    face: Floats
    tile: float  # the grain repeats after this many metres
    relief: float  # metres, from an alpha of 0 to one of 1


@dataclass(frozen=True, eq=False)
class Skin:
    vertices: Floats  # (V, 3)
    quads: Ints  # (Q, 4)
    uvs: Floats  # (Q, 4, 2)
    surface: Floats  # (V, 4): the color, then the roughness
    chart: Floats  # (V, 2): places in the picture of the face's marks
    color: Color
    specular: float
    marks: Marks | None

    def __post_init__(self) -> None:
        _check_mesh(self.vertices, self.quads, self.surface, self.chart)


@dataclass(frozen=True, eq=False)
class Eye:
    name: str
    vertices: Floats  # (V, 3) about its own centre, with the pupil toward +Z
    quads: Ints  # (Q, 4)
    normals: Floats  # (V, 3)
    colors: Floats  # (V, 3)
    matrix: Floats  # (4, 4)
    specular: float

    def __post_init__(self) -> None:
        _check_mesh(self.vertices, self.quads, self.normals, self.colors)


@dataclass(frozen=True, eq=False)
class Bristles:
    """Brows or lashes."""

    name: str
    strands: Strands
    color: Color
    specular: float


@dataclass(frozen=True, eq=False)
class Bust:
    skin: Skin
    eyes: list[Eye]
    bristles: list[Bristles]
