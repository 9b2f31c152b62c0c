"""Sketch files, and the painting as a picture."""

from functools import partial
from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..core.files import refuse_overwrite, write_file
from ..core.painting_messages import ExportPainting, PaintingExported
from ..core.sketch import load_sketch
from .buttons import EaselOperator
from .easel import Easel, photo_path
from .stored import store_sketch


class Saving(EaselOperator, ExportHelper):
    is_edit = False

    def ending(self) -> str:
        raise NotImplementedError

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        photo = context.edit_image
        name = f"{Path(photo.name).stem}-{self.ending()}{self.filename_ext}"
        self.filepath = str(photo_path(photo).parent / Path(name).name)
        return set(ExportHelper.invoke(self, context, event))

    def target(self, photo: bpy.types.Image) -> Path:
        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), self.filename_ext))
        sources = [image for image in bpy.data.images if image == photo or image.hairlight_sketch.data]
        sources += filter(None, [image.hairlight_sketch.reference for image in sources])
        refuse_overwrite([path], map(photo_path, sources))
        return path


class ExportPicture(Saving):
    bl_idname, bl_label, filename_ext = "hairlight.export_painting", "Export", ".png"

    filter_glob: StringProperty(default="*.png", options={"HIDDEN"})
    is_layer: BoolProperty(name="Hair Alone", description="A transparent layer, to lay over the photo elsewhere")

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        subject = "the hair alone as a transparent PNG" if properties.is_layer else "the painted photo as a PNG"
        return f"Save {subject}, at the photo's full size"

    def ending(self) -> str:
        return "hair" if self.is_layer else "painted"

    def act(self, photo: bpy.types.Image, easel: Easel) -> None:
        path = self.target(photo)

        def write(reply: PaintingExported) -> None:
            write_file(path, reply.png)

        easel.run(f"Saving {path.name}", partial(ExportPainting, sketch=easel.sketch(), is_layer=self.is_layer), write)


class SaveSketch(Saving):
    """Save the mask, strokes and settings as a file, for other .blend files and the command line"""

    bl_idname, bl_label, filename_ext = "hairlight.save_sketch", "Save Sketch", ".json"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def ending(self) -> str:
        return "sketch"

    def act(self, photo: bpy.types.Image, easel: Easel) -> None:
        easel.sketch().save(self.target(photo))


class OpenSketch(EaselOperator, ImportHelper):
    """Replace this photo's sketch with one from a file"""

    bl_idname, bl_label, bl_options = "hairlight.open_sketch", "Open Sketch", {"UNDO"}

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def act(self, photo: bpy.types.Image, easel: Easel) -> None:
        store_sketch(photo, easel.fitting(load_sketch(bpy.path.abspath(self.filepath))))


CLASSES = (ExportPicture, SaveSketch, OpenSketch)
