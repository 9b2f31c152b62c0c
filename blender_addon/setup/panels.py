"""The Install panel, which shows while there is no backend, and the Backend panel."""

import bpy

from .. import preferences, remote
from ..backend import State
from ..core.advice import advice_for
from ..core.errors import HairlightError
from ..live import session
from ..panels import Sidebar, draw_sentence, viewport_of
from . import diagnostics
from .environment import Condition
from .operators import NO_PAYLOAD, OFFLINE, cost
from .tasks import tasks, wanted_plan

STATE_ICONS = {State.READY: "CHECKMARK", State.FAILED: "ERROR", State.STOPPED: "PAUSE"}
VERBS = {Condition.ABSENT: "Install", Condition.UNFINISHED: "Finish Installing", Condition.OUTDATED: "Update"}


def _needs_installing() -> bool:
    if session.backend.welcome or remote.is_used() or preferences.current().executable:
        return False
    try:
        preferences.backend_program()
    except HairlightError:
        return True
    return False


def _draw_progress(layout: bpy.types.UILayout) -> None:
    row, step, share = layout.row(align=True), tasks.progress["step"], tasks.progress["share"]
    if tasks.command and tasks.command.is_cancelled:
        step, share = "Stopping", 0
    row.progress(factor=share, text=f"{step}... {share:.0%}" if share else f"{step}...")
    if tasks.is_installing:
        row.operator("hairlight.cancel_install", text="", icon="X")


def _draw_offer(layout: bpy.types.UILayout, context: bpy.types.Context, condition: Condition) -> None:
    if not (plan := wanted_plan()):
        draw_sentence(layout, context, f"{NO_PAYLOAD} in the add-on's preferences.", "INFO")
        return
    draw_sentence(layout, context, f"{condition.value} {cost(plan)}", "INFO")
    if tasks.error:
        draw_sentence(layout.box(), context, tasks.error, "ERROR")
    if not bpy.app.online_access:
        draw_sentence(layout, context, f"{OFFLINE}.", "INTERNET_OFFLINE")
        if not bpy.app.online_access_override:  # or else the command line forbids it
            layout.prop(context.preferences.system, "use_online_access", text="Allow Online Access")
    row = layout.row()
    row.scale_y = 1.5
    row.operator("hairlight.install_backend", text=f"{VERBS[condition]} Backend", icon="IMPORT")


def _draw_upkeep(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    condition = preferences.own_environment().condition(bpy.app.version)
    if condition is not Condition.ABSENT:
        row = layout.row(align=True)
        if condition is Condition.READY:
            row.operator("hairlight.install_backend", text="Reinstall", icon="IMPORT")
        row.operator("hairlight.remove_backend", text="Remove", icon="TRASH")
    if tasks.error and condition is Condition.READY:
        draw_sentence(layout.box(), context, tasks.error, "ERROR")
    layout.operator("hairlight.copy_diagnostics", icon="COPYDOWN")
    for sentence, icon in tasks.news:
        draw_sentence(layout.box(), context, sentence, icon)


def draw_management(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    """For the preferences."""
    condition = preferences.own_environment().condition(bpy.app.version)
    if tasks.command:
        _draw_progress(layout)
    elif condition is Condition.READY:
        layout.label(text="The backend is installed.", icon="CHECKMARK")
    else:
        _draw_offer(layout, context, condition)
    _draw_upkeep(layout, context)


class _Install(Sidebar):
    bl_label = "Install"

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return _needs_installing()

    def draw(self, context: bpy.types.Context) -> None:
        condition = preferences.own_environment().condition(bpy.app.version)
        if condition is Condition.CHANGING:
            _draw_progress(self.layout)
        elif condition in VERBS:
            _draw_offer(self.layout, context, condition)


class InstallPanel(_Install):
    bl_idname = "HAIRLIGHT_PT_install"


class ImageInstallPanel(_Install):
    bl_idname, bl_space_type = "HAIRLIGHT_PT_image_install", "IMAGE_EDITOR"


class BackendPanel(Sidebar):
    bl_idname, bl_label, bl_order = "HAIRLIGHT_PT_backend", "Backend", 9

    def draw(self, context: bpy.types.Context) -> None:
        layout, backend, viewport = self.layout, session.backend, viewport_of(context)
        draw_sentence(layout, context, backend.status, STATE_ICONS.get(backend.state, "TIME"))
        if backend.failure and (advice := advice_for(f"{backend.log_tail}\n{backend.failure}")):
            draw_sentence(layout.box(), context, advice, "INFO")
        if backend.welcome:
            rate = f", {1 / viewport.frame_seconds:.1f} frames a second" if viewport and viewport.frame_seconds else ""
            draw_sentence(layout, context, backend.welcome.device + rate, "SYSTEM")
            if mismatch := diagnostics.mismatch(backend.welcome.version):
                draw_sentence(layout.box(), context, mismatch, "ERROR")
        if backend.state is State.FAILED and preferences.current().executable and not remote.is_used():
            layout.prop(preferences.current(), "executable", text="")
        if backend.state is not State.STOPPED:
            layout.operator("hairlight.restart_backend", icon="FILE_REFRESH")
        if tasks.command and not _needs_installing():
            _draw_progress(layout)
        _draw_upkeep(layout, context)


CLASSES = (InstallPanel, ImageInstallPanel, BackendPanel)
