"""Hands a look over to Cycles: its material and its lamps."""

import bpy
import numpy as np

from .capture.baking import bake, read_hair
from .capture.lamp_rig import create_lights
from .capture.settings import stored_style
from .core.errors import HairlightError
from .core.lights import FRONT_VIEW
from .core.view import Matrix
from .live import session
from .operators import edits_object
from .panels import Sidebar

VISIBLE_MISS = 0.04  # see Baked.miss


def _viewport_axes(context: bpy.types.Context) -> Matrix | None:
    view = getattr(context.space_data, "region_3d", None)
    return np.array(view.view_rotation.to_matrix()).T if view and view.view_perspective != "CAMERA" else None


def _camera_axes(context: bpy.types.Context) -> Matrix | None:
    camera = context.scene.camera
    return np.array(camera.matrix_world.to_quaternion().to_matrix()).T if camera else None


def _first(*choices: Matrix | None) -> Matrix:
    return next((axes for axes in choices if axes is not None), FRONT_VIEW)


class HandoverOperator(bpy.types.Operator):
    bl_options = {"UNDO"}

    def act(self, context: bpy.types.Context, depsgraph: bpy.types.Depsgraph) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        session.leave(context.scene)  # the preview hides the hair, and does so again when it next draws
        try:
            self.act(context, context.evaluated_depsgraph_get())
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class CreateLights(HandoverOperator):
    """Build a key and a fill lamp that light the head like its hair, or update them"""

    bl_idname, bl_label = "hairlight.create_lights", "Create Lights"

    def act(self, context: bpy.types.Context, depsgraph: bpy.types.Depsgraph) -> None:
        style = stored_style(context.scene, *([context.object] if edits_object(context) else []))
        axes = _first(_viewport_axes(context), _camera_axes(context))
        collection = create_lights(context.scene, read_hair(depsgraph)[0], style, axes)
        self.report({"INFO"}, f"The lamps are in the collection {collection.name}.")


class BakeMaterial(HandoverOperator):
    """Give the hair a Principled Hair material that has the look's color in Cycles, under this scene's lights"""

    bl_idname, bl_label = "hairlight.bake_material", "Bake to Material"

    def act(self, context: bpy.types.Context, depsgraph: bpy.types.Depsgraph) -> None:
        for baked in bake(depsgraph, _first(_camera_axes(context), _viewport_axes(context))):
            names = ", ".join(material.name for material in baked.materials)
            if baked.miss > VISIBLE_MISS:
                self.report({"WARNING"}, f"{names} cannot reach the look's color in this light and view transform.")
            else:
                self.report({"INFO"}, f"Baked to {names}.")


class CyclesPanel(Sidebar):
    bl_idname, bl_label, bl_order, bl_options = "HAIRLIGHT_PT_cycles", "Cycles", 6, {"DEFAULT_CLOSED"}

    def draw(self, _context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        column.operator(CreateLights.bl_idname, icon="LIGHT_AREA")
        column.operator(BakeMaterial.bl_idname, icon="MATERIAL")


CLASSES = (CreateLights, BakeMaterial, CyclesPanel)
