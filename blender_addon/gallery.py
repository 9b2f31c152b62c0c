"""The looks as thumbnails: a panel of them, and the picker behind every source's picture."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from . import thumbnails
from .capture.settings import HairlightLook, kept_alive
from .core.look import stored_or_default
from .library import library
from .live import session
from .operators import edited_style
from .panels import Sidebar, describe_source, draw_sentence
from .references import set_look

TILE = 76  # pixels, at an interface scale of one


def _chosen(source: Any) -> int:
    """The look's number in the picker. Zero is a look that the gallery lacks, or none."""
    is_default = not source.data and source == bpy.context.scene.hairlight.look
    data = stored_or_default("").to_json() if is_default else source.data
    return next((number for number, entry in enumerate(library.entries(), 1) if entry.data == data), 0)


def _choices(source: Any, _context: Any) -> Any:
    items: list[tuple] = [
        (str(number), entry.label, "", thumbnails.icon(entry.look), number)
        for number, entry in enumerate(library.entries(), 1)
    ]
    if not _chosen(source):
        name, icon = describe_source(source)
        items.insert(0, ("0", name, "", icon or "ADD", 0))
    return kept_alive(tuple(items))


def _choose(source: Any, number: int) -> None:
    if 0 < number <= len(entries := library.entries()):
        set_look(source, entries[number - 1].data)
        session.references.error = ""


class GalleryPanel(Sidebar):
    bl_idname, bl_label, bl_order, bl_options = "HAIRLIGHT_PT_gallery", "Gallery", 1, {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        columns = max(int((context.region.width / context.preferences.system.ui_scale - 40) // TILE), 2)
        grid = self.layout.grid_flow(row_major=True, columns=columns, even_columns=True)
        current = edited_style(context).look.data
        for entry in library.entries():
            tile = grid.column(align=True)
            tile.box().template_icon(thumbnails.icon(entry.look), scale=2.8)
            button = tile.operator(
                "hairlight.use_gallery_look", text=entry.label, translate=False, depress=entry.data == current
            )
            button.filepath = str(entry.path)
        for problem in library.problems()[:3]:
            draw_sentence(self.layout, context, problem, "ERROR")
        self.layout.operator("hairlight.save_look", icon="FILE_TICK")


CLASSES = (GalleryPanel,)


def register() -> None:
    HairlightLook.choice = EnumProperty(
        name="Look", description="Choose from the gallery", items=_choices, get=_chosen, set=_choose, options=set()
    )


def unregister() -> None:
    del HairlightLook.choice
