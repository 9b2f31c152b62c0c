"""The hair of one frame. Blur is the mean of pictures from across the aperture and the shutter's time."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ...core.frame import Pixels, StrandFrame
from ...core.style import Style
from ...core.view import Box, Matrix, View, transform
from ..drawing import StrandCamera
from ..grooms import Snapshot
from ..headless import Seek, during_shutter
from ..scene import SceneReader
from . import optics
from .backdrop import HairSources
from .film import FAR, Film, HairLayer

Restyle = Callable[[Style], Style]
Paint = Callable[[list[tuple[StrandFrame, Style]]], tuple[Box, Pixels]]

MOST_SAMPLES = 32
LEAST_LENS_SAMPLES = 16  # even hair in focus may be hidden by something that is not
SPACING = 1.5  # pixels between samples at which they merge


class Moments:
    """The scene and its camera at any time around a frame."""

    def __init__(self, scene: bpy.types.Scene, restyle: Restyle, reader: SceneReader | None = None) -> None:
        """`reader` has the same `restyle`, and has read this frame already."""
        self.reader = reader or SceneReader(restyle)
        self.shutter = optics.shutter_times(scene)
        # Within the shutter's time a marker may cut to another camera, which must not show.
        self._camera, self._size = scene.camera, optics.picture_size(scene)
        self._has_lens = optics.shows_depth_of_field(scene)

    @contextmanager
    def within(self, depsgraph: bpy.types.Depsgraph, seek: Seek) -> Iterator[None]:
        self._depsgraph, self._seek = depsgraph, seek
        try:
            yield
        finally:
            self.reader.release()

    def at(self, time: float | None = None) -> tuple[Snapshot, View, optics.Lens | None]:
        """With no time, as last evaluated: at first, on the frame."""
        if time is not None:
            self._seek(time)
            self.reader.note_all_edited()
        camera = self._camera.evaluated_get(self._depsgraph)
        view = optics.camera_view(self._depsgraph, camera, self._size)
        return self.reader.read(self._depsgraph), view, optics.Lens.of(camera) if self._has_lens else None


def expose(
    scene: bpy.types.Scene, restyle: Restyle, paint: Paint, reader: SceneReader | None = None
) -> tuple[HairLayer | None, HairSources]:
    moments = Moments(scene, restyle, reader)

    def draw(depsgraph: bpy.types.Depsgraph, seek: Seek) -> tuple[HairLayer | None, HairSources]:
        with moments.within(depsgraph, seek):
            snapshot, view, lens = moments.at()
            sources = HairSources.of(moments.reader, snapshot)
            return _accumulate(moments, snapshot, view, lens, paint) if snapshot.grooms else None, sources

    return during_shutter(scene, draw)


def _accumulate(
    moments: Moments, snapshot: Snapshot, view: View, lens: optics.Lens | None, paint: Paint
) -> HairLayer | None:
    travel = max((_travel(snapshot, view, *moments.at(time)[:2]) for time in moments.shutter), default=0.0)
    count = _sample_count(snapshot, view, lens, travel)
    film, camera = Film(view.width, view.height), StrandCamera()
    for index, point in enumerate(optics.aperture_points(count)):
        seen, sharp, own_lens = snapshot, view, lens
        if travel:
            seen, sharp, own_lens = moments.at(float(np.interp(index + 0.5, (0, count), moments.shutter)))
        drawn = camera.capture(seen, own_lens.through(sharp, point) if own_lens else sharp, extras=["depth"])
        if drawn:
            box, pixels = paint([(frame, groom.style) for groom, frame in drawn])
            film.add(box, pixels, [frame for _, frame in drawn], 1 / count)
    if not lens:
        return film.developed()
    # Each sample stands for a cell of the aperture. Far out of focus the cell spans pixels, which a blur fills.
    cells = np.where(film.depth < FAR, lens.blur(view, film.depth), 0) * math.sqrt(math.pi / count)
    return film.developed((cells - 0.5).clip(0).astype(np.float32))


def _sample_count(snapshot: Snapshot, view: View, lens: optics.Lens | None, travel: float) -> int:
    count = max(2 * travel / SPACING, 2) if travel else 1
    if lens:
        distances = -transform(view.to_camera, np.concatenate([groom.sample for groom in snapshot.grooms]))[:, 2]
        count = max(count, LEAST_LENS_SAMPLES, math.pi * (lens.blur(view, distances).max() / SPACING) ** 2)
    return math.ceil(min(count, MOST_SAMPLES))


def _travel(snapshot: Snapshot, view: View, other: Snapshot, other_view: View) -> float:
    """The most pixels that the hair, or a mesh that may hide it, moves between two moments; zero if too few to see."""
    here, there = _landmarks(snapshot), _landmarks(other)
    if here.shape != there.shape:
        return math.inf
    is_ahead = transform(view.to_camera, here)[:, 2] < 0
    moves = np.linalg.norm(view.pixels(here[is_ahead]) - other_view.pixels(there[is_ahead]), axis=1)
    most = float(moves.max(initial=0))
    return most if most > 0.2 else 0.0


def _landmarks(snapshot: Snapshot) -> Matrix:
    hair = [transform(part.matrix, part.shape.sample.points) for part, _ in snapshot.hair]
    return np.concatenate([np.empty((0, 3)), *hair, *(solid.corners for solid in snapshot.solids)])
