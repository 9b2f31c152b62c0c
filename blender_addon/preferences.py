"""Where the backend is, and which device it takes."""

import shutil
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from .core.errors import HairlightError


def _restart(_owner: Any, _context: Any) -> None:
    bpy.ops.hairlight.restart_backend()


class HairlightPreferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    executable: StringProperty(
        name="Backend",
        description="The hairlight program, in the bin or Scripts folder of its Python environment. "
        "If this is empty, the one on the PATH",
        subtype="FILE_PATH",
        update=_restart,
    )
    device: EnumProperty(
        name="Device",
        items=(
            ("auto", "Automatic", "A GPU if there is one", 0),
            ("cpu", "CPU", "Leave the GPU to Blender", 1),
            ("cuda", "CUDA", "An NVIDIA GPU", 2),
            ("mps", "Metal", "An Apple GPU", 3),
        ),
        update=_restart,
    )

    library: StringProperty(
        name="Looks",
        description="The folder of saved looks that the gallery shows. If this is empty, the extension's own",
        subtype="DIR_PATH",
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "executable")
        self.layout.prop(self, "device")
        self.layout.prop(self, "library")


CLASSES = (HairlightPreferences,)


def current() -> HairlightPreferences:
    return bpy.context.preferences.addons[__package__].preferences


def backend_command() -> list[str]:
    named = current().executable
    program = shutil.which(str(Path(bpy.path.abspath(named)).expanduser()) if named else "hairlight")
    if not program:
        raise HairlightError(
            f"{named} is not a program." if named else "Choose the backend's program, named hairlight."
        )
    return [program, "serve", "--device", current().device]


def library_folder() -> Path:
    named = current().library
    return Path(bpy.path.abspath(named)).expanduser() if named else user_folder("looks")


def user_folder(name: str) -> Path:
    return Path(bpy.utils.extension_path_user(__package__, path=name, create=True))
