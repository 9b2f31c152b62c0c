"""What the panel has under way: the estimate, a preview and the job. A timer looks in on them."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from .. import preferences
from ..command import Command
from ..core.amounts import counted
from ..core.errors import HairlightError
from . import previews
from .settings import HairlightDataset, located

INTERVAL, SETTLING = 0.25, 0.3  # seconds between looks, and of rest before a changed plan is estimated
PREVIEW = "sample.blend"


@dataclass(frozen=True)
class News:
    text: str
    is_error: bool = False


def command_line(flags: list[str]) -> list[str]:
    weights = [f"--weights={folder}"] if (folder := preferences.weights_folder()) else []
    return [preferences.backend_program(), "dataset", f"--device={preferences.current().device}", *weights, *flags]


def _start(flags: list[str], output: str = "") -> Command:
    return Command([*command_line(flags), "--json", "--until-stdin-closes"], output)


def job_flags(settings: HairlightDataset) -> list[str]:
    folder = located(settings.folder)
    return settings.plan_flags() + [f"--output={folder}"] * bool(folder)


class Work:
    def __init__(self) -> None:
        self.estimate: dict[str, Any] | News | None = None  # the last one, until that of a changed plan arrives
        self.progress: dict[str, Any] | None = None
        self.news: News | None = None  # how the last job ended
        self.preview_error = ""
        self.job: Command | None = None
        self.previewing: Command | None = None
        self.folder = Path()  # the job's
        self._estimating: Command | None = None
        self._wanted: tuple[list[str], list[str]] | None = None
        self._due: float | None = None  # when to ask for the wanted estimate
        self._previewed = (0, 0)  # the sample, and the session number of its plan's scene

    @property
    def is_estimating(self) -> bool:
        return bool(self._due or self._estimating)

    def want_estimate(self, settings: HairlightDataset) -> None:
        """Cheap enough to call on every draw."""
        flags = job_flags(settings)
        if (wanted := (command_line([]), flags)) != self._wanted:
            self._wanted = wanted
            self.estimate_again()

    def estimate_again(self) -> None:
        self._due = time.monotonic() + SETTLING
        _wake()

    def start(self, settings: HairlightDataset) -> None:
        if not (folder := located(settings.folder)):
            raise HairlightError("Choose a folder for the dataset.")
        self.job, self.folder, self.news, self.progress = _start(job_flags(settings)), folder, None, None
        _wake()

    def preview(self, settings: HairlightDataset) -> None:
        self.previewing = _start([*settings.plan_flags(), f"--preview={settings.sample}"], PREVIEW)
        self._previewed, self.preview_error = (settings.sample, settings.id_data.session_uid), ""
        _wake()

    def advance(self) -> bool:
        """Returns whether anything is still under way."""
        if self.job:
            self.progress = self.job.progress() or self.progress
            if self.job.has_ended:
                self._end_job(self.job)
        if self.previewing and self.previewing.has_ended:
            self._end_preview(self.previewing)
        try:
            self._advance_estimate()
        except HairlightError as error:
            self.estimate = News(str(error), True)
        return bool(self.job or self.previewing or self.is_estimating)

    def close(self) -> None:
        for command in filter(None, (self.job, self.previewing, self._estimating)):
            command.close()
        if bpy.app.timers.is_registered(_tick):
            bpy.app.timers.unregister(_tick)
        vars(self).update(vars(Work()))

    def _advance_estimate(self) -> None:
        if (command := self._estimating) and command.has_ended:
            try:
                self.estimate = command.result()
            finally:
                self._estimating = None
                command.close()
        if self._wanted and self._due and time.monotonic() > self._due and not self._estimating:
            self._due = None
            self._estimating = _start([*self._wanted[1], "--dry-run"])

    def _end_job(self, job: Command) -> None:
        try:
            self.news = News(f"The dataset is complete, with {counted(job.result()['in_folder'], 'sample')}.")
        except HairlightError as error:
            self.news = (
                News("Cancelled. The finished samples are kept.") if job.is_cancelled else News(str(error), True)
            )
        self.job = None
        job.close()
        if self._wanted:
            self.estimate_again()

    def _end_preview(self, command: Command) -> None:
        self.previewing, (index, session_uid) = None, self._previewed
        try:
            command.result()
            # The artist may have opened another file meanwhile.
            if source := next((scene for scene in bpy.data.scenes if scene.session_uid == session_uid), None):
                previews.show(command.folder / PREVIEW, index, source)
        except HairlightError as error:
            self.preview_error = str(error)
        finally:
            command.close()


work = Work()


def _wake() -> None:
    if not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick, first_interval=INTERVAL, persistent=True)


def _tick() -> float | None:
    shown = vars(work).copy()
    is_busy = work.advance()
    if vars(work) != shown:
        areas = (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
        for region in (region for area in areas if area.type == "VIEW_3D" for region in area.regions):
            if region.type == "UI":
                region.tag_redraw()
    return INTERVAL if is_busy else None
