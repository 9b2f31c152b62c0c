"""A photo with hair on it, of which a changed sketch repaints only what it affects."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce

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
from .windows import (
    NOWHERE,
    bounds,
    coarser,
    enlarged,
    extended,
    grown,
    hull,
    overlap,
    part,
    pieces,
    resampled,
    scaled,
    shrunk,
)

# What is worked on at once, which bounds memory.
DRAWN_MILLIMETERS, DRAWN_PIXELS, FINISHED_PIXELS = 300, 768, 256
THREADS = 4


class Canvas:
    """The picture depends on the photo and the last sketch alone, not on those that came before."""

    def __init__(self, photo: Photo, device: torch.device, stages: int = 2) -> None:
        """With fewer `stages` of the networks, it shows what each of them adds."""
        self.photo, self._painter, self._stages = photo, painter(device), stages
        self._whole = Box(0, 0, *photo.rgb.shape[1::-1])
        self.layer: Pixels = np.zeros((*photo.rgb.shape[:2], 4), np.uint8)  # the hair and its shadow; straight alpha
        self.picture = self._bare(self._whole)
        self._setting: Setting | None = None
        self._draft: _Draft | None = None

    def repaint(self, sketch: Sketch) -> tuple[Box, Pixels]:
        """The box of `picture` that has changed, which may be empty, and a copy of its pixels."""
        sketch.require_size(self._whole[2:])
        if self._setting is None or self._setting.anchor != sketch.anchor:
            self._setting = Setting.of(self.photo.rgb, sketch.anchor)
        habit, setting = Habit.of(sketch, self._setting.softness), self._setting
        maps = Maps.of(sketch, habit, setting)
        draft, stale = self._draft, NOWHERE
        if not draft or (draft.habit, draft.setting, draft.refinement.color) != (habit, setting, sketch.color):
            stale = draft.extent if draft else NOWHERE
            refinement = Refinement(self._painter, sketch.color, sketch.seed, self._stages)
            draft = self._draft = _Draft(self.photo, habit, setting, refinement)
        stale = overlap(hull(stale, draft.update(maps)), self._whole)
        changed = _changes(partial(self._finish, draft), pieces(stale, FINISHED_PIXELS))
        return changed, self.picture[changed.slices].copy()

    def _finish(self, draft: "_Draft", box: Box) -> Box:
        changed = _store(draft.layer(box), self.layer, box)
        if changed.width:
            self.picture[changed.slices] = over(self.layer[changed.slices], self._bare(changed))
        return changed

    def _bare(self, box: Box) -> Pixels:
        pixels = cv2.cvtColor(self.photo.rgb[box.slices], cv2.COLOR_RGB2RGBA)
        if self.photo.alpha is not None:
            pixels[..., 3] = self.photo.alpha[box.slices]
        return np.asarray(pixels)


class _Draft:
    """The draft and its refinement, for one choice of all the settings that concern the whole."""

    def __init__(self, photo: Photo, habit: Habit, setting: Setting, refinement: Refinement) -> None:
        self.photo, self.habit, self.setting, self.refinement = photo, habit, setting, refinement
        self.maps = Maps.empty()
        self.extent = NOWHERE  # in the photo, of all that has been drawn
        self.whole = coarser(Box(0, 0, *photo.rgb.shape[1::-1]), habit.zoom)
        self.margin = blur_margin(habit, setting) * habit.shrink
        self.pixels = np.zeros((self.whole.height, self.whole.width, 4), np.uint8)  # premultiplied
        self.cover = np.zeros(self.pixels.shape[:2], np.uint8)  # of the hairs alone

    def update(self, maps: Maps) -> Box:
        """Returns the box of the photo in which the layer may have changed."""
        habit, cells = self.habit, maps.changed_from(self.maps)
        painted, self.maps = hull(maps.box, self.maps.box), maps
        if not cells.width:
            return NOWHERE
        cells = overlap(grown(cells, math.ceil(habit.influence * habit.millimeter / habit.cell) + 1), painted)
        window = overlap(grown(coarser(scaled(cells, habit.cell), habit.zoom), self.margin), self.whole)
        side = min(math.ceil(DRAWN_MILLIMETERS * habit.millimeter / habit.zoom) + 32, DRAWN_PIXELS)
        changed = _changes(self._redraw, pieces(window, side))
        if not changed.width:
            return NOWHERE
        self.refinement.update(coarser(changed, habit.shrink), self._reduced)
        self.extent = hull(self.extent, scaled(grown(changed, 1), habit.zoom))
        return overlap(scaled(grown(changed, (TILE + 1) * habit.shrink), habit.zoom), self.extent)

    def layer(self, box: Box) -> Pixels:
        zoom, pixel = self.habit.zoom, self.habit.zoom * self.habit.shrink
        drawn, small = grown(coarser(box, zoom), 1), grown(coarser(box, pixel), 1)
        draft = part(enlarged(extended(self.pixels, drawn), zoom), scaled(drawn, zoom), box)
        if not draft.any():
            return draft
        gain = resampled(np.exp(np.moveaxis(self.refinement.gain(small), 2, 0)), small, box, 1 / pixel)
        return finished(draft, gain, self.setting, box)

    def _redraw(self, box: Box) -> Box:
        habit, maps = self.habit, self.maps
        around = overlap(grown(coarser(scaled(grown(box, self.margin), habit.zoom), habit.cell), 6), maps.box)
        if part(maps.values, maps.box, around).any():
            pixels, cover = draw(maps, habit, self.setting, box)
        else:
            pixels, cover = np.zeros_like(self.pixels[box.slices]), np.zeros_like(self.cover[box.slices])
        return hull(_store(pixels, self.pixels, box), _store(cover, self.cover, box))

    def _reduced(self, tile: Box) -> tuple[Floats, Floats]:
        def reduced(image: Pixels, factor: int) -> Floats:
            return shrunk(extended(image, scaled(tile, factor)), factor) / np.float32(255)

        draft, cover = reduced(self.pixels, self.habit.shrink), reduced(self.cover, self.habit.shrink)
        photo = reduced(self.photo.rgb, self.habit.zoom * self.habit.shrink)
        return draft[..., :3] + photo * (1 - draft[..., 3:]), cover


def _changes(work: Callable[[Box], Box], boxes: Iterable[Box]) -> Box:
    with ThreadPoolExecutor(min(torch.get_num_threads(), THREADS)) as pool:
        return reduce(hull, pool.map(work, boxes), NOWHERE)


def _store(new: Pixels, image: Pixels, box: Box) -> Box:
    """Puts one byte or four a pixel into a box of an image, and returns the part of it that has changed."""
    differing = new != image[box.slices]
    image[box.slices] = new
    return bounds(differing if new.ndim == 2 else differing.view(np.uint32)[..., 0] > 0, box)
