"""A photo's hairstyle: its name, its braids, and a groom like it."""

import bpy
from bpy_extras.io_utils import ImportHelper

from ..core.errors import HairlightError
from ..core.photo_messages import Recognize, Recognized
from ..growing import orders
from ..growing.operators import AddHair
from ..images import load_photo
from ..operators import OpenPhoto
from ..panels import EditorPanel
from .results import Asking, add_result, draw_button, draw_problem, file_of, original_of

# The others have one name as a photo's style and as a groom's.
GROOMS = {"kinky": "coily", "braids": "braided"}
PHOTO_FILTER = OpenPhoto.__annotations__["filter_glob"]


class RecognizeStyle(Asking, bpy.types.Operator):
    """Find how likely this photo's hair is to have each of seven styles"""

    bl_idname, bl_label = "hairlight.recognize", "Recognize"

    def request(self, context: bpy.types.Context, photo: bpy.types.Image) -> Recognize:
        return Recognize(file_of(photo))

    @staticmethod
    def receive(photo: bpy.types.Image, request: Recognize, reply: Recognized) -> None:
        photo.hairlight_photo.scores.clear()
        for name, value in reply.scores:
            score = photo.hairlight_photo.scores.add()
            score.name, score.value = name, value
        if reply.overlay:
            add_result(photo, "braids", reply.overlay)


class MarkBraids(Asking, bpy.types.Operator):
    """Make a new image in which this photo's braids are marked"""

    bl_idname, bl_label = "hairlight.mark_braids", "Mark Braids"
    receive = staticmethod(RecognizeStyle.receive)

    def request(self, context: bpy.types.Context, photo: bpy.types.Image) -> Recognize:
        return Recognize(file_of(photo), marks_braids=True)


class Grooming(Asking):
    request = RecognizeStyle.request

    @staticmethod
    def receive(photo: bpy.types.Image, request: Recognize, reply: Recognized) -> None:
        RecognizeStyle.receive(photo, request, reply)
        if not AddHair.poll(bpy.context):
            raise HairlightError("Hair is added in Object Mode, to a collection that is not linked.")
        style = reply.scores[0][0]
        try:
            bpy.ops.hairlight.add_hair(style=GROOMS.get(style, style), length=1, density=1, curl=1)
        except RuntimeError as error:
            raise HairlightError(str(error).removeprefix("Error: ").strip()) from error
        own = bpy.context.view_layer.objects.active.hairlight
        own.use_own_look, own.look.photo, bpy.context.scene.hairlight.preview = True, photo, True


class GroomFromPhoto(Grooming, bpy.types.Operator):
    """Grow this photo's hairstyle on the selected head, or on a new one, and preview it in the photo's look"""

    bl_idname, bl_label = "hairlight.groom_from_photo", "Groom from Photo"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("It needs a photo in this editor, and Object Mode")
        return original_of(context) is not None and AddHair.poll(context)


class GroomFromFile(Grooming, bpy.types.Operator, ImportHelper):
    """Grow a photo's hairstyle on the selected head, or on a new one, and preview it in the photo's look"""

    bl_idname, bl_label = "hairlight.groom_from_file", "Groom from Photo"

    filter_glob: PHOTO_FILTER

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return AddHair.poll(context)

    def photo(self, context: bpy.types.Context) -> bpy.types.Image:
        photo = load_photo(self.filepath)
        self.report({"INFO"}, f"Recognizing the hairstyle in {photo.name}...")
        return photo

    @staticmethod
    def fail(sentence: str) -> None:
        if not bpy.app.background:
            orders.complain(sentence)


class HairstylePanel(EditorPanel):
    bl_idname, bl_label, bl_order = "HAIRLIGHT_PT_hairstyle", "Hairstyle", 3

    def draw(self, context: bpy.types.Context) -> None:
        layout, photo = self.layout, original_of(context)
        column = layout.column(align=True)
        draw_button(column, context, RecognizeStyle, "VIEWZOOM", height=1)
        draw_button(column, context, MarkBraids, "OVERLAY", height=1)
        column = layout.column(align=True)
        for score in photo.hairlight_photo.scores if photo else ():
            column.progress(text=f"{score.name.capitalize()}  {score.value:.0%}", factor=score.value, translate=False)
        draw_button(layout, context, GroomFromPhoto, "OUTLINER_OB_CURVES")
        draw_problem(layout, context, (RecognizeStyle, MarkBraids, GroomFromPhoto))


def add_menu_entry(self: bpy.types.Menu, context: bpy.types.Context) -> None:
    self.layout.operator_context = "INVOKE_DEFAULT"
    self.layout.operator(GroomFromFile.bl_idname, text="Groom from Photo...", icon="FILE_IMAGE")


CLASSES = (RecognizeStyle, MarkBraids, GroomFromPhoto, GroomFromFile, HairstylePanel)
