"""What test_window.py has Blender do."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from puppet import Puppet


def scenario(puppet):
    yield from puppet.install()
    yield from puppet.open(puppet.work / "scene.blend")
    puppet.space.overlay.show_overlays = puppet.space.show_gizmo = False
    yield from puppet.screenshot("off")

    bpy.context.scene.hairlight.preview = True
    with puppet.in_viewport():
        bpy.ops.hairlight.open_photo(filepath=str(puppet.work / "photo.png"))
    yield from puppet.until(lambda: bpy.context.scene.hairlight.look.data)
    yield from puppet.settle()
    yield from puppet.screenshot("on")
    (puppet.work / "sent.rgba").write_bytes(puppet.viewport.card.pixels.tobytes())
    frames = puppet.viewport.frames
    for _ in range(5):
        puppet.area.tag_redraw()
        yield 0.2
    puppet.facts["idle frames"] = puppet.viewport.frames - frames

    with puppet.in_viewport():
        bpy.ops.object.mode_set(mode="SCULPT_CURVES")
    yield 1
    with puppet.in_viewport():
        brush = "brushes/essentials_brushes-curve_sculpt.blend/Brush/Comb"
        bpy.ops.brush.asset_activate(asset_library_type="ESSENTIALS", relative_asset_identifier=brush)
        bpy.ops.ed.undo_push()
    yield 1
    yield from puppet.drag("LEFTMOUSE", (0.52, 0.38), (0.2, 0.4), steps=40)
    yield from puppet.settle()
    yield from puppet.screenshot("combed")

    with puppet.in_viewport():
        bpy.ops.ed.undo()
    yield from puppet.settle()
    (puppet.work / "undone.rgba").write_bytes(puppet.viewport.card.pixels.tobytes())

    region = puppet.region()
    puppet.facts["viewport"] = region.x, region.y, region.width - puppet.region("UI").width, region.height
    puppet.facts["backend"] = puppet.session.backend.process.pid


Puppet().run(scenario)
