"""The Dataset panel of the Hairlight tab."""

from typing import Any

import bpy

from ..core.amounts import counted, disk_space, duration
from ..core.errors import HairlightError
from ..panels import Sidebar, draw_sentence
from .operators import settings_of
from .settings import HairlightDataset
from .work import News, work


def _draw_fields(layout: bpy.types.UILayout, settings: HairlightDataset, *names: str) -> None:
    column = layout.column(align=True)
    column.use_property_split, column.use_property_decorate, column.enabled = True, False, not work.job
    for name in names:
        row = column.row(align=True)
        row.active = name != "styles" or not settings.names.strip()
        row.prop(settings, name)


def _draw_estimate(layout: bpy.types.UILayout, context: bpy.types.Context, estimate: dict[str, Any]) -> None:
    samples, done = estimate["samples"], estimate["done"]
    column = layout.column(align=True)
    column.active = not work.is_estimating
    row = column.row()
    row.label(text=f"{done:,} of {samples:,} done" if done else counted(samples, "sample"), icon="RENDERLAYERS")
    row.operator("hairlight.estimate_dataset", text="", icon="FILE_REFRESH", emboss=False)
    column.label(text=counted(estimate["identities"], "identity", "identities"), icon="COMMUNITY")
    if done < samples:
        draw_sentence(column, context, f"About {duration(estimate['seconds'])} on the CPU", "TIME")
        is_tight = estimate["bytes"] > estimate["free_bytes"]
        free = f", but only {disk_space(estimate['free_bytes'])} is free" * is_tight
        draw_sentence(
            column, context, f"About {disk_space(estimate['bytes'])}{free}", "ERROR" if is_tight else "DISK_DRIVE"
        )


def _draw_job(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    assert work.job
    progress = work.progress or {"step": "Starting", "done": 0, "failed": 0, "samples": 0, "seconds_left": 0}
    done, samples, step = (
        progress["done"],
        progress["samples"],
        "Stopping" if work.job.is_cancelled else progress["step"],
    )
    layout.progress(text=f"{done:,} of {samples:,}" if samples else "", factor=done / max(samples, 1))
    text = f"About {duration(progress['seconds_left'])} left" if step == "Rendering" else f"{step}..."
    draw_sentence(layout, context, text, "TIME")
    if progress["failed"]:
        draw_sentence(layout, context, f"{counted(progress['failed'], 'sample')} failed", "ERROR")


class DatasetPanel(Sidebar):
    bl_idname, bl_label, bl_order, bl_options = "HAIRLIGHT_PT_dataset", "Dataset", 7, {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, settings_of(context)
        _draw_fields(layout, settings, "styles", "lengths", "colors", "views")
        _draw_fields(layout, settings, "size", "engine")
        _draw_fields(layout, settings, "folder")
        if work.job:
            _draw_job(layout.box(), context)
            button, text, icon = "cancel_dataset", "Cancel", "CANCEL"
        else:
            estimate = self._draw_outlook(context, settings)
            is_begun = estimate and 0 < estimate["done"] < estimate["samples"]
            button, text, icon = "start_dataset", "Resume" if is_begun else "Start", "PLAY"
        row = layout.row()
        row.scale_y = 1.5
        row.operator(f"hairlight.{button}", text=text, icon=icon)
        row = layout.row(align=True)
        row.operator("hairlight.open_dataset_gallery", text="Gallery", icon="IMAGE_DATA")
        row.operator("hairlight.copy_dataset_command", text="Command", icon="COPYDOWN")
        self._draw_preview(context, settings)

    def _draw_outlook(self, context: bpy.types.Context, settings: HairlightDataset) -> dict[str, Any] | None:
        """Returns the estimate, if there is one."""
        box = self.layout.box()
        try:
            work.want_estimate(settings)
            estimate = work.estimate
        except HairlightError as error:
            estimate = News(str(error), True)
        if isinstance(estimate, News):
            draw_sentence(box, context, estimate.text, "ERROR")
            box.operator("hairlight.estimate_dataset", text="Check Again", icon="FILE_REFRESH")
        elif estimate:
            _draw_estimate(box, context, estimate)
        else:
            box.label(text="Estimating...", icon="TIME")
        if work.news and work.news != estimate:
            draw_sentence(self.layout, context, work.news.text, "ERROR" if work.news.is_error else "INFO")
        return estimate if isinstance(estimate, dict) else None

    def _draw_preview(self, context: bpy.types.Context, settings: HairlightDataset) -> None:
        self.layout.separator()
        column = self.layout.column(align=True)
        column.prop(settings, "sample")
        row = column.row(align=True)
        row.operator(
            "hairlight.preview_sample", text="Building..." if work.previewing else "Preview", icon="SCENE_DATA"
        )
        row.operator("hairlight.remove_sample", text="", icon="TRASH")
        if work.preview_error:
            draw_sentence(self.layout, context, work.preview_error, "ERROR")


class OptionsPanel(Sidebar):
    bl_idname, bl_label, bl_options = "HAIRLIGHT_PT_dataset_options", "More of the Plan", {"DEFAULT_CLOSED"}
    bl_parent_id = DatasetPanel.bl_idname

    def draw(self, context: bpy.types.Context) -> None:
        for names in (
            ("names",),
            ("identities", "clean_shaven"),
            ("validation", "test"),
            ("hdris", "head"),
            ("quality", "seed"),
        ):
            _draw_fields(self.layout, settings_of(context), *names)


CLASSES = (DatasetPanel, OptionsPanel)
