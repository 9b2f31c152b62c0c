"""Snapshots. The .blend keeps their styles; their strands and lamps are kept until the file is closed."""

import uuid
from typing import Any

import bpy
import numpy as np

from .capture import settings
from .capture.grooms import DARK, Snapshot
from .capture.lamps import SkyReader, read_lamp
from .core.lights import Lights


class Holdings:
    def __init__(self) -> None:
        # By token. A removed snapshot's stays, since undo may bring it back.
        self.shapes: dict[str, Snapshot] = {}
        self._sky = SkyReader()

    def hold(self, scene: bpy.types.Scene, seen: Snapshot | None) -> Any:
        """Adds a snapshot of the scene's styles, and of the hair as it is `seen`."""
        stored = scene.hairlight
        number = max((other.number for other in stored.snapshots), default=0) + 1
        held = stored.snapshots.add()
        held.number, held.name, held.token = number, f"Snapshot {number}", uuid.uuid4().hex
        settings.copy_style(stored, held.style)
        for item in bpy.data.objects:
            if item.hairlight.use_own_look:
                own = held.own_styles.add()
                own.name = item.name
                settings.copy_style(item.hairlight, own)
        if seen:
            self.shapes[held.token] = seen
        return held

    def restore(self, scene: bpy.types.Scene, held: Any) -> None:
        settings.copy_style(held.style, scene.hairlight)
        for item in bpy.data.objects:
            if own := held.own_styles.get(item.name):
                settings.copy_style(own, item.hairlight)
            if (own or item.name in scene.objects) and item.hairlight.use_own_look != bool(own):
                item.hairlight.use_own_look = bool(own)

    def seen(self, held: Any, live: Snapshot, depsgraph: bpy.types.Depsgraph) -> Snapshot:
        """What to draw for a snapshot, among the meshes that are there now."""
        if held.hold_shape and (then := self.shapes.get(held.token)):
            return Snapshot(then.hair, live.solids, then.lights)
        main, shared = held.style.look.data, settings.style_of(held.style)
        owners = ((bpy.data.objects.get(own.name), own) for own in held.own_styles)
        styles = {item.session_uid: settings.style_of(own, main) for item, own in owners if item}
        hair = [(part, styles.get(part.owner, shared)) for part, _ in live.hair]
        is_lit = any(style.light == "scene" for _, style in hair)
        return Snapshot(hair, live.solids, self._lights(depsgraph) if is_lit else DARK)

    def _lights(self, depsgraph: bpy.types.Depsgraph) -> Lights:
        """The live picture's are read only while it uses them."""
        lamps = [
            read_lamp(instance.object.data, np.array(instance.matrix_world))
            for instance in depsgraph.object_instances
            if instance.object.type == "LIGHT"
        ]
        return Lights(tuple(lamps), self._sky.read(depsgraph.scene_eval.world))
