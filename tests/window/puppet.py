"""Drives a real Blender window from a generator. It runs inside Blender."""

import json
import os
import shutil
import sys
import time
import traceback
from pathlib import Path

import bpy

ADDON = "bl_ext.user_default.hairlight"


class Puppet:
    def __init__(self):
        self.work, self.zip, self.backend = map(Path, sys.argv[sys.argv.index("--") + 1 :])
        self.facts = {}
        self.panels = {}

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        return next(area for area in self.window.screen.areas if area.type in {"VIEW_3D", "IMAGE_EDITOR"})

    @property
    def space(self):
        return self.area.spaces.active

    @property
    def session(self):
        return sys.modules[f"{ADDON}.live"].session

    @property
    def viewport(self):
        return self.session.viewports.get(self.region().as_pointer())

    def region(self, kind="WINDOW"):
        return next(region for region in self.area.regions if region.type == kind)

    def in_viewport(self):
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.region())

    def install(self):
        with self.in_viewport():
            bpy.ops.extensions.package_install_files(
                filepath=str(self.zip), repo="user_default", enable_on_install=True
            )
        yield from self.until(lambda: ADDON in bpy.context.preferences.addons)
        bpy.context.preferences.addons[ADDON].preferences.executable = str(self.backend)

    def open(self, path):
        bpy.ops.wm.open_mainfile(filepath=str(path))
        yield 0.5
        self.space.show_region_ui = True
        yield 0.5
        self.region("UI").active_panel_category = "Hairlight"

    def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            yield 0.05

    def settle(self):
        """Waits until the preview has had nothing to do for a moment."""
        frames = -1
        while not (self.viewport and self.viewport.is_settled and self.viewport.frames == frames):
            yield from self.until(lambda: self.viewport and self.viewport.is_settled)
            frames = self.viewport.frames
            yield from (0.15,) * 4

    def screenshot(self, name):
        yield from (0.2,) * 3
        shutil.copy(self.work / "Xvfb_screen0", self.work / f"{name}.xwd")

    def drag(self, button, start, end, steps=12):
        """Between two points given as shares of the viewport."""
        region = self.region()

        def event(kind, value, share):
            x, y = (a + (b - a) * share for a, b in zip(start, end, strict=True))
            x, y = int(region.x + x * region.width), int(region.y + y * region.height)
            self.window.event_simulate(kind, value, x=x, y=y)
            return 0.05

        yield event("MOUSEMOVE", "NOTHING", 0)
        yield event(button, "PRESS", 0)
        for step in range(1, steps + 1):
            yield event("MOUSEMOVE", "NOTHING", step / steps)
        yield event(button, "RELEASE", 1)

    def press(self, key, **modifiers):
        region = self.region()
        for value in ("PRESS", "RELEASE"):
            self.window.event_simulate(key, value, x=region.x + 200, y=region.y + 200, **modifiers)
            yield 0.1

    def show_panels(self, *names):
        """Opens these panels of the sidebar, and removes the others."""
        for name in dir(bpy.types):
            if name.startswith("HAIRLIGHT_PT_") and name not in self.panels:
                self.panels[name] = getattr(bpy.types, name)
        for name, panel in self.panels.items():
            if panel.is_registered:
                bpy.utils.unregister_class(panel)
            if name.removeprefix("HAIRLIGHT_PT_") in names:
                panel.bl_idname, panel.bl_options = f"OPEN_PT_{name}", set()  # Blender remembers what was closed
                bpy.utils.register_class(panel)
        yield 0.3
        self.region("UI").active_panel_category = "Hairlight"
        self.area.tag_redraw()

    def run(self, scenario):
        steps = scenario(self)

        def advance():
            try:
                return next(steps)
            except StopIteration:
                pass
            except Exception:
                self.facts["error"] = traceback.format_exc()
            (self.work / "facts.json").write_text(json.dumps(self.facts))
            sys.stdout.flush()
            os._exit(0)  # as in a crash: the backend must not outlive even that

        bpy.context.preferences.view.show_splash = False
        bpy.app.timers.register(advance, first_interval=1, persistent=True)
