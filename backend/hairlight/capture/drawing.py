"""Draws a snapshot's grooms as strand frames."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

import gpu
import numpy as np

from ..core.frame import OVERVIEW_SIZE, Pixels, StrandFrame, on_grid
from ..core.strands import mean_scale
from ..core.view import Box, Matrix, View, camera_at, facing, sphere_view, transform
from . import shaders
from .grooms import Groom, Snapshot

SAMPLES = 3  # across a pixel
TILE = 1024  # pixels; bounds the GPU memory that supersampling takes
# Toward the lamp, along the camera's axes: above it and to its left.
LAMP = np.array([-0.36, 0.54, 0.76]) / math.hypot(0.36, 0.54, 0.76)
SKY = [
    facing((math.cos(turn) * math.cos(rise), math.sin(turn) * math.cos(rise), math.sin(rise)))
    for turn, rise in zip(np.arange(8) * math.pi / 4, (0.85, -0.1) * 4, strict=True)
]


@dataclass(frozen=True)
class Detail:
    most_points: float  # of a groom; beyond them, a share of its strands stands in for all
    least_width: float  # in samples
    tolerance: float  # how far a ribbon may stray from its curve, in samples


FULL = Detail(math.inf, 1.5, 1.5)
DRAFT = Detail(150_000, 1.5, 3.0)
OVERVIEW = Detail(60_000, 1.5, 3.0)
SHADOW = Detail(50_000, 1.5, 3.0)


class _Target:
    def __init__(self, width: int, height: int, kind: str, has_depth: bool = True) -> None:
        self.size = width, height
        self.color = gpu.types.GPUTexture(self.size, format=kind)
        self.depth = gpu.types.GPUTexture(self.size, format="DEPTH_COMPONENT32F") if has_depth else None
        self.buffer = gpu.types.GPUFrameBuffer(color_slots=self.color, depth_slot=self.depth)

    @contextmanager
    def cleared(self, width: int, height: int) -> Iterator[None]:
        with self.buffer.bind():
            gpu.state.viewport_set(0, 0, width, height)
            self.buffer.clear(color=(0, 0, 0, 0), depth=1.0)
            yield


@dataclass
class _Lighting:
    """What stays the same while the view only pans and zooms."""

    sky: _Target
    lamp: _Target
    axes: Matrix | None = None
    overview: Pixels | None = None


class StrandCamera:
    """Use it where a GPU context is active, and always the same one."""

    def __init__(self) -> None:
        self._lighting: dict[Groom, _Lighting] = {}
        self._samples: _Target | None = None
        self._pixels: _Target | None = None

    def capture(self, snapshot: Snapshot, view: View, detail: Detail = FULL) -> list[tuple[Groom, StrandFrame]]:
        """A frame for each groom that shows in the view."""
        self._lighting = {groom: kept for groom, kept in self._lighting.items() if groom in snapshot.grooms}
        with shaders.state(blend="NONE", depth_test="LESS_EQUAL", depth_mask=True):
            frames = ((groom, self._frame(snapshot, groom, view, detail)) for groom in snapshot.grooms)
            return [(groom, frame) for groom, frame in frames if frame]

    def _frame(self, snapshot: Snapshot, groom: Groom, view: View, detail: Detail) -> StrandFrame | None:
        box = screen_box(groom, view)
        if not (box.width and box.height and view.sees(groom.corners[None])[0]):
            return None
        overview = self._light(snapshot, groom, view.axes)
        pixels = np.empty((box.height, box.width, 4), np.uint8)
        for top, left in product(range(0, box.height, TILE), range(0, box.width, TILE)):
            tile = Box(left, top, min(TILE, box.width - left), min(TILE, box.height - top))
            part = view.cropped(tile._replace(left=box.left + left, top=box.top + top), SAMPLES)
            pixels[tile.slices] = self._shaded(snapshot, groom, part, detail)
        centre = transform(view.to_camera, groom.centre)
        if view.is_perspective:  # the camera may be inside the hair
            centre[2] = min(centre[2], -0.7 * groom.radius)
        zoom = view.focal / (-centre[2] if view.is_perspective else 1) * 2 * groom.radius / OVERVIEW_SIZE
        x, y = view.pixels(transform(np.linalg.inv(view.to_camera), centre))
        return StrandFrame(pixels, (box.left, box.top), overview, (float(x), float(y)), float(zoom)).trimmed()

    def _light(self, snapshot: Snapshot, groom: Groom, axes: Matrix) -> Pixels:
        """Brings the groom's shadow maps up to date, and returns its overview."""
        size = shaders.MAP
        if groom not in self._lighting:
            self._lighting[groom] = _Lighting(_Target(size * len(SKY), size, "R8"), _Target(size, size, "R8"))
            self._shadow(snapshot, groom, self._lighting[groom].sky, SKY)
        lighting = self._lighting[groom]
        if lighting.overview is None or lighting.axes is None or not np.allclose(lighting.axes, axes, 0, 1e-5):
            self._shadow(snapshot, groom, lighting.lamp, [facing(LAMP) @ axes])
            whole = sphere_view(groom.centre, groom.radius, axes, OVERVIEW_SIZE * SAMPLES)
            lighting.axes, lighting.overview = axes, self._shaded(snapshot, groom, whole, OVERVIEW)
        return lighting.overview

    def _shadow(self, snapshot: Snapshot, groom: Groom, target: _Target, directions: list[Matrix]) -> None:
        with target.cleared(*target.size):
            for index, axes in enumerate(directions):
                gpu.state.viewport_set(index * shaders.MAP, 0, shaders.MAP, shaders.MAP)
                view = sphere_view(groom.centre, groom.radius, axes, shaders.MAP)
                _draw(snapshot, groom, view, view, SHADOW)

    def _shaded(self, snapshot: Snapshot, groom: Groom, view: View, detail: Detail) -> Pixels:
        """`view` has a pixel for every sample."""
        width, height = view.width // SAMPLES, view.height // SAMPLES
        if not (self._samples and self._pixels and width <= self._pixels.size[0] and height <= self._pixels.size[1]):
            size = np.maximum((width, height), self._pixels.size if self._pixels else 0).tolist()
            self._samples = _Target(size[0] * SAMPLES, size[1] * SAMPLES, "RGBA16F")
            self._pixels = _Target(size[0], size[1], "RGBA8", has_depth=False)
        hair_view = _hugging(view, [other for other in snapshot.grooms if view.sees(other.corners[None])[0]] or [groom])
        with self._samples.cleared(view.width, view.height):
            _draw(snapshot, groom, view, hair_view, detail)

        to_groom = np.diag([1 / groom.radius] * 3 + [1]) @ camera_at(groom.centre, view.axes)
        lights = [camera_at(np.zeros(3), axes * [[1], [1], [-1]]) for axes in [facing(LAMP), *(SKY @ view.axes.T)]]
        uniforms = [to_groom @ np.linalg.inv(hair_view.to_clip), lights, (*LAMP, 0), (view.width, view.height), SAMPLES]
        lighting, pixels = self._lighting[groom], np.empty((height, width, 4), np.uint8)
        with self._pixels.cleared(width, height):
            textures = {"strands": self._samples.color, "depths": self._samples.depth}
            textures |= {"sky_map": lighting.sky.depth, "lamp_map": lighting.lamp.depth}
            shaders.draw(shaders.square(), shaders.shade(), [*uniforms, 0], **textures)
            data = gpu.types.Buffer("UBYTE", pixels.size, pixels.reshape(-1))
            self._pixels.buffer.read_color(0, 0, width, height, 4, 0, "UBYTE", data=data)
        return pixels[::-1].copy()


