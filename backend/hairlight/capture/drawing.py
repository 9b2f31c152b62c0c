"""Draws a snapshot's grooms as strand frames."""

import math
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import gpu
import numpy as np
from numpy.typing import NDArray

from ..core.frame import OVERVIEW_SIZE, Pixels, StrandFrame, on_grid
from ..core.lights import MOST_LAMPS, SKY
from ..core.strands import mean_scale
from ..core.view import Box, View, camera_at, sphere_view, transform
from . import shaders
from .geometry import Detail
from .grooms import Groom, Snapshot
from .lighting import Lighting
from .shaders import MAP

SAMPLES = 3  # across a pixel
TILE = 1024  # pixels; bounds the GPU memory that supersampling takes
FULL = Detail(math.inf, 1.5, 1.5)
DRAFT = Detail(150_000, 1.5, 3.0)
OVERVIEW = Detail(60_000, 1.5, 3.0)
SHADOW = Detail(50_000, 1.5, 3.0)
# The outputs of shade.frag, in order.
OUTPUTS = {"pixels": "RGBA8", "dye": "RGBA8", "light_color": "RGBA8", "height": "R32F", "orientation": "RGBA8"}


class _Target:
    def __init__(self, width: int, height: int, kinds: Sequence[str] = ("R8",), has_depth: bool = True) -> None:
        self.size = width, height
        self.colors = [gpu.types.GPUTexture(self.size, format=kind) for kind in kinds]
        self.depth = gpu.types.GPUTexture(self.size, format="DEPTH_COMPONENT32F") if has_depth else None
        self.buffer = gpu.types.GPUFrameBuffer(color_slots=self.colors, depth_slot=self.depth)

    @contextmanager
    def cleared(self, width: int, height: int) -> Iterator[None]:
        with self.buffer.bind():
            gpu.state.viewport_set(0, 0, width, height)
            self.buffer.clear(color=(0, 0, 0, 0), depth=1.0)
            yield

    def read(self, name: str, width: int, height: int) -> NDArray[Any]:
        """One of OUTPUTS, top row first."""
        channels, kind, dtype = (4, "UBYTE", np.uint8) if OUTPUTS[name] == "RGBA8" else (1, "FLOAT", np.float32)
        pixels = np.empty((height, width, channels), dtype)
        data = gpu.types.Buffer(kind, pixels.size, pixels.reshape(-1))
        self.buffer.read_color(0, 0, width, height, channels, list(OUTPUTS).index(name), kind, data=data)
        return pixels[::-1]


@dataclass
class _Kept:
    """What stays the same for a groom while the view only pans and zooms, each with what it was drawn for."""

    sky: _Target = field(default_factory=lambda: _Target(MAP * len(SKY), MAP))
    lamps: _Target = field(default_factory=lambda: _Target(MAP * MOST_LAMPS, MAP))
    overview: Pixels = field(default_factory=lambda: np.empty(0, np.uint8))
    keys: dict[str, Hashable] = field(default_factory=dict)

    def needs(self, name: str, key: Hashable) -> bool:
        is_stale, self.keys[name] = self.keys.get(name) != key, key
        return is_stale


