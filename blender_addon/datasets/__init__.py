"""The Dataset panel. The backend's `hairlight dataset` does the work, in processes of its own."""

import bpy

from .operators import CLASSES as OPERATORS
from .panels import CLASSES as PANELS
from .settings import HairlightDataset
from .work import work

CLASSES = (HairlightDataset, *OPERATORS, *PANELS)


def register() -> None:
    bpy.types.Scene.hairlight_dataset = bpy.props.PointerProperty(type=HairlightDataset)


def unregister() -> None:
    work.close()
    del bpy.types.Scene.hairlight_dataset
