"""The settings for a backend on another machine. Its keys lie in the user's private folder, never in Blender's data."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from .core.client import Client, full_address
from .core.errors import HairlightError
from .core.files import explained
from .core.keys import keys_folder, load_keys, private_folder

FOLDER, FILE = "remote", "key.json"
THIS_MACHINE = ("tcp://127.", "tcp://localhost:", "tcp://[::1]:")
OFFLINE = "To use a backend on another machine, turn on Allow Online Access in Preferences > System."


def _changed(_owner: Any, context: bpy.types.Context) -> None:
    context.preferences.is_dirty = True  # Blender notices no change inside a group, and would not save it
    bpy.ops.hairlight.restart_backend()


class Remote(bpy.types.PropertyGroup):
    is_used: BoolProperty(
        name="Use a Backend on Another Machine",
        description="Send previews, final frames, paintings and photos to a paired machine, encrypted, "
        "instead of starting a backend here",
        update=_changed,
    )
    address: StringProperty(
        name="Address",
        description="The other machine's name or IP address, and its port. Pairing fills this in",
        update=_changed,
    )


def _settings() -> Remote:
    return bpy.context.preferences.addons[__package__].preferences.remote


def _key_file() -> Path:
    return keys_folder() / FOLDER / FILE


def is_used() -> bool:
    return _settings().is_used


def connect() -> Client:
    if not _key_file().exists():
        raise HairlightError("This computer is not paired with a backend, so press Pair in Hairlight's preferences.")
    keys = load_keys(_key_file())
    address = full_address(_settings().address or keys.address)
    if not (bpy.app.online_access or address.startswith(THIS_MACHINE)):
        raise HairlightError(OFFLINE)
    return Client(address, keys)


class Pair(bpy.types.Operator, ImportHelper):
    """Choose the key file that "hairlight pair" wrote on the other machine. It is copied to a private folder"""

    bl_idname, bl_label = "hairlight.pair", "Pair"

    filter_glob: StringProperty(default="*.hairlight-key", options={"HIDDEN"})

    def execute(self, _context: bpy.types.Context) -> set[str]:
        try:
            keys = load_keys(bpy.path.abspath(self.filepath))
            keys.save(private_folder(FOLDER) / FILE)
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        _settings().address, _settings().is_used = keys.address, True
        self.report(
            {"INFO"}, f"Paired. Delete {Path(self.filepath).name}, since anyone who has it can use the backend."
        )
        return {"FINISHED"}


class Unpair(bpy.types.Operator):
    """Delete this computer's keys, and go back to a backend of its own. Pairing again needs a key file"""

    bl_idname, bl_label = "hairlight.unpair", "Unpair"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_confirm(self, event)

    def execute(self, _context: bpy.types.Context) -> set[str]:
        try:
            with explained("delete", _key_file()):
                _key_file().unlink(missing_ok=True)
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        _settings().address, _settings().is_used = "", False
        return {"FINISHED"}


def draw(layout: bpy.types.UILayout) -> None:
    layout.prop(_settings(), "is_used")
    if not is_used():
        return
    row = layout.row(align=True)
    if _key_file().exists():
        row.prop(_settings(), "address")
        row.operator(Pair.bl_idname, text="", icon="FILE_FOLDER")
        row.operator(Unpair.bl_idname, text="", icon="UNLINKED")
    else:
        row.label(text='Not paired. Run "hairlight pair NAME" on the other machine.', icon="INFO")
        layout.operator(Pair.bl_idname, icon="LINKED")


CLASSES = (Remote, Pair, Unpair)
