"""What test_window.py has Blender do with the wipe, the region's brush and Relight."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from puppet import ADDON, Puppet


def scenario(puppet):
    yield from puppet.install()
    yield from puppet.open(puppet.work / "scene.blend")
    puppet.space.overlay.show_overlays = puppet.space.show_gizmo = False
    bpy.context.preferences.system.viewport_aa = "FXAA"  # the default takes several draws to settle
    region = puppet.region()
    puppet.facts["viewport"] = region.x, region.y, region.width - puppet.region("UI").width, region.height
    puppet.facts["line"] = region.width // 2
    yield from puppet.screenshot("off")

    stored = bpy.context.scene.hairlight
    stored.preview = True
    yield from puppet.show_panels("preview", "gallery", "mix", "adjust", "light", "compare", "relight")
    with puppet.in_viewport():
        bpy.ops.hairlight.use_built_in_look(name="indigo")
        bpy.ops.hairlight.hold_snapshot()
        bpy.ops.hairlight.open_photo(filepath=str(puppet.work / "photo.png"))
    yield from puppet.until(lambda: stored.look.refused_photo or stored.look.encoded_photo)

    easels = sys.modules[f"{ADDON}.region_painter"].easels
    with puppet.in_viewport():
        bpy.ops.hairlight.correct_region("INVOKE_DEFAULT", source="look")
    yield from puppet.until(lambda: easels[0].canvas)
    left, _, right, _ = easels[0].placement(easels[0].canvas)
    x = (0.75 * left + 0.25 * right) / region.width
    yield from puppet.press("X")
    yield from puppet.drag("LEFTMOUSE", (x, 0.3), (x, 0.6), steps=4)
    yield from puppet.screenshot("painting")
    yield from puppet.press("RET")
    yield from puppet.until(lambda: stored.look.encoded_region)
    yield from puppet.settle()
    yield from puppet.screenshot("live")

    stored.wipe = True
    yield from puppet.until(lambda: puppet.session.wipes)
    wipe = puppet.session.wipes[region.as_pointer()]
    yield from puppet.until(lambda: any(held.card for held in wipe.held.values()))
    yield from puppet.screenshot("held")
    stored.wipe_left = "BLENDER"
    yield from puppet.until(lambda: wipe.backdrop)
    yield from puppet.screenshot("blender")
    yield from puppet.until(lambda: not wipe.needs_backdrop(puppet.space))
    yield from puppet.settle()
    backdrop = wipe.backdrop
    for _ in range(4):
        puppet.area.tag_redraw()
        yield 0.3
    puppet.facts["backdrop rests"] = wipe.backdrop is backdrop

    puppet.area.type = "IMAGE_EDITOR"
    yield 0.3
    puppet.space.image, puppet.space.show_region_ui = stored.look.photo, True
    yield 0.5
    puppet.region("UI").active_panel_category = "Hairlight"
    with puppet.in_viewport():
        bpy.ops.hairlight.relight()
    yield from puppet.until(lambda: not puppet.session.errands)
    puppet.facts["relit"] = puppet.space.image.name, *puppet.space.image.size


Puppet().run(scenario)