class StrandCamera:
    """Use it where a GPU context is active, and always the same one."""

    def __init__(self) -> None:
        self._kept: list[_Kept] = []
        self._targets: tuple[_Target, _Target] | None = None

    def capture(
        self, snapshot: Snapshot, view: View, detail: Detail = FULL, extras: Collection[str] = ()
    ) -> list[tuple[Groom, StrandFrame]]:
        """A frame for each groom that shows in the view. `extras` may name its `depth` and `orientation`."""
        boxes = {groom: screen_box(groom, view) for groom in snapshot.grooms_in(view)}
        boxes = {groom: box for groom, box in boxes.items() if box.width and box.height}
        frames = []
        with shaders.state(blend="NONE", depth_test="LESS_EQUAL", depth_mask=True):
            self._kept = self._kept[: len(boxes)] + [_Kept() for _ in range(len(boxes) - len(self._kept))]
            for (groom, box), kept in zip(boxes.items(), self._kept, strict=True):
                shot = _Pass(snapshot, groom, Lighting.of(groom, snapshot.lights, view.axes), kept)
                self._prepare(shot, view)
                if frame := self._frame(shot, view, box, detail, extras).trimmed():
                    frames.append((groom, frame))
        return frames

    def _prepare(self, shot: "_Pass", view: View) -> None:
        """Brings the groom's shadow maps and overview up to date."""
        groom, kept = shot.groom, shot.kept
        shapes = shot.snapshot.shape_key, tuple(part.key for part in groom.parts)
        if kept.needs("sky", shapes):
            shot.draw_shadows(kept.sky, [sphere_view(groom.centre, groom.radius, axes, MAP) for axes in SKY])
        if kept.needs("lamps", (shapes, shot.lighting.lights.lamps)):
            shot.draw_shadows(kept.lamps, shot.lighting.shadow_views(groom))
        if kept.needs("overview", (shapes, shot.lighting.lights, groom.style.gloss, tuple(view.axes.round(5).flat))):
            whole = sphere_view(groom.centre, groom.radius, view.axes, OVERVIEW_SIZE * SAMPLES)
            kept.overview = self._shaded(shot, whole, OVERVIEW, ["pixels"])["pixels"].copy()

    def _frame(self, shot: "_Pass", view: View, box: Box, detail: Detail, extras: Collection[str]) -> StrandFrame:
        groom, lighting = shot.groom, shot.lighting
        wanted = True, groom.is_dyed, lighting.brightness is not None, "depth" in extras, "orientation" in extras
        names = [name for name, is_wanted in zip(OUTPUTS, wanted, strict=True) if is_wanted]
        images: dict[str, NDArray[Any]] = {}
        for top, left in product(range(0, box.height, TILE), range(0, box.width, TILE)):
            tile = Box(left, top, min(TILE, box.width - left), min(TILE, box.height - top))
            part = view.cropped(tile._replace(left=box.left + left, top=box.top + top), SAMPLES)
            for name, pixels in self._shaded(shot, part, detail, names).items():
                if name not in images:
                    images[name] = np.empty((box.height, box.width, pixels.shape[2]), pixels.dtype)
                images[name][tile.slices] = pixels
        centre = transform(view.to_camera, groom.centre)
        depth = np.minimum(-centre[2] - groom.radius * images["height"][..., 0], 1e10) if "depth" in extras else None
        if view.is_perspective:  # the camera may be inside the hair
            centre[2] = min(centre[2], -0.7 * groom.radius)
        zoom = view.focal / (-centre[2] if view.is_perspective else 1) * 2 * groom.radius / OVERVIEW_SIZE
        x, y = view.pixels(transform(np.linalg.inv(view.to_camera), centre)).tolist()
        placement = (box.left, box.top), shot.kept.overview, (x, y), float(zoom)
        light = lighting.agreement, lighting.brightness, images.get("light_color")
        return StrandFrame(images["pixels"], *placement, *light, images.get("dye"), depth, images.get("orientation"))

    def _shaded(self, shot: "_Pass", view: View, detail: Detail, names: list[str]) -> dict[str, NDArray[Any]]:
        """`view` has a pixel for every sample."""
        groom, width, height = shot.groom, view.width // SAMPLES, view.height // SAMPLES
        size = tuple(np.maximum((width, height), self._targets[1].size if self._targets else 0).tolist())
        if not self._targets or size != self._targets[1].size:
            samples = _Target(size[0] * SAMPLES, size[1] * SAMPLES, ["RGBA16F", "RGBA8"])
            self._targets = samples, _Target(size[0], size[1], list(OUTPUTS.values()), has_depth=False)
        samples, pixels = self._targets
        hair_view = _hugging(view, shot.snapshot.grooms_in(view) or [groom])
        with samples.cleared(view.width, view.height):
            shot.draw(view, hair_view, detail)

        to_groom = np.diag([1 / groom.radius] * 3 + [1]) @ camera_at(groom.centre, view.axes)
        uniforms = [to_groom @ np.linalg.inv(hair_view.to_clip), *shot.lighting.uniforms(groom, view.axes)]
        textures = {"strands": samples.colors[0], "strand_dyes": samples.colors[1], "depths": samples.depth}
        textures |= {"sky_map": shot.kept.sky.depth, "lamp_map": shot.kept.lamps.depth}
        with pixels.cleared(width, height):
            shaders.draw(shaders.square(), shaders.shade(), [*uniforms, (view.width, view.height), SAMPLES], **textures)
            return {name: pixels.read(name, width, height) for name in names}


@dataclass(frozen=True)
class _Pass:
    """One groom to draw. All else in the scene only hides it."""

    snapshot: Snapshot
    groom: Groom
    lighting: Lighting
    kept: _Kept

    def draw(self, view: View, hair_view: View, detail: Detail) -> None:
        for solid in self.snapshot.solids_in(view.clipped(view.clip_range[0], hair_view.clip_range[1])):
            solid.shape.draw(view, hair_view, solid.matrix)
        for drawn in self.snapshot.grooms_in(hair_view):
            share = min(1.0, detail.most_points / sum(len(part.shape.strands.points) for part in drawn.parts))
            distance = max(-transform(view.to_camera, drawn.centre)[2] - drawn.radius / 2, drawn.radius / 10)
            scale = view.focal / (distance if view.is_perspective else 1)
            style = drawn.style if drawn is self.groom else None
            for part in drawn.parts:
                steps = part.shape.steps(scale * mean_scale(part.matrix), detail.tolerance)
                part.shape.draw(hair_view, part.matrix, steps, share, detail.least_width, part.seed, style)

    def draw_shadows(self, target: _Target, views: list[View]) -> None:
        with target.cleared(*target.size):
            for index, view in enumerate(views):
                gpu.state.viewport_set(index * MAP, 0, MAP, MAP)
                self.draw(view, view.clipped(-self.groom.radius, self.groom.radius), SHADOW)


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
