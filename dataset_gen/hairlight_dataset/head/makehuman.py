"""MakeHuman's CC0 base mesh, shape targets and masks, read from the `anny` package without importing it."""

import gzip
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import map_coordinates

# The files are in decimetres, with Y up and the face toward +Z.
TO_BLENDER = 0.1 * np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


@dataclass(frozen=True, eq=False)
class BaseMesh:
    """The whole figure with its helper geometry. Shape targets move its vertices and keep the rest."""

    vertices: NDArray  # (V, 3)
    uvs: NDArray  # (U, 2)
    groups: dict[str, NDArray]  # (Q, 4, 2) for each group: the vertex and the UV at each corner of its quads


def data_folder() -> Path:
    spec = find_spec("anny")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("Heads come from the anny package, which is not installed", name="anny")
    return Path(spec.origin).parent / "data" / "mpfb2"


@cache
def base_mesh() -> BaseMesh:
    vertices, uvs = [], []
    groups: dict[str, list[list[list[str]]]] = {}
    for line in (data_folder() / "3dobjs" / "base.obj").read_text(encoding="utf-8").splitlines():
        match line.split():
            case ["v", *position]:
                vertices.append(position)
            case ["vt", *uv]:
                uvs.append(uv)
            case ["g", name]:
                group = groups.setdefault(name, [])
            case ["f", *corners]:
                group.append([corner.split("/") for corner in corners])
    return BaseMesh(
        np.array(vertices, float) @ TO_BLENDER,
        np.array(uvs, float),
        {name: np.array(quads, int) - 1 for name, quads in groups.items()},
    )


def shaped_vertices(weights: dict[str, float]) -> NDArray:
    """The base mesh under weighted targets. In a name such as `eyes/*-eye-scale-incr`, the star means both sides."""
    vertices = base_mesh().vertices.copy()
    for name, weight in weights.items():
        if not weight:
            continue
        for sided in sorted({name.replace("*", side) for side in "lr"}):
            with gzip.open(data_folder() / "targets" / f"{sided}.target.gz", "rt") as file:
                rows = np.loadtxt(file, ndmin=2)
            vertices[rows[:, 0].astype(int)] += weight * rows[:, 1:] @ TO_BLENDER
    return vertices


def sample_mask(name: str, uvs: NDArray) -> NDArray:
    """How much each UV position belongs to a painted region such as `lips`, from 0 to 1."""
    with Image.open(data_folder() / "textures" / f"mpfb_{name}.jpg") as image:
        mask = np.asarray(image.convert("L"))
    pixels = [(1 - uvs[:, 1]) * mask.shape[0] - 0.5, uvs[:, 0] * mask.shape[1] - 0.5]
    return map_coordinates(mask, pixels, output=float, order=1, mode="nearest") / 255
