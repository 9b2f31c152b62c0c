"""What the Backend panel has under way: installing, removing or checking. A timer looks in on it."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import bpy

from .. import preferences
from ..command import Command
from ..core.advice import advice_for
from ..core.errors import HairlightError
from ..live import session
from . import diagnostics
from .environment import Environment, Plan, find_gpu

INTERVAL = 0.25
# The add-on's __init__.py needs bpy, so an empty package stands in for it.
BOOTSTRAP = """import sys, types
sys.modules['addon'] = package = types.ModuleType('addon')
package.__path__ = [sys.argv[1]]
from addon.setup.worker import main
main(*sys.argv[2:])"""


def wanted_plan() -> Plan | None:
    gpu = "" if preferences.current().device == "cpu" else find_gpu()
    return preferences.own_environment().plan(bpy.app.version, gpu)


class Tasks:
    def __init__(self) -> None:
        self.command: Command | None = None
        self.progress: dict[str, Any] = {}
        self.is_installing = False
        self.error = ""  # of the last installation or removal, with its advice
        self.news: list[tuple[str, str]] = []  # what the last check found: sentences and their icons
        self._on_end: Callable[[Command], None] | None = None

    def install(self, plan: Plan) -> None:
        self._start_worker("Starting", json.dumps(asdict(plan)))
        self.is_installing = True

    def remove(self) -> None:
        self._start_worker("Removing")

    def check(self, then_copy: bool) -> None:
        self.news = []
        try:
            command = [preferences.backend_program(), "doctor", "--json", "--device", preferences.current().device]
            self._start(command, "Checking", lambda ended: self._end_check(ended, then_copy))
        except HairlightError as error:
            report = diagnostics.elsewhere() if preferences.is_remote_only() else diagnostics.unchecked(str(error))
            self._conclude(report, then_copy)

    def advance(self) -> bool:
        """Returns whether anything is still under way."""
        if (command := self.command) and self._on_end:
            self.progress = command.progress() or self.progress
            if command.has_ended:
                self.command = None
                try:
                    self._on_end(command)
                finally:
                    command.close()
        return bool(self.command)

    def close(self) -> None:
        if self.command:
            self.command.close()
        if bpy.app.timers.is_registered(_tick):
            bpy.app.timers.unregister(_tick)
        vars(self).update(vars(Tasks()))
        Environment.is_changing = False

    def _start_worker(self, step: str, *plan: str) -> None:
        session.stop()  # Windows cannot replace the files of a running program
        folder = preferences.own_environment().folder
        # Blender's Python only runs the script: isolated, and writing nothing.
        python = [sys.executable, "-I", "-B", "-X", "utf8", "-c", BOOTSTRAP]
        self._start([*python, str(Path(__file__).parent.parent), str(folder), *plan], step, self._end_worker)
        Environment.is_changing, self.error, self.news = True, "", []

    def _start(self, command: list[str], step: str, on_end: Callable[[Command], None]) -> None:
        self.command, self.progress, self._on_end = Command(command), {"step": step, "share": 0}, on_end
        if not bpy.app.timers.is_registered(_tick):
            bpy.app.timers.register(_tick, first_interval=INTERVAL, persistent=True)

    def _end_worker(self, command: Command) -> None:
        was_installing = self.is_installing
        self.is_installing = Environment.is_changing = False
        session.stop()  # so that a backend that was missing is looked for again
        try:
            command.result()
        except HairlightError as error:
            if not command.is_cancelled:
                self.error = f"{error} {advice_for(' '.join(command.last_words()))}".strip()
        else:
            if was_installing:
                self.check(then_copy=False)

    def _end_check(self, command: Command, then_copy: bool) -> None:
        try:
            report = command.result(despite_failure=True)
        except HairlightError as error:
            report = diagnostics.unchecked(str(error), command.last_words())
        self._conclude(report, then_copy)

    def _conclude(self, report: dict[str, Any], then_copy: bool) -> None:
        self.news = [(sentence, "ERROR") for sentence in diagnostics.troubles(report)]
        if then_copy:
            bpy.context.window_manager.clipboard = diagnostics.describe(report, self.error)
            self.news.append(("The diagnostics are on the clipboard.", "COPYDOWN"))


tasks = Tasks()


def _tick() -> float | None:
    shown = vars(tasks).copy()
    is_busy = tasks.advance()
    if vars(tasks) != shown:
        for area in (area for window in bpy.context.window_manager.windows for area in window.screen.areas):
            for region in area.regions:
                if region.type == "UI" or area.type == "PREFERENCES":
                    region.tag_redraw()
    return INTERVAL if is_busy else None