def _draw(snapshot: Snapshot, groom: Groom, view: View, hair_view: View, detail: Detail) -> None:
    """Draws `groom`, and all else only to hide it."""
    for solid in snapshot.solids_in(view.clipped(view.clip_range[0], hair_view.clip_range[1])):
        solid.shape.draw(view, hair_view, solid.matrix)
    for drawn in snapshot.grooms:
        if not hair_view.sees(drawn.corners[None])[0]:
            continue
        share = min(1.0, detail.most_points / sum(len(part.shape.strands.points) for part in drawn.parts))
        distance = max(-transform(view.to_camera, drawn.centre)[2] - drawn.radius / 2, drawn.radius / 10)
        scale = view.focal / (distance if view.is_perspective else 1)
        for part in drawn.parts:
            steps = part.shape.steps(scale * mean_scale(part.matrix), detail.tolerance)
            part.shape.draw(hair_view, part.matrix, steps, share, detail.least_width, part.seed, drawn is groom)


def _hugging(view: View, grooms: list[Groom]) -> View:
    """The view with its clip planes drawn in around the hair, which makes depth precise."""
    distances = -transform(view.to_camera, np.concatenate([groom.corners for groom in grooms]))[:, 2]
    margin = 0.1 * max(groom.radius for groom in grooms)
    near, far = view.clip_range
    return view.clipped(max(near, distances.min() - margin), min(far, distances.max() + margin))


def screen_box(groom: Groom, view: View) -> Box:
    if view.is_perspective and transform(view.to_camera, groom.corners)[:, 2].max() >= 0:
        return Box(0, 0, view.width, view.height)
    pixels = view.pixels(groom.corners)
    margin = 0.03 * np.ptp(pixels, axis=0).max()  # curves overshoot their points, and have width
    return on_grid(pixels.min(axis=0) - margin, pixels.max(axis=0) + margin, view.width, view.height)
