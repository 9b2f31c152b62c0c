"""What test_dataset_window.py has Blender do with the Dataset panel."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from puppet import ADDON, Puppet


def scenario(puppet):
    yield from puppet.install()
    yield from puppet.open(puppet.work / "scene.blend")
    region = puppet.region("UI")
    puppet.facts["viewport"] = region.x, region.y, region.width, region.height
    work, settings = sys.modules[f"{ADDON}.datasets"].work, bpy.context.scene.hairlight_dataset
    bpy.types.HAIRLIGHT_PT_dataset_options.bl_parent_id = ""  # its parent is about to be renamed
    bpy.types.HAIRLIGHT_PT_dataset_options.bl_order = 8
    yield from puppet.show_panels("dataset", "dataset_options")
    yield from puppet.until(lambda: work.estimate)  # drawing the panel asks for it
    puppet.facts["samples"] = work.estimate["samples"]

    with puppet.in_viewport():
        bpy.ops.hairlight.preview_sample()
    yield from puppet.until(lambda: not work.previewing)
    puppet.facts["previewed"] = puppet.window.scene.name, puppet.space.region_3d.view_perspective, work.preview_error
    yield from puppet.screenshot("previewed")
    with puppet.in_viewport():
        bpy.ops.hairlight.remove_sample()
    puppet.facts["left"] = [scene.name for scene in bpy.data.scenes], puppet.space.region_3d.view_perspective
    puppet.space.overlay.show_overlays = False
    yield from puppet.screenshot("planned")

    settings.folder, settings.size, settings.quality = "//beards", 64, 1
    with puppet.in_viewport():
        bpy.ops.hairlight.start_dataset()
    yield from puppet.until(lambda: not work.job or (work.progress and work.progress["done"] > 2))
    yield from puppet.screenshot("running")
    with puppet.in_viewport():
        bpy.ops.hairlight.cancel_dataset()
    yield from puppet.until(lambda: not work.job and not work.is_estimating)
    puppet.facts["done"] = work.estimate["done"]
    yield from puppet.screenshot("cancelled")


Puppet().run(scenario)
