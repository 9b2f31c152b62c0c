"""Every button and field says more on hover than its label does."""

import re

import bpy
from conftest import ADDON

MIN_WORDS = 3


def classes_of(base):
    found = {kind for child in base.__subclasses__() for kind in (child, *classes_of(child))}
    return {kind for kind in found if kind.__module__.startswith(ADDON) and getattr(kind, "is_registered", False)}


def is_helpful(label, tip):
    words = re.findall(r"\w+", tip.lower())
    return len(words) >= MIN_WORDS and set(words) - set(label.lower().split()) and "undocumented" not in words


def unhelpful_fields(name, properties):
    for field in properties:
        if field.is_runtime and not field.is_hidden and field.type != "COLLECTION":
            holds_fields = field.type == "POINTER" and field.fixed_type.base.identifier == "PropertyGroup"
            items = field.enum_items if field.type == "ENUM" else ()
            has_helpful_items = items and all(is_helpful(item.name, item.description) for item in items)
            if not (holds_fields or has_helpful_items or is_helpful(field.name, field.description)):
                yield f"{name}.{field.identifier}"


def test_every_operator_and_property_has_a_helpful_tooltip(addon):
    operators = {name: getattr(bpy.ops.hairlight, name).get_rna_type() for name in dir(bpy.ops.hairlight)}
    groups = classes_of(bpy.types.PropertyGroup) | classes_of(bpy.types.AddonPreferences)
    assert len(operators) > 30 and len(groups) > 5
    worded_later = {kind.bl_idname for kind in classes_of(bpy.types.Operator) if hasattr(kind, "description")}
    bare = [name for name, kind in operators.items() if not is_helpful(kind.name, kind.description)]
    bare = [name for name in bare if f"hairlight.{name}" not in worded_later]
    for name, kind in (*operators.items(), *((group.__name__, group.bl_rna) for group in groups)):
        bare += unhelpful_fields(name, kind.properties)
    assert not bare, " ".join(sorted(bare))
