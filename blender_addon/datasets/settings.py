"""The plan, as the scene stores it."""

import os
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty

from ..core.errors import HairlightError

COUNTS = ("lengths", "colors", "views", "size", "quality", "seed")
SHARES = ("clean_shaven", "validation", "test")
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def _count(name: str, description: str, default: int, most: int, least: int = 1, **more: Any) -> Any:
    return IntProperty(name=name, description=description, default=default, min=least, max=most, options=set(), **more)


def _percent(name: str, description: str) -> Any:
    limits = {"min": 0, "max": 90, "precision": 0}
    return FloatProperty(name=name, description=description, subtype="PERCENTAGE", options=set(), **limits)


def _path(name: str, description: str, subtype: str, default: str = "") -> Any:
    return StringProperty(name=name, description=description, subtype=subtype, default=default, options=RELATIVE)


class HairlightDataset(bpy.types.PropertyGroup):
    folder: _path("Folder", "Where the dataset goes: an empty folder, or a dataset to finish", "DIR_PATH")
    styles: _count("Styles", "How many beard styles, the most distinct ones first", 50, 50)
    names: StringProperty(
        name="Style Names",
        description="Names of styles with commas between them, such as goatee, van-dyke. They replace the count",
    )
    lengths: _count("Lengths", "How many lengths of each style, from 0.6 to 1.7 times its own", 4, 50)
    colors: _count("Colors", "How many natural colors of each beard", 8, 64)
    views: _count("Views", "How many views from one profile to the other. A single one is frontal", 19, 361)
    size: _count("Size", "The side of the square pictures", 512, 4096, 32, subtype="PIXEL")
    engine: EnumProperty(
        name="Engine",
        description="What renders the beards",
        items=(
            ("cycles", "Cycles", "Path-trace each beard. The pictures depend on no trained hair weights", 0),
            ("neural", "Neural", "Path-trace the head once a view, and paint its beards. Many times as fast", 1),
        ),
        options=set(),
    )
    quality: _count("Quality", "Cycles' samples for each pixel", 16, 4096)
    seed: _count("Seed", "Another seed gives other people, lights and strands", 0, 2**31 - 1, 0)
    identities: _count(
        "Identities", "How many people, at most one for each beard. 0 takes one for each style, up to 20", 0, 5000, 0
    )
    clean_shaven: _percent("Clean-Shaven", "The share of all samples that have no beard. They are added to the others")
    validation: _percent("Validation", "The share of the identities that are kept for the validation split")
    test: _percent("Test", "The share of the identities that are kept for the test split")
    hdris: _path("HDRIs", "A folder of .exr and .hdr files to light the heads with, in place of the lamps", "DIR_PATH")
    head: _path("Head", "A file with your own head mesh, in place of the drawn heads", "FILE_PATH")
    sample: _count("Sample", "The number of the sample to preview, as in its files' names", 9, 999_999, 0)

    def plan_flags(self) -> list[str]:
        values = {"styles": self.names.strip() or self.styles, "engine": self.engine, "identities": self.identities}
        values |= {name: getattr(self, name) for name in COUNTS}
        values |= {name: round(getattr(self, name)) / 100 for name in SHARES}
        values |= {"hdris": located(self.hdris), "head": located(self.head)}
        return [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value]


def located(path: str) -> Path | None:
    if not path:
        return None
    found = os.path.expanduser(bpy.path.abspath(path))  # noqa: PTH111, which raises for an unknown user
    if not Path(found).is_absolute():
        raise HairlightError(f"Give the whole path of {path}{', or save the file first' * path.startswith('//')}.")
    return Path(os.path.normpath(found))
