"""Which part of a person each material covers. For the user's own meshes, the names are all there is to go by."""

import re
from collections import defaultdict
from collections.abc import Iterable

import bpy

from hairlight.capture.meshes import plain_material

# The first that matches a whole word, or its plural, counts.
WORDS = {
    "brow": "(eye)?brow",
    "glasses": "(eye|sun)?glasses|spectacles",
    "eye": "eye(ball)?|(eye)?lash(es)?|cornea|iris|sclera",
    "inner mouth": "teeth|tooth|tongue|gum",
    "hair": "hair(style)?",
    "headwear": "hat|cap|helmet|headwear",
    "clothing": "top|t?shirt|jacket|coat|suit|dress|outfit|cloth(es|ing)?",
    "skin": "skin|body|head|face|neck|ear",
}


def materials_by_kind(skin: bpy.types.Object, parts: Iterable[bpy.types.Object]) -> dict[str, list[bpy.types.Material]]:
    """A material that two kinds share is copied, and an empty slot is filled, so that each surface has one kind."""
    kinds: dict[bpy.types.Material, str] = {}
    for item in (skin, *parts):
        for slot in item.material_slots:
            slot.material = slot.material or plain_material("Unassigned", (0.8, 0.8, 0.8), 0.5, 0.5)
        for slot, kind in zip(item.material_slots, _slot_kinds(item, item == skin), strict=True):
            if kinds.get(slot.material, kind) != kind:
                slot.material = slot.material.copy()
            kinds[slot.material] = kind
    found = defaultdict(list)
    for material, kind in kinds.items():
        found[kind].append(material)
    return dict(found)


def _slot_kinds(item: bpy.types.Object, has_face: bool) -> list[str]:
    """An object's name counts before that of its only material, which may be an atlas for the whole person."""
    whole = "skin" if has_face else named_kind(item.name)
    kinds = [named_kind(slot.material.name) or whole or "clothing" for slot in item.material_slots]
    is_uniform = "skin" not in kinds if has_face else len(kinds) == 1
    return [whole] * len(kinds) if whole and is_uniform else kinds


def named_kind(name: str) -> str | None:
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()
    return next((kind for kind, pattern in WORDS.items() if re.search(rf"\b({pattern})s?\b", words)), None)
