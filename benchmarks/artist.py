"""The built add-on in the bpy module, with its own backend. This stands in for the window's timer and its viewport."""

import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from figures import note, now
from inputs import ROOT, strands

from hairlight.core.strand_files import read_strands
from hairlight.core.view import Matrix, View, camera_at, facing

# Set before bpy loads, so that the developer's own profile is left alone. So import bpy from here.
PROFILE = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = PROFILE.name
bpy: Any = import_module("bpy")
gpu: Any = import_module("gpu")

ADDON = "bl_ext.user_default.hairlight"
PATIENCE = 600


class Artist:
    def __init__(self, addon: Any) -> None:
        self.addon, self.session = addon, addon.live.session
        self.view: Any = None
        self.viewport: Any = None
        self.spent: defaultdict[str, float] = defaultdict(float)  # the main thread's milliseconds in each kind of call
        self._screen = addon.capture.targets.Target(64, 64, ["RGBA8"])
        shaders, target, camera = addon.capture.shaders, type(self._screen), addon.capture.drawing.StrandCamera
        draw, self._inside = shaders.draw, [""]
        shaders.draw = lambda batch, *rest, **samplers: draw(
            SimpleNamespace(draw_instanced=self._counted(batch.draw_instanced, "OpenGL")), *rest, **samplers
        )
        target.clear, target.read = self._counted(target.clear, "OpenGL"), self._counted(target.read, "OpenGL")
        camera.capture = self._counted(camera.capture, "capture")

    def _counted(self, work: Callable[..., Any], kind: str = "add-on") -> Callable[..., Any]:
        """Its time does not count for the call that it is in."""

        def counted(*arguments: Any, **named: Any) -> Any:
            self._inside.append(kind)
            start = time.thread_time()
            result = work(*arguments, **named)
            spent = 1000 * (time.thread_time() - start)
            self.spent[self._inside.pop()] += spent
            self.spent[self._inside[-1]] -= spent
            return result

        return counted

    def now(self) -> float:
        return now(self.session.backend.process.pid)

    def preview(self) -> None:
        bpy.context.scene.hairlight.preview = True
        self.viewport = None
        self.until(lambda: self.session.backend.welcome, redraws=False)

    def redraw(self) -> None:
        def draw() -> None:
            for card, span in self.session.cards(1, bpy.context.evaluated_depsgraph_get(), self.view):
                self.addon.overlay.draw(card, self.view, 1.0, span)

        with self._screen.bound(*self._screen.size):
            self._counted(draw)()
        self.viewport = self.session.viewports[1]

    def until(self, condition: Callable[[], object], redraws: bool = True) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if self.session.backend.failure or time.monotonic() > deadline:
                raise RuntimeError(self.session.backend.status)
            time.sleep(self.session.interval)
            self._counted(self.addon.live.tick)()
            if redraws and not self.viewport.is_waiting:
                self.redraw()

    def look(self, view: View) -> float:
        """The milliseconds to the next picture."""
        self.view, start = view, self.now()
        self.redraw()
        frames = self.viewport.frames
        self.until(lambda: self.viewport.frames > frames)
        return 1000 * (self.now() - start)

    def settle(self) -> float:
        """The milliseconds to the full frame."""
        start = self.now()
        self.until(lambda: self.viewport.is_settled)
        return 1000 * (self.now() - start)

    def picture(self) -> np.ndarray:
        """What the viewport shows, over gray, with the hair's alpha."""
        size = self.view.width, self.view.height
        target = self.addon.capture.targets.Target(*size, ["RGBA32F"])
        with target.bound(*size):
            target.clear()
            self.addon.overlay.draw(self.viewport.card, self.view, 1.0)
            pixels = np.empty((*size[::-1], 4), np.float32)
            data = gpu.types.Buffer("FLOAT", pixels.size, pixels.reshape(-1))
            target.buffer.read_color(0, 0, *size, 4, 0, "FLOAT", data=data)
        pixels[..., :3] = 255 * (pixels[..., :3] + 0.05 * (1 - pixels[..., 3:])) ** (1 / 2.2)
        return pixels[::-1]


@contextmanager
def at_work() -> Iterator[Artist]:
    if hasattr(gpu, "init"):
        gpu.init()
    else:  # a render leaves a GPU context behind
        bpy.context.scene.render.engine, bpy.context.scene.render.resolution_percentage = "BLENDER_WORKBENCH", 1
        bpy.ops.render.render()
    note("hardware", gpu.platform.renderer_get())
    sys.path.append(str(ROOT / "tools"))
    with PROFILE:
        package = import_module("build_addon").build(Path(PROFILE.name))
        bpy.ops.extensions.package_install_files(filepath=str(package), repo="user_default", enable_on_install=True)
        bpy.context.preferences.addons[ADDON].preferences.executable = str(Path(sys.executable).with_name("hairlight"))
        try:
            yield Artist(import_module(ADDON))
        finally:
            bpy.ops.preferences.addon_disable(module=ADDON)


def open_strands(count: int) -> Any:
    """That many, as a Curves object in place of all others."""
    bpy.data.batch_remove(list(bpy.data.objects) + list(bpy.data.hair_curves))
    return import_module(f"{ADDON}.capture.objects").add_curves(
        "Hair", read_strands(strands(count)), bpy.context.scene.collection
    )


def circling(degrees: float, width: int, height: int) -> View:
    """A view that `open_strands` fills from top to bottom."""
    axes = facing((np.sin(np.radians(degrees)), np.cos(np.radians(degrees)), 0.1))
    projection: Matrix = np.array([[5 * height / width, 0, 0, 0], [0, 5, 0, 0], [0, 0, -1, -1], [0, 0, -1, 0]])
    return View(camera_at(0.8 * axes[2] - (0, 0, 0.04), axes), projection, width, height).clipped(0.01, 100)
