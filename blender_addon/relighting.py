"""A photo's own hair in another look, in the Image Editor."""

import bpy

from .capture.settings import SLOTS, style_of
from .core.photo_messages import Relight, Relit
from .core.protocol import Request
from .images import photo_bytes, stored_region
from .live import session
from .panels import EditorPanel
from .photo_tools.results import Asking, Progress, add_result, draw_button, draw_problem, original_of
from .style_panels import draw_dye, draw_slot, draw_tones, draw_turn


class RelightImage(Asking, bpy.types.Operator):
    """Make a new image in which this photo's hair has the color and light chosen here"""

    bl_idname, bl_label = "hairlight.relight", "Relight"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return original_of(context) is not None and not session.references.pending()

    def request(self, context: bpy.types.Context, photo: bpy.types.Image) -> Request:
        styled = context.scene.hairlight.relight
        kept = [name for name in SLOTS if not getattr(styled, name).first.data]
        return Relight(photo.name, photo_bytes(photo), style_of(styled), kept, stored_region(photo))

    @staticmethod
    def receive(photo: bpy.types.Image, request: Relight, reply: Relit) -> None:
        add_result(photo, "relit", reply.picture)


class RelightPanel(EditorPanel):
    bl_idname, bl_label = "HAIRLIGHT_PT_relight", "Relight Hair"
    bl_order, bl_options = 4, {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, styled = self.layout, context.scene.hairlight.relight
        draw_button(layout, context, RelightImage, "LIGHT_SUN")
        draw_problem(layout, context, (RelightImage,), session.references.error)
        row = layout.row(align=True)
        row.enabled = original_of(context) is not None
        row.operator("hairlight.correct_region")
        row.operator("hairlight.show_original")
        for name in ("color", "lighting"):
            draw_slot(layout, context, f"relight.{name}")
        draw_dye(layout, styled, "swatch")
        draw_tones(layout, styled)
        draw_turn(layout, styled)


CLASSES = (RelightImage, RelightPanel)


def unregister() -> None:
    Progress.forget()
