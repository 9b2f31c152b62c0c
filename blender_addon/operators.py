"""The panel's buttons."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from .core.errors import HairlightError
from .core.look import built_in_looks, load_look, stored_or_default
from .live import session
from .references import set_look


class LookOperator(bpy.types.Operator):
    """Acts on the scene's look or on the active object's."""

    bl_options = {"UNDO"}

    on_object: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    def act(self, slot: Any) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.act((context.object if self.on_object else context.scene).hairlight.look)
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        session.references.error = ""
        return {"FINISHED"}


class OpenPhoto(LookOperator, ImportHelper):
    """Take the hair's color and light from a photo"""

    bl_idname, bl_label = "hairlight.open_photo", "Open Photo"

    filter_glob: StringProperty(  # type: ignore[valid-type]
        default="*.jpg;*.jpeg;*.png;*.webp;*.tif;*.tiff;*.heic;*.avif;*.bmp;*.psd;*.tga;*.exr", options={"HIDDEN"}
    )

    def act(self, slot: Any) -> None:
        try:
            photo = bpy.data.images.load(self.filepath, check_existing=True)
        except RuntimeError as error:
            raise HairlightError(f"Cannot read {self.filepath}: it is missing, or cannot be opened.") from error
        if photo == slot.encoded_photo:  # the file may have been edited
            slot.encoded_photo = None
        slot.photo = photo


class UseBuiltInLook(LookOperator):
    """Use one of the looks that come with Hairlight"""

    bl_idname, bl_label = "hairlight.use_built_in_look", "Built-in Look"

    name: EnumProperty(items=[(name, name.capitalize(), "") for name in built_in_looks()])  # type: ignore[valid-type]

    def act(self, slot: Any) -> None:
        set_look(slot, load_look(self.name).to_json())


class OpenLook(LookOperator, ImportHelper):
    """Use a look from a file"""

    bl_idname, bl_label = "hairlight.open_look", "Open Look"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})  # type: ignore[valid-type]

    def act(self, slot: Any) -> None:
        set_look(slot, load_look(Path(self.filepath)).to_json())


class SaveLook(LookOperator, ExportHelper):
    """Save this look as a file, for other scenes and the command line"""

    bl_idname, bl_label, bl_options = "hairlight.save_look", "Save Look", set()
    filename_ext = ".json"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})  # type: ignore[valid-type]

    def act(self, slot: Any) -> None:
        stored_or_default(slot.data).save(self.filepath)


class RestartBackend(bpy.types.Operator):
    """Stop the backend. It starts again when it is needed"""

    bl_idname, bl_label = "hairlight.restart_backend", "Restart Backend"

    def execute(self, _context: bpy.types.Context) -> set[str]:
        session.stop()
        return {"FINISHED"}


CLASSES = (OpenPhoto, UseBuiltInLook, OpenLook, SaveLook, RestartBackend)
