"""The tools of the toolbar, as a table."""

from typing import NamedTuple

from ..core import sketch_editing as editing

BROAD, FINE = "radius", "fine_radius"
MASK, STROKES = "mask", "strokes"
COLORED = ("strength", "color", "opacity")


class Tool(NamedTuple):
    name: str
    label: str
    description: str
    icon: str
    radius: str | None  # the brush's property that holds it
    settings: tuple[str, ...]  # its other properties that count
    shows: str | None  # the input that is drawn while the tool is pressed
    brush: editing.Brush | None = None
    opposite: str | None = None  # the tool that Ctrl gives
    operator: str = "hairlight.brush"

    @property
    def idname(self) -> str:
        return f"hairlight.{self.name}"


GROUPS = (
    (
        Tool(
            "mask",
            "Mask",
            "Paint where hair is. A weak mask gives sparse hair, and Ctrl erases",
            "brush.sculpt.mask",
            BROAD,
            ("strength", "hardness"),
            MASK,
            editing.paint_mask,
            "erase_mask",
        ),
        Tool(
            "erase_mask",
            "Erase Mask",
            "Remove painted hair, or thin it at a low strength",
            "brush.gpencil_draw.erase",
            BROAD,
            ("strength", "hardness"),
            MASK,
            editing.erase_mask,
            "mask",
        ),
    ),
    (
        Tool(
            "comb",
            "Comb",
            "Drag the way that the hair should run, from root to tip",
            "brush.particle.comb",
            BROAD,
            ("strength",),
            STROKES,
            editing.comb,
        ),
        Tool(
            "color",
            "Color Hair",
            "Brush a color into the hair",
            "brush.sculpt.paint",
            BROAD,
            COLORED,
            STROKES,
            editing.paint_color,
        ),
    ),
    (
        Tool(
            "draw",
            "Draw Stroke",
            "Draw one guide stroke, from root to tip. The hair near it takes its direction and color. Ctrl erases",
            "ops.curve.draw",
            FINE,
            ("color", "opacity", "extends_mask"),
            STROKES,
            editing.draw_stroke,
            "erase_strokes",
        ),
        Tool(
            "erase_strokes",
            "Erase Strokes",
            "Remove the guide strokes that the brush touches",
            "ops.curves.sculpt_delete",
            FINE,
            (),
            STROKES,
            editing.erase_strokes,
        ),
        Tool(
            "recolor",
            "Recolor Strokes",
            "Give the guide strokes that the brush touches its color and opacity",
            "brush.paint_vertex.replace",
            FINE,
            COLORED,
            STROKES,
            editing.recolor_strokes,
        ),
    ),
    (
        Tool(
            "pick",
            "Pick Color",
            "Take the brush's color from this picture, or from a reference photo",
            "ops.paint.eyedropper_add",
            FINE,
            ("color",),
            None,
            operator="hairlight.pick_color",
        ),
        Tool(
            "copy",
            "Copy Strokes",
            "Brush over hair in this picture or in a reference photo, to paste its strokes elsewhere",
            "ops.generic.select_paint",
            BROAD,
            (),
            MASK,
            editing.paint_mask,
            operator="hairlight.copy_strokes",
        ),
        Tool(
            "paste",
            "Paste Strokes",
            "Click to paste a sample or copied strokes, and drag to turn them",
            "brush.paint_texture.clone",
            None,
            ("sample", "keeps_colors", "size", "is_mirrored"),
            STROKES,
            operator="hairlight.paste_strokes",
        ),
    ),
)
TOOLS = {tool.name: tool for group in GROUPS for tool in group}


def tool_of(idname: str) -> Tool | None:
    return next((tool for tool in TOOLS.values() if tool.idname == idname), None)
