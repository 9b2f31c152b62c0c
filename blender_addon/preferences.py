"""Where the backend is, and which device and weights it takes."""

import os
import shutil
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, PointerProperty, StringProperty

from . import remote
from .core.errors import HairlightError
from .setup.environment import Condition, Environment

# Blender's launchers set these for its own Python.
FOREIGN_VARIABLES = ("PYTHONHOME", "PYTHONPATH")


def _restart(_owner: Any, _context: Any) -> None:
    bpy.ops.hairlight.restart_backend()


class HairlightPreferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    executable: StringProperty(
        name="Program",
        description="A hairlight program that you installed yourself, in the bin or Scripts folder of its Python "
        "environment. If this is empty, the one from Install Backend, or else the one on the PATH",
        subtype="FILE_PATH",
        update=_restart,
    )
    device: EnumProperty(
        name="Device",
        description="Where the backend's networks run. With CPU, Install Backend leaves out the large GPU libraries",
        items=(
            ("auto", "Automatic", "A GPU if there is one", 0),
            ("cpu", "CPU", "Leave the GPU to Blender", 1),
            ("cuda", "CUDA", "An NVIDIA GPU", 2),
            ("mps", "Metal", "An Apple GPU", 3),
        ),
        update=_restart,
    )
    weights: StringProperty(
        name="Weights",
        description="A folder that `hairlight train` wrote. Its models replace those that ship, in everything that "
        "the add-on starts. If this is empty, those that ship",
        subtype="DIR_PATH",
        update=_restart,
    )
    library: StringProperty(
        name="Looks",
        description="The folder of saved looks that the gallery shows. If this is empty, one among Blender's "
        "settings, which stays if you uninstall Hairlight",
        subtype="DIR_PATH",
    )
    remote: PointerProperty(type=remote.Remote)

    def draw(self, context: bpy.types.Context) -> None:
        from .setup.panels import draw_management  # which needs this module

        draw_management(self.layout, context)
        for name in ("executable", "device", "weights", "library"):
            self.layout.prop(self, name)
        remote.draw(self.layout)


CLASSES = (HairlightPreferences,)


def current() -> HairlightPreferences:
    return bpy.context.preferences.addons[__package__].preferences


def own_environment() -> Environment:
    """Where Install Backend puts it. Blender removes that folder with the extension, and keeps it through updates."""
    return Environment(Path(bpy.utils.extension_path_user(__package__)) / "backend")


def backend_program() -> str:
    if named := current().executable:
        if program := shutil.which(str(_located(named))):
            return program
        raise HairlightError(f"{named} is not a program.")
    environment = own_environment()
    condition = environment.condition(bpy.app.version)
    if condition is Condition.READY:
        return str(environment.program("hairlight"))
    if condition in {Condition.ABSENT, Condition.UNFINISHED} and (program := shutil.which("hairlight")):
        return program
    raise HairlightError(condition.value)


def backend_command() -> list[str]:
    return [backend_program(), "serve", "--device", current().device]


def is_remote_only() -> bool:
    return remote.is_used() and not current().executable and not own_environment().folder.exists()


def weights_folder() -> Path | None:
    return _located(named) if (named := current().weights) else None


def backend_environment() -> dict[str, str]:
    """The variables of every process that the add-on starts."""
    variables = {name: value for name, value in os.environ.items() if name not in FOREIGN_VARIABLES}
    weights = {"HAIRLIGHT_WEIGHTS": str(folder)} if (folder := weights_folder()) else {}
    return variables | weights | {"PYTHONIOENCODING": "utf-8"}


def library_folder() -> Path:
    """Where looks are saved. Blender deletes the extension's own folder along with the extension."""
    named = current().library
    return _located(named) if named else Path(bpy.utils.user_resource("CONFIG", path="hairlight-looks", create=True))


def library_folders() -> tuple[Path, ...]:
    """Where looks are found. The first release saved them in the extension's own folder."""
    former = Path(bpy.utils.extension_path_user(__package__)) / "looks"
    return (library_folder(),) if current().library else (former, library_folder())


def _located(named: str) -> Path:
    return Path(bpy.path.abspath(named)).expanduser()


def user_folder(name: str) -> Path:
    return Path(bpy.utils.extension_path_user(__package__, path=name, create=True))
