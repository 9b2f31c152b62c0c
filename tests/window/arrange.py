"""What test_window.py has Blender do with its window. Each layout is shot with Blender's own hair, then with ours."""

import ctypes
import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from puppet import Puppet


def viewports(puppet):
    areas = [area for area in puppet.window.screen.areas if area.type == "VIEW_3D"]
    return [region for area in areas for region in area.regions if region.type == "WINDOW"]


def settle(puppet):
    def frames():
        found = [puppet.session.viewports.get(region.as_pointer()) for region in viewports(puppet)]
        return all(each and each.is_settled and each.card for each in found) and [each.frames for each in found]

    last = None
    while not frames() or frames() != last:
        yield from puppet.until(frames)
        last = frames()
        yield from (0.15,) * 4


def shoot(puppet, name):
    """The layout has changed under a running preview."""
    yield 0.3
    yield from settle(puppet)
    yield from puppet.screenshot(name)
    puppet.facts[name] = [(region.x, region.y, region.width, region.height) for region in viewports(puppet)]
    puppet.facts.setdefault("kept", []).append(len(puppet.session.viewports) - len(viewports(puppet)))


def compare(puppet, name):
    yield from shoot(puppet, name)
    bpy.context.scene.hairlight.preview = False
    yield from puppet.until(lambda: not puppet.session.layers)
    yield from puppet.screenshot(f"{name} own")
    bpy.context.scene.hairlight.preview = True
    yield from settle(puppet)


def resize_window(width, height):
    """As a window manager would."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype, x11.XDefaultRootWindow.restype = ctypes.c_void_p, ctypes.c_ulong
    display = ctypes.c_void_p(x11.XOpenDisplay(None))
    root, children, count = (
        ctypes.c_ulong(x11.XDefaultRootWindow(display)),
        ctypes.POINTER(ctypes.c_ulong)(),
        ctypes.c_uint(),
    )
    x11.XQueryTree(display, root, *map(ctypes.byref, (ctypes.c_ulong(), ctypes.c_ulong(), children, count)))
    for child in children[: count.value]:
        x11.XMoveResizeWindow(display, ctypes.c_ulong(child), 0, 900 - height, width, height)
    x11.XCloseDisplay(display)


def scenario(puppet):
    yield from puppet.install()
    yield from puppet.open(puppet.work / "scene.blend")
    scene, space = bpy.context.scene, puppet.space
    space.overlay.show_overlays = space.show_gizmo = space.show_region_ui = space.show_region_toolbar = False
    space.show_region_header = False
    space.shading.light, space.shading.color_type = "FLAT", "OBJECT"
    bpy.data.objects["Hair"].color, bpy.data.objects["Sphere"].color = (0, 0, 1, 1), (0, 0.8, 0, 1)
    bpy.context.preferences.system.viewport_aa = "OFF"
    space.region_3d.view_rotation, space.region_3d.view_distance = (0.683, 0.683, 0.183, 0.183), 1.0
    scene.hairlight.preview = True
    with puppet.in_viewport():
        bpy.ops.hairlight.use_built_in_look(name="copper")

    # Solid shading ignores the view transform.
    scene.render.engine, space.shading.type, scene.display.viewport_aa = "BLENDER_WORKBENCH", "RENDERED", "OFF"
    scene.display.shading.light, scene.display.shading.color_type = "FLAT", "OBJECT"
    for transform in ("AgX", "Filmic", "Standard"):
        scene.view_settings.view_transform = transform
        yield from shoot(puppet, transform)
    space.shading.type = "SOLID"

    with puppet.in_viewport():
        bpy.ops.screen.region_quadview()
    yield from compare(puppet, "quad")
    with puppet.in_viewport():
        bpy.ops.screen.region_quadview()
    yield 0.3
    with puppet.in_viewport():
        bpy.ops.screen.area_split(direction="VERTICAL")
    yield 0.3
    bpy.data.objects["Sphere"].select_set(False)
    bpy.data.objects["Hair"].select_set(True)
    with puppet.in_viewport():
        bpy.ops.view3d.localview(frame_selected=False)
    yield from compare(puppet, "two, one local")

    bpy.context.preferences.view.ui_scale = 2
    resize_window(1100, 760)
    yield from puppet.until(lambda: puppet.window.height < 900)
    yield from compare(puppet, "resized, high DPI")
    puppet.facts["pixel size"] = bpy.context.preferences.system.pixel_size


Puppet().run(scenario)
