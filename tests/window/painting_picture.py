"""What tools/make_painting_picture.py has Blender do."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from painting_puppet import PaintingPuppet


def scenario(puppet):
    def on_face(*places):
        """From millimeters to the right of the mouth and below it."""
        face = puppet.easel.sketch().anchor
        return [(face.x + x * face.millimeter, face.y + y * face.millimeter) for x, y in places]

    yield from puppet.install()
    with puppet.in_viewport():
        bpy.ops.screen.screen_full_area()
    yield from puppet.start(puppet.work / "portrait.webp")
    with puppet.in_viewport():
        bpy.ops.image.view_zoom_ratio(ratio=1.25)
        bpy.ops.image.view_pan(offset=(100, 0))
        bpy.ops.hairlight.fit_beard(style="full")
    yield from puppet.settle()

    puppet.take("color")
    puppet.brush.color, puppet.brush.radius, puppet.brush.strength = (0.62, 0.58, 0.54), 22, 0.6
    for side in (-1, 1):
        yield from puppet.paint(*on_face((side * 20, 22), (side * 17, 38), (side * 12, 56)))
    (resting,) = on_face((38, 32))
    puppet.window.cursor_warp(*map(int, puppet.in_window(*resting)))
    yield from puppet.move(resting)
    yield from puppet.screenshot("painting")
    puppet.facts["viewport"] = 0, 0, *(puppet.window.width, puppet.window.height)


PaintingPuppet().run(scenario)
