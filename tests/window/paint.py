"""What test_painting_window.py has Blender do."""

import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from painting_puppet import PaintingPuppet


def scenario(puppet):
    def keep(name):
        np.save(puppet.work / name, puppet.easel.picture.pixels)

    yield from puppet.install()
    yield from puppet.start(puppet.work / "photo.jpg")
    bpy.context.scene.view_settings.exposure, puppet.space.image.use_view_as_render = 2, True
    puppet.space.image.hairlight_sketch.color = 0.1, 0.08, 0.06
    with puppet.in_viewport():
        bpy.ops.ed.undo_push()
    keep("plain")

    yield from puppet.hold((90, 330), (140, 330), (190, 330))
    yield from puppet.until(lambda: puppet.easel.picture.pixels[330, 140:190, :3].mean() < 120)
    puppet.facts["stored while pressed"] = puppet.stored.data
    yield from puppet.change(puppet.move((240, 330)), puppet.move((240, 330), "LEFTMOUSE", "RELEASE"))
    keep("masked")

    puppet.take("draw")
    puppet.brush.color = 0.8, 0.3, 0.1
    yield from puppet.paint((100, 330), (130, 330), (160, 330))
    keep("drawn")
    puppet.take("comb")
    yield from puppet.paint((240, 345), (225, 330), (210, 315))
    keep("combed")

    yield from puppet.hold((100, 320), (130, 320), (160, 320))
    yield from puppet.until(lambda: puppet.easel.draft)
    yield from puppet.press("ESC")
    yield from puppet.until(lambda: not puppet.easel.draft)
    yield from puppet.move((160, 320), "LEFTMOUSE", "RELEASE")
    yield from puppet.settle()
    keep("escaped")

    for name in ("drawn", "masked", "plain"):
        yield from puppet.change(puppet.press("Z", ctrl=True))
        keep(f"undone to {name}")
    for name in ("masked", "drawn", "combed"):
        yield from puppet.change(puppet.press("Z", ctrl=True, shift=True))
        keep(f"redone to {name}")

    for kind, value in (("MOUSEMOVE", "NOTHING"), ("S", "PRESS"), ("S", "RELEASE")):
        yield from puppet.move((150, 30), kind, value)
    yield from puppet.until(lambda: puppet.brush.color[2] > 0.5)
    puppet.facts["picked"] = puppet.brush.color[:]

    puppet.take("copy")
    yield from puppet.hold((110, 330), (150, 330))
    yield from puppet.move((150, 330), "LEFTMOUSE", "RELEASE")
    yield from puppet.until(lambda: puppet.brush.sample == "copied")
    yield from puppet.paint((150, 160))  # copying has taken the tool that pastes
    keep("pasted")

    with puppet.in_viewport():
        bpy.ops.wm.tool_set_by_id(name="builtin.sample")
    bpy.ops.wm.save_as_mainfile(filepath=str(puppet.work / "painting.blend"))
    puppet.session.stop()
    yield from puppet.open(puppet.work / "painting.blend")
    yield from puppet.settle()
    keep("reopened")
    yield from puppet.screenshot("reopened")
    region = puppet.region()
    puppet.facts["viewport"] = region.x, region.y, region.width, region.height
    puppet.facts["corners"] = [puppet.in_window(*corner) for corner in ((0, 0), puppet.easel.opened.blank.size)]
    puppet.facts["dirty"] = puppet.space.image.is_dirty


PaintingPuppet().run(scenario)
