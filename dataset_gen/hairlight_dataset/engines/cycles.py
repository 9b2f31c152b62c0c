"""The path-traced engine. It renders again only the part of the plate that the beard changes."""

import bpy
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter, uniform_filter

from hairlight.core.strands import Strands
from hairlight.core.view import Box

from ..beard.pigment import COLORS, HairColor
from ..scene.hair_shading import set_hair_color
from .building import add_beard
from .engine import Engine
from .labels import BeardLayer, to_bytes
from .passes import COVER_DEPTH, ORIENTATION, add_cover, add_orientation, render_passes
from .plate import Plate
from .shadow import beard_shadow

FAINTEST_SHADOW = 0.02
FEATHER = 1 / 64  # of the picture's side


class CyclesEngine(Engine):
    renders_again = True

    def dress(self, plate: Plate, strands: Strands) -> None:
        if last := bpy.data.objects.get(getattr(self, "_name", "")):
            bpy.data.batch_remove((last, last.data, last.active_material))
        beard = add_beard(strands, COLORS[0])
        add_cover("beard", [beard])
        add_orientation(beard.active_material)
        self._name = beard.name

        size = plate.view.width
        changed = beard_shadow(plate, strands) < 1 - FAINTEST_SHADOW
        x, y = plate.view.pixels(strands.points).astype(int).clip(0, size - 1).T
        changed[y, x] = True
        feather = 2 * round(size * FEATHER / 2) + 3
        weight = uniform_filter(maximum_filter(changed, 2 * feather + 1).astype(np.float32), feather)
        rows, columns = (np.flatnonzero((weight > 1e-3).any(axis=axis)).tolist() for axis in (1, 0))
        self._box = Box(columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0])
        self._weight = weight[self._box.slices][..., None]

    def paint(self, plate: Plate, clean: NDArray[np.uint8], color: HairColor) -> tuple[NDArray[np.uint8], BeardLayer]:
        set_hair_color(bpy.data.objects[self._name].active_material, color)
        passes, part = render_passes(bpy.context.scene, self._box), self._box.slices
        picture, layer = clean.copy(), BeardLayer.empty(plate.view.width)
        picture[part] = to_bytes(plate.color[part] + (passes["Combined"] - plate.color[part]) * self._weight)
        cover = np.maximum(passes["beard"], 1e-6)
        layer.alpha[part] = passes["beard"][..., 0]
        layer.depth[part] = (passes[COVER_DEPTH.format("beard")] / cover)[..., 0]
        layer.orientation[part] = passes[ORIENTATION][..., :2] / cover
        return picture, layer
