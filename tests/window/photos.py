"""Recolors a photo in the Image Editor, undoes that, and grows a groom from the photo. It runs inside Blender."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from puppet import Puppet


def scenario(blender):
    yield from blender.install()
    facts, region = blender.facts, blender.region()
    facts["viewport"] = region.x, region.y, region.width, region.height

    def press(operator):
        with blender.in_viewport():
            operator()
        facts.setdefault("waiting", []).append(len(blender.session.errands))
        yield from blender.until(lambda: not blender.session.errands)

    bpy.data.batch_remove(bpy.data.objects)
    blender.area.type = "IMAGE_EDITOR"
    yield 0.3
    blender.space.image, blender.space.show_region_ui = bpy.data.images.load(str(blender.work / "photo.png")), True
    yield 0.5
    blender.region("UI").active_panel_category = "Hairlight"
    with blender.in_viewport():
        bpy.ops.ed.undo_push(message="Open")
    bpy.context.scene.hairlight_recolor.color = 0.15, 0.25, 0.7
    yield from press(bpy.ops.hairlight.recolor)
    yield from press(bpy.ops.hairlight.recognize)
    facts["shown"] = blender.space.image.name
    yield from blender.screenshot("recolored")
    yield from blender.press("Z", ctrl=True)
    yield from blender.press("Z", ctrl=True)
    facts["undone"] = sorted(image.name for image in bpy.data.images if image.source == "FILE")

    blender.space.image = bpy.data.images["photo.png"]
    yield from press(bpy.ops.hairlight.groom_from_photo)
    yield from blender.until(lambda: len(bpy.data.objects["Hair"].data.points))
    yield from blender.until(lambda: not blender.session.references.pending())
    blender.area.type = "VIEW_3D"
    view = blender.space.region_3d
    view.view_location, view.view_distance, view.view_rotation = (0, 0, -0.08), 1.6, (0.68, 0.68, 0.19, 0.19)
    yield from blender.settle()
    with blender.in_viewport():
        bpy.ops.wm.call_menu(name="HAIRLIGHT_MT_add")
    yield from blender.screenshot("groom")


Puppet().run(scenario)
