"""The panel's buttons."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from .core.errors import HairlightError
from .core.look import built_in_looks, load_look, stored_or_default
from .images import load_photo
from .library import library
from .live import session
from .preferences import library_folder
from .references import set_look


def edits_object(context: bpy.types.Context) -> bool:
    """The sidebar edits the active object's style if it has its own, and otherwise the scene's."""
    return bool(context.object and context.object.hairlight.use_own_look)


def edited_style(context: bpy.types.Context) -> Any:
    return (context.object if edits_object(context) else context.scene).hairlight


def source_at(context: bpy.types.Context, path: str) -> Any:
    """A part of the edited style, such as "color.second"; or of the Image Editor's, such as "relight.color.first"."""
    return (context.scene.hairlight if path.startswith("relight.") else edited_style(context)).path_resolve(path)


class LookOperator(bpy.types.Operator):
    """Acts on one of the looks of the scene or of the active object."""

    bl_options = {"UNDO"}

    source: StringProperty(default="look", options={"HIDDEN", "SKIP_SAVE"})  # or a slot's, such as "color.second"

    def act(self, source: Any) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.act(source_at(context, self.source))
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        session.references.error = ""
        return {"FINISHED"}


class OpenPhoto(LookOperator, ImportHelper):
    """Take the hair's color and light from a photo"""

    bl_idname, bl_label = "hairlight.open_photo", "Open Photo"

    filter_glob: StringProperty(
        default="*.jpg;*.jpeg;*.png;*.webp;*.tif;*.tiff;*.heic;*.avif;*.bmp;*.psd;*.tga;*.exr", options={"HIDDEN"}
    )

    def act(self, source: Any) -> None:
        photo = load_photo(self.filepath)
        if photo == source.encoded_photo:  # the file may have been edited
            source.encoded_photo = None
        source.photo = photo


class UseBuiltInLook(LookOperator):
    """Use one of the looks that come with Hairlight"""

    bl_idname, bl_label = "hairlight.use_built_in_look", "Built-in Look"

    name: EnumProperty(
        name="Look",
        description="One of the looks that ship",
        items=[(name, name.capitalize(), "") for name in built_in_looks()],
    )

    def act(self, source: Any) -> None:
        set_look(source, load_look(self.name).to_json())


class UseGalleryLook(LookOperator):
    """Use this look"""

    bl_idname, bl_label = "hairlight.use_gallery_look", "Use Look"

    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN"})

    def act(self, source: Any) -> None:
        set_look(source, load_look(Path(self.filepath)).to_json())


class OpenLook(LookOperator, ImportHelper):
    """Use a look from a file"""

    bl_idname, bl_label = "hairlight.open_look", "Open Look"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    act = UseGalleryLook.act


class SaveLook(LookOperator, ExportHelper):
    """Save this look as a file, for the gallery, other scenes and the command line"""

    bl_idname, bl_label, bl_options = "hairlight.save_look", "Save Look", set()
    filename_ext = ".json"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with suppress(HairlightError):  # saving will say what is wrong
            name = stored_or_default(source_at(context, self.source).data).name
            self.filepath = str(library_folder() / f"{bpy.path.clean_name(name)}.json")
        return set(ExportHelper.invoke(self, context, event))

    def act(self, source: Any) -> None:
        stored_or_default(source.data).save(self.filepath)
        library.note_change()


class ClearLook(LookOperator):
    """Stop using this source"""

    bl_idname, bl_label = "hairlight.clear_look", "Clear"

    def act(self, source: Any) -> None:
        set_look(source, "")


class SurpriseMe(bpy.types.Operator):
    """Draw the next random look"""

    bl_idname, bl_label, bl_options = "hairlight.surprise_me", "Surprise Me", {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        styled = edited_style(context)
        styled.seed, styled.surprise = styled.seed + 1, styled.surprise or 1
        return {"FINISHED"}


class RestartBackend(bpy.types.Operator):
    """Stop the backend. It starts again when it is needed"""

    bl_idname, bl_label = "hairlight.restart_backend", "Restart Backend"

    def execute(self, _context: bpy.types.Context) -> set[str]:
        session.stop()
        return {"FINISHED"}


CLASSES = (OpenPhoto, UseBuiltInLook, UseGalleryLook, OpenLook, SaveLook, ClearLook, SurpriseMe, RestartBackend)
