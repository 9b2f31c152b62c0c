"""The buttons that install, remove and check the backend."""

from typing import Any

import bpy

from .. import finals, preferences
from ..core.amounts import disk_space
from ..datasets.operators import Button
from ..datasets.work import work
from .environment import PAYLOAD, Condition, Plan
from .tasks import tasks, wanted_plan

OFFLINE = "Online access is off. Allow it in Preferences > System > Network"
NO_PAYLOAD = "This zip holds no backend for this system. Use one on another computer, or choose a Program"


def cost(plan: Plan) -> str:
    if plan.can_update(preferences.own_environment().installed()):
        return f"Only what has changed is downloaded, {disk_space(plan.download_bytes)} at most."
    pytorch = {"nvidia": ", for the NVIDIA GPU,", "amd": ", for the AMD GPU,"}.get(plan.gpu, "")
    download, disk = disk_space(plan.download_bytes), disk_space(plan.disk_bytes)
    return f"The download{pytorch} is about {download}, and takes {disk} on disk."


def _hindrance() -> str:
    if tasks.command:
        return "Wait for the Backend panel to finish"
    return "Wait for the render or the dataset, which uses the backend" if work.job or finals.is_rendering() else ""


class _Button(Button):
    @classmethod
    def hindrance(cls) -> str:
        return _hindrance()

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        cls.poll_message_set(hindrance := cls.hindrance())
        return not hindrance


class InstallBackend(_Button):
    """Download Python, PyTorch and the backend into the extension's own folder. Blender's Python is left as it is"""

    bl_idname, bl_label = "hairlight.install_backend", "Install Backend"

    @classmethod
    def hindrance(cls) -> str:
        if not PAYLOAD.exists():
            return NO_PAYLOAD
        return _hindrance() if bpy.app.online_access else OFFLINE

    def invoke(self, context: bpy.types.Context, event: Any) -> set[str]:
        plan, is_ready = wanted_plan(), preferences.own_environment().condition(bpy.app.version) is Condition.READY
        if not (plan and is_ready):  # the panel states the size above the button
            return self.execute(context)
        return context.window_manager.invoke_confirm(
            self, event, title="Reinstall the backend?", message=cost(plan), confirm_text="Reinstall"
        )

    def act(self, _context: bpy.types.Context) -> None:
        if plan := wanted_plan():
            tasks.install(plan)


class CancelInstall(_Button):
    """Stop installing. The packages that have arrived are kept for the next attempt"""

    bl_idname, bl_label = "hairlight.cancel_install", "Cancel"

    @classmethod
    def hindrance(cls) -> str:
        return "" if tasks.is_installing else "Nothing is being installed"

    def act(self, _context: bpy.types.Context) -> None:
        assert tasks.command
        tasks.command.cancel()


class RemoveBackend(_Button):
    """Delete all that Install Backend downloaded. Your looks, weights and files stay"""

    bl_idname, bl_label = "hairlight.remove_backend", "Remove Backend"

    @classmethod
    def hindrance(cls) -> str:
        return _hindrance() if preferences.own_environment().folder.exists() else Condition.ABSENT.value.rstrip(".")

    def invoke(self, context: bpy.types.Context, event: Any) -> set[str]:
        return context.window_manager.invoke_confirm(self, event, title="Remove the backend?", confirm_text="Remove")

    def act(self, _context: bpy.types.Context) -> None:
        tasks.remove()


class CopyDiagnostics(_Button):
    """Check the backend, show advice for each problem, and copy a report for a bug tracker. It holds no keys"""

    bl_idname, bl_label = "hairlight.copy_diagnostics", "Copy Diagnostics"

    @classmethod
    def hindrance(cls) -> str:
        return _hindrance() if tasks.command else ""

    def act(self, _context: bpy.types.Context) -> None:
        tasks.check(then_copy=True)


CLASSES = (InstallBackend, CancelInstall, RemoveBackend, CopyDiagnostics)


def unregister() -> None:
    tasks.close()
