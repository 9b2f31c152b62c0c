"""Adds a beard from the menu, redoes and undoes it, combs it, and asks for one on a torus. It runs inside Blender."""

import hashlib
import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from puppet import ADDON, Puppet


def state():
    """The objects' names, and a fingerprint of the beard."""
    points = np.empty(3 * len(beard.data.points) if (beard := bpy.data.objects.get("Beard")) else 0, np.float32)
    if len(points):
        beard.data.attributes["position"].data.foreach_get("vector", points)
    return [sorted(bpy.data.objects.keys()), len(points) // 3, hashlib.sha256(points).hexdigest()]


def scenario(blender):
    yield from blender.install()
    facts, region = blender.facts, blender.region()
    facts["viewport"] = region.x, region.y, region.width, region.height
    orders = sys.modules[f"{ADDON}.growing.orders"]

    def run(operator, **options):
        with blender.in_viewport():
            operator("EXEC_DEFAULT", True, **options)

    def grown(name):
        yield from blender.until(lambda: not any(orders.ORDER in item for item in bpy.data.objects))
        yield 0.2
        facts[name] = state()

    def redo(**options):
        for option, value in options.items():
            setattr(bpy.context.window_manager.operators[-1].properties, option, value)
        run(bpy.ops.ed.undo_redo)

    run(bpy.ops.object.select_all, action="SELECT")
    run(bpy.ops.object.delete)
    view = blender.space.region_3d
    view.view_location, view.view_distance, view.view_rotation = (0, 0, -0.05), 0.7, (0.68, 0.68, 0.19, 0.19)
    blender.space.shading.color_type = "VERTEX"

    blender.window.event_simulate("MOUSEMOVE", "NOTHING", x=region.x + 200, y=region.y + 600)
    yield 0.2
    with blender.in_viewport():
        bpy.ops.wm.call_menu(name="VIEW3D_MT_add")
    yield 0.3
    for key in ("UP_ARROW", "RIGHT_ARROW", "DOWN_ARROW", "RIGHT_ARROW"):
        yield from blender.press(key)
    yield from blender.screenshot("menu")
    yield from blender.press("RET")
    facts["at once"] = state()
    yield from grown("first")

    for length in (1.2, 1.4, 1.6):  # as when a slider is dragged
        redo(style="full", length=length, density=0.4, color="custom")
        yield 0.05
    yield from grown("redone")
    for value in ("NOTHING", "PRESS", "RELEASE"):  # opens the redo panel
        blender.window.event_simulate("MOUSEMOVE" if value == "NOTHING" else "LEFTMOUSE", value, x=90, y=region.y + 17)
        yield 0.1
    yield from blender.screenshot("beard")
    orders.counter.answers.clear()
    yield from blender.press("Z", ctrl=True)
    yield from grown("undone")
    yield from blender.press("Z", ctrl=True, shift=True)
    yield from grown("done again")

    run(bpy.ops.hairlight.add_hair, style="side-part", density=0.2)
    yield from grown("with hair")
    yield from blender.screenshot("hair")
    yield from blender.press("Z", ctrl=True)
    yield from grown("without hair")

    run(bpy.ops.object.mode_set, mode="SCULPT_CURVES")
    yield 0.5
    yield from blender.drag("LEFTMOUSE", (0.48, 0.43), (0.4, 0.35), steps=4)
    yield from grown("combed")
    run(bpy.ops.object.mode_set, mode="OBJECT")

    run(bpy.ops.mesh.primitive_torus_add, location=(0, 9, 0))
    run(bpy.ops.hairlight.add_hair)
    yield from grown("refused")
    yield from blender.screenshot("refused")


Puppet().run(scenario)
