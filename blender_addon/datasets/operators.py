"""The Dataset panel's buttons."""

import os
import shlex
import subprocess
import time

import bpy

from ..core.errors import HairlightError
from . import previews
from .settings import HairlightDataset, located
from .work import INTERVAL, command_line, job_flags, work


def settings_of(context: bpy.types.Context) -> HairlightDataset:
    return previews.planner(context.scene).hairlight_dataset


class Button(bpy.types.Operator):
    def act(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.act(context)
        except HairlightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class StartDataset(Button):
    """Render the samples that the folder lacks, in the background. You can keep working meanwhile"""

    bl_idname, bl_label = "hairlight.start_dataset", "Start Dataset"

    wait: bpy.props.BoolProperty(
        name="Wait", description="Return only once it has ended, as a script needs", options={"SKIP_SAVE", "HIDDEN"}
    )

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        cls.poll_message_set("A dataset is being rendered already")
        return not work.job

    def act(self, context: bpy.types.Context) -> None:
        work.start(settings_of(context))
        while self.wait and work.job:
            time.sleep(INTERVAL)
            work.advance()
        if work.news and work.news.is_error:
            raise HairlightError(work.news.text)


class CancelDataset(Button):
    """Stop rendering. The finished samples are kept, and Resume goes on from them"""

    bl_idname, bl_label = "hairlight.cancel_dataset", "Cancel Dataset"

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return bool(work.job and not work.job.is_cancelled)

    def act(self, _context: bpy.types.Context) -> None:
        assert work.job
        work.job.cancel()


class EstimateDataset(Button):
    """Look at the folder again, and estimate the time and the disk space that the rest needs"""

    bl_idname, bl_label = "hairlight.estimate_dataset", "Estimate Dataset"

    def act(self, context: bpy.types.Context) -> None:
        work.want_estimate(settings_of(context))
        work.estimate_again()


class PreviewSample(Button):
    """Open this sample as a new scene, which replaces the last preview unless you have renamed that"""

    bl_idname, bl_label = "hairlight.preview_sample", "Preview Sample"

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        cls.poll_message_set("A sample is being built already")
        return not work.previewing

    def act(self, context: bpy.types.Context) -> None:
        work.preview(settings_of(context))


class RemovePreview(Button):
    """Remove the sample's scene and all that came with it, and go back to your own"""

    bl_idname, bl_label, bl_options = "hairlight.remove_sample", "Remove Preview", {"UNDO"}

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        cls.poll_message_set("No sample is being previewed")
        return bool(previews.preview_scene())

    def act(self, _context: bpy.types.Context) -> None:
        previews.remove()


class OpenGallery(Button):
    """Browse the finished samples and their labels in your web browser"""

    bl_idname, bl_label = "hairlight.open_dataset_gallery", "Open Gallery"

    def act(self, context: bpy.types.Context) -> None:
        folder = work.folder if work.job else located(settings_of(context).folder)
        if not folder or not (folder / "gallery.html").is_file():
            raise HairlightError("There is no gallery yet: the first comes about a minute into the job.")
        bpy.ops.wm.url_open(url=(folder / "gallery.html").as_uri())


class CopyCommand(Button):
    """Copy the command that renders this plan. Add --shard or --scheduler to run it on a farm or a cluster"""

    bl_idname, bl_label = "hairlight.copy_dataset_command", "Copy Command"

    def act(self, context: bpy.types.Context) -> None:
        words = command_line(job_flags(settings_of(context)))
        context.window_manager.clipboard = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
        self.report({"INFO"}, "Copied the command.")


CLASSES = (StartDataset, CancelDataset, EstimateDataset, PreviewSample, RemovePreview, OpenGallery, CopyCommand)
