"""A puppet that paints in the Image Editor. It runs inside Blender."""

import sys

import bpy
from puppet import ADDON, Puppet


class PaintingPuppet(Puppet):
    @property
    def easel(self):
        return sys.modules[f"{ADDON}.painting.studio"].easels.get(self.space.image.session_uid)

    @property
    def stored(self):
        return self.space.image.hairlight_sketch

    @property
    def brush(self):
        return bpy.context.window_manager.hairlight_brush

    def start(self, photo):
        self.area.type = "IMAGE_EDITOR"
        yield from self.until(lambda: self.space.type == "IMAGE_EDITOR")
        self.space.image, self.space.show_region_ui = bpy.data.images.load(str(photo)), True
        with self.in_viewport():
            bpy.ops.hairlight.start_painting()
            bpy.ops.ed.undo_push()
        yield from self.settle()
        self.region("UI").active_panel_category = "Hairlight"
        yield from self.press("ESC")  # closes the splash screen

    def settle(self):
        yield from self.until(lambda: self.easel and (self.easel.opened or self.easel.error))
        self.easel.advance()
        yield from self.until(lambda: not (self.easel.is_waiting or self.easel.tasks))
        assert not self.easel.status, self.easel.status

    def take(self, tool):
        with self.in_viewport():
            bpy.ops.wm.tool_set_by_id(name=f"hairlight.{tool}")

    def in_window(self, x, y):
        """Where a place of the upright photo is."""
        region = self.region()
        placement = sys.modules[f"{ADDON}.painting.placement"].Placement.of(region, self.easel.opened.blank.size)
        return region.x + placement.left + x * placement.zoom, region.y + placement.top - y * placement.zoom

    def move(self, place, kind="MOUSEMOVE", value="NOTHING", **modifiers):
        x, y = self.in_window(*place)
        self.window.event_simulate(kind, value, x=int(x), y=int(y), **modifiers)
        yield 0.02

    def hold(self, *places, **modifiers):
        """Presses at the first place of the photo, and goes through the others."""
        yield from self.move(places[0], **modifiers)
        yield from self.move(places[0], "LEFTMOUSE", "PRESS", **modifiers)
        for place in places[1:]:
            yield from self.move(place, **modifiers)

    def paint(self, *places, **modifiers):
        yield from self.change(self.hold(*places, **modifiers), self.move(places[-1], "LEFTMOUSE", "RELEASE"))

    def change(self, *actions):
        """Does what changes the sketch, and waits for its picture."""
        before = self.stored.data
        for action in actions:
            yield from action
        yield from self.until(lambda: self.stored.data != before)
        yield from self.settle()
