"""The path-traced engine. It renders again only the part of the plate that the beard changes."""

import bpy
import numpy as np
from scipy.ndimage import maximum_filter, uniform_filter

from hairlight.capture.hair_shading import set_hair_color
from hairlight.core.pigment import COLORS, HairColor
from hairlight.core.strands import Floats, Strands
from hairlight.core.view import Box

from .building import add_beard
from .engine import Engine
from .labels import BeardLayer
from .passes import COVER_DEPTH, ORIENTATION, add_cover, add_orientation, render_passes
from .plate import Plate

TRACED_SHADOW = 0.15  # where the beard takes less of the light than this, the estimate of its shadow serves
FEATHER = 1 / 80  # of the picture's side


class CyclesEngine(Engine):
    renders_again = True
    _name = ""  # of the beard's object

    def dress(self, plate: Plate, strands: Strands, shadow: Floats) -> None:
        if last := bpy.data.objects.get(self._name):
            bpy.data.batch_remove((last, last.data, last.active_material))
        beard = add_beard(strands, COLORS[0])
        add_cover("beard", [beard.active_material])
        add_orientation(beard.active_material)
        self._name = beard.name

        size = plate.view.width
        changed = shadow < 1 - TRACED_SHADOW
        x, y = plate.view.pixels(strands.points).astype(int).clip(0, size - 1).T
        changed[y, x] = True
        feather = 2 * round(size * FEATHER / 2) + 3
        weight = uniform_filter(maximum_filter(changed, feather + 4).astype(np.float32), feather)
        rows, columns = (np.flatnonzero((weight > 1e-3).any(axis=axis)).tolist() for axis in (1, 0))
        self._box = Box(columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0])
        self._weight = weight[self._box.slices][..., None]

    def paint(self, plate: Plate, under: Floats, color: HairColor) -> None:
        set_hair_color(bpy.data.objects[self._name].active_material, color)
        passes, part = render_passes(bpy.context.scene, self._box), self._box.slices
        under[part] += (passes["Combined"] - under[part]) * np.maximum(self._weight, passes["beard"] > 0)
        self._passes = passes

    def layer(self, plate: Plate) -> BeardLayer:
        layer, passes, part = BeardLayer.empty(plate.view.width), self._passes, self._box.slices
        cover = np.maximum(passes["beard"], 1e-6)
        layer.alpha[part] = passes["beard"][..., 0]
        layer.depth[part] = (passes[COVER_DEPTH.format("beard")] / cover)[..., 0]
        layer.orientation[part] = passes[ORIENTATION][..., :2] / cover
        return layer
