"""What a .blend stores: `scene.hairlight` and `object.hairlight`. The add-on edits it; the command line reads it."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, PointerProperty, StringProperty

# Blender stores an enum's number, so these never change.
STAGES = (
    ("strands", "Strands", "The strands in random colors, as sent to the backend", 1),
    ("edges", "Edges", "The edge activation map", 2),
    ("orientation", "Orientation", "The structure stage's strand directions, as hues", 3),
    ("gray", "Gray", "The lighting stage's shading, before color", 4),
    ("final", "Final", "The finished hair", 0),
)
ROLES = (
    ("AUTO", "Automatic", "Hair curves, particle hair and bundles of open curves are hair; meshes hide it", 0),
    ("HAIR", "Hair", "Every curve of this object is hair", 1),
    ("SOLID", "Not Hair", "Blender draws this object; its surfaces hide hair", 2),
    ("IGNORE", "See-Through", "This object neither is hair nor hides it: for glass and lenses", 3),
)

listeners: list[Callable[[], None]] = []


def _changed(_owner: Any, _context: Any) -> None:
    for listener in listeners:
        listener()


class HairlightLook(bpy.types.PropertyGroup):
    photo: PointerProperty(  # type: ignore[valid-type]
        type=bpy.types.Image, name="Photo", description="The hair to take color and light from", update=_changed
    )
    data: StringProperty(description="The look, as the JSON of a look file", update=_changed)  # type: ignore[valid-type]
    encoded_photo: PointerProperty(type=bpy.types.Image, description="The photo that the look came from")  # type: ignore[valid-type]


class HairlightScene(bpy.types.PropertyGroup):
    look: PointerProperty(type=HairlightLook)  # type: ignore[valid-type]
    preview: BoolProperty(  # type: ignore[valid-type]
        name="Preview", description="Draw photoreal hair over the viewport", options=set(), update=_changed
    )
    stage: EnumProperty(name="Stage", items=STAGES, default="final", options=set(), update=_changed)  # type: ignore[valid-type]


class HairlightObject(bpy.types.PropertyGroup):
    look: PointerProperty(type=HairlightLook)  # type: ignore[valid-type]
    use_own_look: BoolProperty(  # type: ignore[valid-type]
        name="Own Look", description="Give this object a look other than the scene's", options=set(), update=_changed
    )
    role: EnumProperty(name="Treat As", items=ROLES, options=set(), update=_changed)  # type: ignore[valid-type]


CLASSES = (HairlightLook, HairlightScene, HairlightObject)


def register() -> None:
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.hairlight = PointerProperty(type=HairlightScene)
    bpy.types.Object.hairlight = PointerProperty(type=HairlightObject)


def unregister() -> None:
    del bpy.types.Scene.hairlight, bpy.types.Object.hairlight
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)


def stored_look(scene: bpy.types.Scene, *owners: bpy.types.Object) -> str:
    """The look of the first owner that has its own, or else the scene's; empty if none was chosen."""
    own = (owner.hairlight.look.data for owner in owners if owner.hairlight.use_own_look)
    return str(next(filter(None, own), scene.hairlight.look.data))
