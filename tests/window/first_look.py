"""The steps of docs/first-look.md, with a real Install Backend. It runs inside Blender."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from puppet import ADDON, Puppet


def scenario(blender):
    yield from blender.install()
    bpy.context.preferences.addons[ADDON].preferences.executable = ""
    region, tasks = blender.region(), sys.modules[f"{ADDON}.setup.tasks"].tasks
    orders = sys.modules[f"{ADDON}.growing.orders"]
    blender.facts["viewport"] = region.x, region.y, region.width, region.height

    def run(operator, **options):
        with blender.in_viewport():
            operator("EXEC_DEFAULT", True, **options)

    blender.space.show_region_ui = True
    yield 0.5
    blender.region("UI").active_panel_category = "Hairlight"
    yield from blender.screenshot("offline")
    bpy.context.preferences.system.use_online_access = True
    blender.area.tag_redraw()
    yield from blender.screenshot("offer")
    run(bpy.ops.hairlight.install_backend)
    yield from blender.until(lambda: not tasks.command or tasks.progress["share"] > 0.3, 1800)
    yield from blender.screenshot("installing")
    yield from blender.until(lambda: not tasks.command, 1800)
    assert not tasks.error and not tasks.news, (tasks.error, tasks.news)

    run(bpy.ops.object.select_all, action="SELECT")
    run(bpy.ops.object.delete)
    view = blender.space.region_3d
    view.view_location, view.view_distance, view.view_rotation = (0.06, 0.03, -0.06), 0.62, (0.69, 0.69, 0.15, 0.15)
    blender.space.shading.color_type, blender.space.overlay.show_overlays = "VERTEX", False
    run(bpy.ops.hairlight.add_hair, style="wavy", seed=3)
    yield from blender.until(lambda: not any(orders.ORDER in item for item in bpy.data.objects), 600)
    yield from blender.screenshot("grown")

    bpy.context.scene.hairlight.preview = True
    run(bpy.ops.hairlight.open_photo, filepath=str(blender.work / "portrait.webp"))
    yield from blender.until(lambda: bpy.context.scene.hairlight.look.data)
    yield from blender.settle()
    yield from (0.5,) * 12  # Blender's anti-aliasing takes several draws
    yield from blender.screenshot("preview")


Puppet().run(scenario)
