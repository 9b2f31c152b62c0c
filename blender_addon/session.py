"""The running preview: the backend, what was read of each scene, and each viewport's picture."""

import time

import bpy

from . import hiding, preferences
from .backend import Backend, State
from .capture.baking import NO_HAIR
from .capture.grooms import Snapshot
from .capture.scene import SceneReader
from .capture.settings import BLENDERS_HAIR, wipe_sides
from .core.errors import HairlightError
from .core.view import View
from .errands import Errands
from .holding import Holdings
from .references import References
from .viewport import Card, Viewport
from .wipe import Span, Wipe

BUSY_INTERVAL, IDLE_INTERVAL = 0.004, 0.1
EXPORT_SECONDS = 60  # that quitting waits for an export


class Layer:
    """The hair of one view layer, which its viewports share."""

    def __init__(self) -> None:
        self.reader = SceneReader()
        self.snapshot = Snapshot()
        self.is_stale = True
        self.revision = 0  # counts the changes to anything in the scene
        self.shows_own_hair = False  # on one side of a wipe
        self._synced: set[tuple[int, int]] = set()
        self._subsets: dict[frozenset[int], Snapshot] = {}

    def read(self, depsgraph: bpy.types.Depsgraph, owners: frozenset[int] | None) -> Snapshot:
        """`owners` are the session ids of the objects in a local view."""
        if self.is_stale:
            self.is_stale = False
            self.hide(depsgraph, False)
            snapshot = self.reader.read(depsgraph)
            if snapshot.key != self.snapshot.key:
                self.snapshot, self._subsets = snapshot, {}
            self.hide(depsgraph, True)
        if owners is not None and owners not in self._subsets:
            self._subsets[owners] = self.snapshot.only(owners)
        return self.snapshot if owners is None else self._subsets[owners]

    def resync(self) -> None:
        hidden = set() if self.shows_own_hair else self.reader.sources
        hiding.resync(self._synced ^ hidden)
        self._synced = hidden

    def hide(self, depsgraph: bpy.types.Depsgraph, hidden: bool) -> None:
        hiding.set_hidden(depsgraph, self.reader, hidden and not self.shows_own_hair)

    def show_own_hair(self, depsgraph: bpy.types.Depsgraph, shown: bool) -> None:
        self.shows_own_hair = shown
        self.hide(depsgraph, True)


def layer_key(depsgraph: bpy.types.Depsgraph) -> tuple[int, str]:
    return depsgraph.scene.original.session_uid, depsgraph.view_layer.name


def depsgraphs(scene: bpy.types.Scene) -> list[bpy.types.Depsgraph]:
    return [layer.depsgraph for layer in scene.view_layers if layer.depsgraph]


