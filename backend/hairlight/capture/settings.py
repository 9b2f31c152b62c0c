"""What a .blend stores: `hairlight` on scenes, objects and images. The add-on edits it; the command line reads it."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..core.look import stored_or_default
from ..core.slots import SLOTS
from ..core.style import RANGES, Slot, Style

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
LIGHTS = (
    ("camera", "Camera", "The photo's light, fixed to the camera", 0),
    ("world", "World", "The photo's light, fixed to the world as it falls in the front view", 1),
    ("scene", "Scene", "The scene's lamps and world", 2),
)
DYES = ("swatch", "root", "tip")
LIVE, BLENDERS_HAIR = "LIVE", "BLENDER"
SIDES = ((LIVE, "Live", "Hairlight's picture", 0), (BLENDERS_HAIR, "Blender", "The hair as Blender draws it", 1))

listeners: list[Callable[[], None]] = []


def changed(_owner: Any, _context: Any) -> None:
    for listener in listeners:
        listener()


@lru_cache(256)
def kept_alive(items: tuple) -> tuple:
    """Blender does not copy the strings of the items that a function gives an enum."""
    return items


def _sides(stored: Any, _context: Any) -> tuple:
    held = ((str(snapshot.number), snapshot.name, "A snapshot", snapshot.number + 1) for snapshot in stored.snapshots)
    return kept_alive((*SIDES, *held))


def _side(name: str, default: int) -> Any:
    description = f"What is shown to the {name.lower()} of the line"
    return EnumProperty(
        name=name, description=description, items=_sides, default=default, options=set(), update=changed
    )


def _share(name: str, description: str) -> Any:
    return FloatProperty(name=name, description=description, min=0, max=1, subtype="FACTOR", update=changed)


def _number(name: str, description: str, default: float) -> Any:
    low, high = RANGES[name.lower()]
    return FloatProperty(name=name, description=description, default=default, min=low, max=high, update=changed)


def _angle(name: str, description: str) -> Any:
    return FloatProperty(
        name=name, description=description, subtype="ANGLE", min=-1000, max=1000, step=100, update=changed
    )


def _color(name: str, description: str, default: tuple[float, float, float]) -> Any:
    return FloatVectorProperty(
        name=name, description=description, subtype="COLOR_GAMMA", default=default, min=0, max=1, update=changed
    )


class HairlightLook(bpy.types.PropertyGroup):
    photo: PointerProperty(type=bpy.types.Image, name="Photo", description="The hair to take from", update=changed)
    data: StringProperty(description="The look, as the JSON of a look file", update=changed)
    encoded_photo: PointerProperty(type=bpy.types.Image, description="The photo that the look came from")
    encoded_region: StringProperty(description="That photo's marked region at the time")
    refused_photo: PointerProperty(type=bpy.types.Image, description="The last photo that gave no look")


class HairlightImage(bpy.types.PropertyGroup):
    region: StringProperty(description="The hair as the artist marked it: width, height and bits", update=changed)
    original: PointerProperty(type=bpy.types.Image, description="The photo that this image was relit from")


class HairlightSlot(bpy.types.PropertyGroup):
    first: PointerProperty(type=HairlightLook)  # empty where the main look applies
    second: PointerProperty(type=HairlightLook)
    blend: _share("Blend", "How far to go toward the second source")


class Styled:
    """The settings of a core.style.Style."""

    look: PointerProperty(type=HairlightLook)
    color: PointerProperty(type=HairlightSlot)
    lighting: PointerProperty(type=HairlightSlot)
    structure: PointerProperty(type=HairlightSlot)
    swatch: _color("Color", "The mean color to give the hair", (0.45, 0.2, 0.1))
    swatch_amount: _share("Color", "How far the hair's mean color moves to this one")
    root: _color("Roots", "The color to dye the roots", (0.12, 0.07, 0.05))
    root_amount: _share("Roots", "How strongly the roots take this color")
    tip: _color("Tips", "The color to dye the tips", (0.75, 0.6, 0.4))
    tip_amount: _share("Tips", "How strongly the tips take this color")
    exposure: _number("Exposure", "Brightness, in stops", 0)
    gloss: _number("Gloss", "The strength of highlights", 1)
    contrast: _number("Contrast", "The range from shadows to highlights", 1)
    surprise: _share("Surprise", "How far to go toward the random look that the seed draws")
    seed: IntProperty(name="Seed", description="Each number draws another random look", min=0, update=changed)
    light: EnumProperty(name="Light", items=LIGHTS, update=changed)
    turn: _angle("Turn", "Moves the photo's light to the right")
    tilt: _angle("Tilt", "Moves the photo's light upward")


class HairlightStyle(Styled, bpy.types.PropertyGroup):
    pass


class HairlightSnapshot(bpy.types.PropertyGroup):
    number: IntProperty(description="How the wipe refers to it")
    token: StringProperty(description="Finds its strands in memory")
    style: PointerProperty(type=HairlightStyle)
    own_styles: CollectionProperty(type=HairlightStyle)  # each named as its object
    hold_shape: BoolProperty(
        name="Hold Strands",
        description="Show the strands and lamps as they were, instead of the present ones in this snapshot's look",
        default=True,
        options=set(),
        update=changed,
    )


class HairlightScene(Styled, bpy.types.PropertyGroup):
    preview: BoolProperty(
        name="Preview", description="Draw photoreal hair over the viewport", options=set(), update=changed
    )
    stage: EnumProperty(name="Stage", items=STAGES, default="final", options=set(), update=changed)
    relight: PointerProperty(type=HairlightStyle)  # the Image Editor's
    snapshots: CollectionProperty(type=HairlightSnapshot)
    wipe: BoolProperty(name="Wipe", description="Show two pictures side by side", options=set(), update=changed)
    wipe_left: _side("Left", 1)
    wipe_right: _side("Right", 0)
    wipe_position: FloatProperty(
        name="Position", description="Where the line is", default=0.5, min=0, max=1, subtype="FACTOR", options=set()
    )


class HairlightObject(Styled, bpy.types.PropertyGroup):
    use_own_look: BoolProperty(
        name="Own Look", description="Give this object a look other than the scene's", options=set(), update=changed
    )
    role: EnumProperty(name="Treat As", items=ROLES, options=set(), update=changed)
    color_attribute: StringProperty(
        name="Streaks",
        description="A color attribute of the curves, which dyes them as strongly as its alpha says",
        default="hairlight_color",
        update=changed,
    )


CLASSES = (
    HairlightLook,
    HairlightImage,
    HairlightSlot,
    HairlightStyle,
    HairlightSnapshot,
    HairlightScene,
    HairlightObject,
)


def register() -> None:
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.hairlight = PointerProperty(type=HairlightScene)
    bpy.types.Object.hairlight = PointerProperty(type=HairlightObject)
    bpy.types.Image.hairlight = PointerProperty(type=HairlightImage)


def unregister() -> None:
    del bpy.types.Scene.hairlight, bpy.types.Object.hairlight, bpy.types.Image.hairlight
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)


def sources(styled: Any) -> Iterator[Any]:
    """Each HairlightLook of a scene's or an object's settings."""
    yield styled.look
    for name in SLOTS:
        yield from (getattr(styled, name).first, getattr(styled, name).second)


def wipe_sides(stored: Any) -> list[Any]:
    """The left and the right: LIVE, BLENDERS_HAIR or a HairlightSnapshot."""
    held = {str(snapshot.number): snapshot for snapshot in stored.snapshots}
    return [held.get(side, side) for side in (stored.wipe_left, stored.wipe_right)]


def side_name(side: Any) -> str:
    return next((name for key, name, *_ in SIDES if key == side), getattr(side, "name", ""))


def copy_style(source: Any, target: Any) -> None:
    for old, new in zip(sources(source), sources(target), strict=True):
        for name in HairlightLook.__annotations__:
            setattr(new, name, getattr(old, name))
    for name in SLOTS:
        getattr(target, name).blend = getattr(source, name).blend
    for name in Styled.__annotations__.keys() - {"look", *SLOTS}:
        setattr(target, name, getattr(source, name))


def stored_style(scene: bpy.types.Scene, *owners: bpy.types.Object) -> Style:
    """The style of the first owner that has its own, or else the scene's."""
    styled = next((owner.hairlight for owner in owners if owner.hairlight.use_own_look), scene.hairlight)
    return style_of(styled, scene.hairlight.look.data)


def style_of(styled: Any, inherited: str = "") -> Style:
    """`inherited` is the stored look that applies if these settings have no main one."""
    main = styled.look.data or inherited

    def slot(stored: Any) -> Slot:
        second = stored_or_default(stored.second.data) if stored.second.data else None
        return Slot(stored_or_default(stored.first.data or main), second, stored.blend)

    values: dict[str, Any] = {name: slot(getattr(styled, name)) for name in SLOTS}
    values |= {name: (*getattr(styled, name), getattr(styled, f"{name}_amount")) for name in DYES}
    values |= {name: getattr(styled, name) for name in (*RANGES, "light")}
    return Style(**values, turn=math.degrees(styled.turn), tilt=math.degrees(styled.tilt))
