"""A photo with hair on it, of which a changed sketch repaints only what it affects."""

import math

import cv2
import numpy as np
import torch

from ..core.frame import Pixels
from ..core.sketch import Sketch
from ..core.strands import Floats
from ..core.view import Box
from ..photos import Photo
from .compositing import finished, over
from .draft import blur_margin, draw
from .habit import Habit
from .maps import Maps
from .networks import painter
from .refining import TILE, Refinement
from .setting import Setting
from .windows import NOWHERE, bounds, coarser, enlarged, extended, grown, hull, overlap, part, pieces, scaled, shrunk

PIECE_MILLIMETERS = 300  # what is drawn at once, which bounds memory
PIECE_PIXELS = 1024
FINISHED_PIXELS = 256


class Canvas:
    """The picture depends on the photo and the last sketch alone, not on those that came before."""

    def __init__(self, photo: Photo, device: torch.device) -> None:
        self.photo, self._painter = photo, painter(device)
        self._whole = Box(0, 0, *photo.rgb.shape[1::-1])
        self.layer: Pixels = np.zeros((*photo.rgb.shape[:2], 4), np.uint8)  # the hair and its shadow; straight alpha
        self.picture: Pixels = cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2RGBA)
        if photo.alpha is not None:
            self.picture[..., 3] = photo.alpha
        self._setting: Setting | None = None
        self._work: _Work | None = None

    def repaint(self, sketch: Sketch) -> tuple[Box, Pixels]:
        """The box of `picture` that has changed, which may be empty, and a copy of its pixels."""
        sketch.require_size(self._whole[2:])
        if self._setting is None or self._setting.anchor != sketch.anchor:
            self._setting = Setting.of(self.photo.rgb, sketch.anchor)
        habit, setting = Habit.of(sketch), self._setting
        maps = Maps.of(sketch, habit, setting)
        work, stale = self._work, NOWHERE
        if not work or (work.habit, work.setting, work.refinement.color) != (habit, setting, sketch.color):
            stale = bounds(self.layer[..., 3]) if work else NOWHERE
            work = _Work(self.photo, habit, setting, Refinement(self._painter, sketch.color, sketch.seed))
        self._work = work
        changed = NOWHERE
        for box in pieces(overlap(hull(stale, work.update(maps)), self._whole), FINISHED_PIXELS):
            layer = work.layer(box)
            differing = bounds(layer.view(np.uint32)[..., 0] != self.layer[box.slices].view(np.uint32)[..., 0], box)
            if differing.width:
                alpha = None if self.photo.alpha is None else self.photo.alpha[box.slices]
                self.layer[box.slices], self.picture[box.slices] = layer, over(layer, self.photo.rgb[box.slices], alpha)
                changed = hull(changed, differing)
        return changed, self.picture[changed.slices].copy()


class _Work:
    """The draft and its refinement, for one choice of all the settings that concern the whole."""

    def __init__(self, photo: Photo, habit: Habit, setting: Setting, refinement: Refinement) -> None:
        self.photo, self.habit, self.setting, self.refinement = photo, habit, setting, refinement
        self.maps = Maps.empty()
        self.whole = coarser(Box(0, 0, *photo.rgb.shape[1::-1]), habit.zoom)
        self.draft = np.zeros((self.whole.height, self.whole.width, 4), np.uint8)  # premultiplied
        self.cover = np.zeros(self.draft.shape[:2], np.uint8)  # of the hairs alone

    def update(self, maps: Maps) -> Box:
        """Returns the box of the photo in which the layer may have changed."""
        habit, cells = self.habit, maps.changed_from(self.maps)
        painted, self.maps = hull(maps.box, self.maps.box), maps
        if not cells.width:
            return NOWHERE
        affected = overlap(grown(cells, math.ceil(habit.influence * habit.millimeter / habit.cell) + 1), painted)
        window = overlap(grown(self._drawn(affected), blur_margin(habit, self.setting) * habit.shrink), self.whole)
        side = min(math.ceil(PIECE_MILLIMETERS * habit.millimeter / habit.zoom), PIECE_PIXELS)
        changed = NOWHERE
        for box in pieces(window, side):
            draft, cover = draw(maps, habit, self.setting, box)
            differing = (draft.view(np.uint32) != self.draft[box.slices].view(np.uint32))[..., 0]
            changed = hull(changed, bounds(differing | (cover != self.cover[box.slices]), box))
            self.draft[box.slices], self.cover[box.slices] = draft, cover
        if not changed.width:
            return NOWHERE
        self.refinement.update(coarser(changed, habit.shrink), self._reduced)
        return scaled(
            grown(overlap(grown(changed, (TILE + 1) * habit.shrink), hull(self._drawn(painted), changed)), 2),
            habit.zoom,
        )

    def layer(self, box: Box) -> Pixels:
        zoom, shrink = self.habit.zoom, self.habit.shrink
        drawn = grown(coarser(box, zoom), 1)
        draft = extended(self.draft, drawn)
        if not draft.any():
            return np.zeros((box.height, box.width, 4), np.uint8)
        small = grown(coarser(box, zoom * shrink), 1)
        gain = part(enlarged(np.exp(self.refinement.gain(small)), zoom * shrink), scaled(small, zoom * shrink), box)
        full = part(enlarged(draft * np.float32(1 / 255), zoom), scaled(drawn, zoom), box)
        return finished(full, gain, self.setting, box)

    def _drawn(self, cells: Box) -> Box:
        return coarser(scaled(cells, self.habit.cell), self.habit.zoom)

    def _reduced(self, tile: Box) -> tuple[Floats, Floats]:
        zoom, shrink = self.habit.zoom, self.habit.shrink
        draft, cover = (
            shrunk(extended(image, scaled(tile, shrink)), shrink) / np.float32(255)
            for image in (self.draft, self.cover)
        )
        photo = shrunk(extended(self.photo.rgb, scaled(tile, zoom * shrink)), zoom * shrink) / np.float32(255)
        return draft[..., :3] + photo * (1 - draft[..., 3:]), cover