class Session:
    def __init__(self) -> None:
        self.backend, self.references = Backend(), References()
        self.layers: dict[tuple[int, str], Layer] = {}
        self.viewports: dict[int, Viewport] = {}
        self.wipes: dict[int, Wipe] = {}
        self.errands, self.holdings = Errands(), Holdings()
        self.scene_error = ""
        self.notice = ""  # of a failure that has no other place, until a restart or another file
        self.last_traceback = ""
        self._shown: object = None

    def problem(self, viewport: Viewport | None) -> str:
        """Why there is no picture, or not the one asked for."""
        sentences = self.notice, self.references.error, self.scene_error, viewport.error if viewport else ""
        return " ".join(filter(None, sentences))

    def tick(self) -> bool:
        """Moves the backend's work along; says whether anything that is on screen has changed."""
        is_on = any(scene.hairlight.preview for scene in bpy.data.scenes)
        if self.backend.state is State.STOPPED and (is_on or self.errands or self.references.pending()):
            self.references.forget_requests()
            self.backend.start(preferences.backend_command)
        self.errands.advance(self.backend)
        self.backend.poll()
        if self.backend.state is State.READY:
            self.references.send(self.backend)
        has_switched = self._switch_own_hair()
        for layer in self.layers.values():
            layer.resync()
        for scene in bpy.data.scenes:
            if self.backend.state is not State.READY or not scene.hairlight.preview:
                self.leave(scene)
        if self.backend.state is not State.READY or not is_on:
            self.viewports.clear()
        self.wipes = {key: wipe for key, wipe in self.wipes.items() if key in self.viewports}
        progress = self.references.may_be_pending, len(self.errands)
        shown = self.backend.status, self.references.error, progress, self.scene_error, self.notice, is_on
        has_changed, self._shown = shown != self._shown, shown
        return has_changed or has_switched

    def _switch_own_hair(self) -> bool:
        """Blender draws its own hair while a side of the wipe shows it."""
        has_switched = False
        for scene in bpy.data.scenes if self.layers else ():
            shown = scene.hairlight.wipe and BLENDERS_HAIR in wipe_sides(scene.hairlight)
            for depsgraph in depsgraphs(scene):
                if (layer := self.layers.get(layer_key(depsgraph))) and layer.shows_own_hair != shown:
                    layer.show_own_hair(depsgraph, shown)
                    has_switched = True
        return has_switched

    @property
    def interval(self) -> float:
        unsettled = [viewport for viewport in self.viewports.values() if not viewport.is_settled]
        if self.backend.is_busy and not any(viewport.is_waiting for viewport in unsettled):
            return BUSY_INTERVAL
        quiet = min((viewport.quiet_seconds for viewport in unsettled), default=IDLE_INTERVAL)
        return min(max(quiet, BUSY_INTERVAL), IDLE_INTERVAL)

    def leave(self, scene: bpy.types.Scene) -> None:
        """Gives the scene's hair back to Blender."""
        for depsgraph in depsgraphs(scene) if self.layers else ():
            if layer := self.layers.pop(layer_key(depsgraph), None):
                layer.hide(depsgraph, False)
                hiding.resync(layer.reader.sources)
                self.scene_error = ""

    def stop(self) -> None:
        for scene in bpy.data.scenes:
            self.leave(scene)
        self.viewports.clear()
        self.backend.stop()
        self.notice = ""

    def finish_exports(self) -> None:
        """The only wait for the backend: after quitting, nothing would write their files."""
        self.errands.abandon()
        deadline = time.monotonic() + EXPORT_SECONDS
        while self.errands.has_lasting and self.backend.state is not State.STOPPED and time.monotonic() < deadline:
            self.errands.advance(self.backend)
            self.backend.poll()
            time.sleep(BUSY_INTERVAL)
        self.errands.give_up("Hairlight was closed before the backend answered.")

    def forget_file(self) -> None:
        self.wipes.clear()
        self.holdings.shapes.clear()
        self.errands.abandon()

    def note_change(self) -> None:
        """A setting has changed, or anything may have: after undo, or a new file."""
        self.references.may_be_pending = True
        for layer in self.layers.values():
            layer.is_stale = True

    def before_evaluation(self, scene: bpy.types.Scene) -> None:
        """Blender does not compute hair whose modifier is hidden."""
        for depsgraph in depsgraphs(scene) if self.layers else ():
            if layer := self.layers.get(layer_key(depsgraph)):
                layer.hide(depsgraph, False)
                layer.is_stale = True

    def after_evaluation(self, depsgraph: bpy.types.Depsgraph) -> None:
        if layer := self.layers.get(layer_key(depsgraph)):
            layer.reader.note_edits(depsgraph)
            layer.revision += 1
            layer.is_stale = True
            layer.hide(depsgraph, True)

    def view(
        self, key: int, depsgraph: bpy.types.Depsgraph, view: View, owners: frozenset[int] | None = None
    ) -> Viewport | None:
        """Brings a viewport's preview up to date, if the preview is running. A GPU context must be active."""
        settings = depsgraph.scene.original.hairlight
        if not settings.preview or self.backend.state is not State.READY:
            return None
        if layer_key(depsgraph) not in self.layers:
            self.layers[layer_key(depsgraph)] = Layer()
        if key not in self.viewports:
            self.viewports[key] = Viewport()
        layer, viewport = self.layers[layer_key(depsgraph)], self.viewports[key]
        if viewport.is_waiting:  # the scene is read when a frame can be sent
            return viewport
        try:
            was_stale, snapshot = layer.is_stale, layer.read(depsgraph, owners)
            if was_stale:
                self.scene_error = "" if layer.snapshot.grooms else NO_HAIR
            viewport.update(self.backend, snapshot, view, settings.stage)
        except HairlightError as error:
            self.scene_error = str(error)
            viewport.clear()
        return viewport

    def seen(self, depsgraph: bpy.types.Depsgraph) -> Snapshot | None:
        """The hair as it is now, if the preview is running."""
        layer = self.layers.get(layer_key(depsgraph))
        return layer.read(depsgraph, None) if layer else None

    def cards(
        self, key: int, depsgraph: bpy.types.Depsgraph, view: View, owners: frozenset[int] | None = None
    ) -> list[tuple[Card, Span]]:
        """As `view`, for both sides of the wipe. Gives what to draw, from back to front."""
        viewport, settings = self.view(key, depsgraph, view, owners), depsgraph.scene.original.hairlight
        if not viewport:
            self.wipes.pop(key, None)
            return []
        layer = self.layers[layer_key(depsgraph)]
        if not settings.wipe:
            self.wipes.pop(key, None)
            return [(viewport.card, (0, 1))] if viewport.card else []
        wipe = self.wipes.setdefault(key, Wipe())
        live = layer.snapshot if owners is None else layer.snapshot.only(owners)
        try:
            wipe.update_held(self.backend, self.holdings, depsgraph, live, view)
        except HairlightError as error:
            self.scene_error = str(error)
        if layer.shows_own_hair:
            wipe.want_backdrop(view, live, layer.revision)
        else:
            wipe.drop_backdrop()
        return wipe.cards(settings, viewport)

    def refresh_wipe(self, depsgraph: bpy.types.Depsgraph, space: bpy.types.Space, region: bpy.types.Region) -> bool:
        """Says whether the viewport has something new to show. It must not be called while one is being drawn."""
        wipe, layer = self.wipes.get(region.as_pointer()), self.layers.get(layer_key(depsgraph))
        if not (wipe and layer):
            return False
        is_due = sum(viewport.take_due() for viewport in wipe.held.values()) > 0
        if not (layer.shows_own_hair and wipe.needs_backdrop(space)):
            return is_due
        depsgraph.update()
        revision = layer.revision
        layer.show_own_hair(depsgraph, False)
        try:
            wipe.draw_backdrop(depsgraph, space, region)
        finally:
            layer.show_own_hair(depsgraph, True)
        # Drawing off screen marks the scene as changed, which must not call for another backdrop.
        depsgraph.update()
        layer.revision = revision
        return True
