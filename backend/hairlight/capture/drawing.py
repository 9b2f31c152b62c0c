"""Draws a snapshot's grooms as strand frames."""

import math
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.frame import OVERVIEW_SIZE, Pixels, StrandFrame, on_grid
from ..core.lights import MOST_LAMPS, SKY
from ..core.view import Box, View, camera_at, sphere_view, transform
from . import shaders
from .geometry import Detail
from .grooms import Groom, Snapshot
from .lighting import Lighting
from .passes import Pass
from .shaders import MAP
from .targets import OUTPUTS, Canvas, Target

TILE = 1024  # pixels; bounds the GPU memory that supersampling takes
FULL = Detail(math.inf, 1.5, 1.5)
DRAFT = Detail(130_000, 1.1, 3.0, samples=2, is_rough=True)
# For a full frame, and for a draft.
OVERVIEW = Detail(60_000, 1.5, 3.0), Detail(15_000, 1.5, 2.0, samples=2, is_rough=True)
SHADOW = Detail(50_000, 1.5, 3.0), Detail(15_000, 1.5, 2.5, is_rough=True)
ROUGHLY_LIT = 2  # samples of a pixel
MOSTLY = 0.75  # of a groom in view


@dataclass
class _Kept:
    """What was last drawn of a groom, and what for. All but the frames stay while the view only pans and zooms."""

    sky: Target = field(default_factory=lambda: Target(MAP * len(SKY), MAP))
    lamps: Target = field(default_factory=lambda: Target(MAP * MOST_LAMPS, MAP))
    overview: Pixels = field(default_factory=lambda: np.empty(0, np.uint8))
    keys: dict[str, Hashable] = field(default_factory=dict)
    frames: dict[Detail, tuple[Hashable, StrandFrame | None]] = field(default_factory=dict)

    def needs(self, name: str, key: Hashable, is_rough: bool) -> bool:
        """What was drawn for a full frame does for a draft too."""
        if self.keys.get(name) in ((key, False), (key, is_rough)):
            return False
        self.keys[name] = key, is_rough
        return True


@dataclass(frozen=True)
class _Shot(Pass):
    lighting: Lighting
    light_uniforms: list
    kept: _Kept

    @property
    def shapes(self) -> Hashable:
        return self.snapshot.shape_key, tuple(part.key for part in self.groom.parts)


class StrandCamera:
    """Use it where a GPU context is active, and always the same one."""

    def __init__(self) -> None:
        self._kept: list[_Kept] = []
        self._canvases: dict[Hashable, Canvas] = {}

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
                lighting = Lighting.of(groom, snapshot.lights, view.axes)
                shot = _Shot(snapshot, groom, lighting, lighting.uniforms(groom, view.axes), kept)
                if frame := self._latest(shot, view, box, detail, extras):
                    frames.append((groom, frame))
        return frames

    def _latest(self, shot: _Shot, view: View, box: Box, detail: Detail, extras: Collection[str]) -> StrandFrame | None:
        """Most of a style is the renderer's business, so a change to it needs no drawing."""
        style, frames = shot.groom.style, shot.kept.frames
        key = shot.shapes, view.key, shot.lighting, style.gloss, style.root, style.tip, tuple(extras)
        for candidate in (FULL, detail) if detail.is_rough else (detail,):
            if candidate in frames and frames[candidate][0] == key:
                return frames[candidate][1]
        self._prepare(shot, view, detail.is_rough)
        frames[detail] = key, self._frame(shot, view, box, detail, extras).trimmed()
        return frames[detail][1]

    def _prepare(self, shot: _Shot, view: View, is_rough: bool) -> None:
        """Brings the groom's shadow maps and overview up to date."""
        groom, kept, lights, shapes = shot.groom, shot.kept, shot.lighting.lights, shot.shapes
        if kept.needs("sky", shapes, is_rough):
            views = [sphere_view(groom.centre, groom.radius, axes, MAP) for axes in SKY]
            shot.draw_shadows(kept.sky, views, SHADOW[is_rough])
        # The colors of a close view hang on the overview, so they would jump when a rough one is replaced.
        is_rough = is_rough and bool(view.sees(groom.sample[::16, None]).mean() > MOSTLY)
        if kept.needs("lamps", (shapes, lights.lamps), is_rough):
            shot.draw_shadows(kept.lamps, shot.lighting.shadow_views(groom), SHADOW[is_rough])
        seen = kept.keys["sky"], kept.keys["lamps"], lights, groom.style.gloss, tuple(view.axes.round(5).flat)
        if kept.needs("overview", seen, is_rough):
            whole = sphere_view(groom.centre, groom.radius, view.axes, OVERVIEW_SIZE * OVERVIEW[is_rough].samples)
            kept.overview = self._shaded(shot, whole, OVERVIEW[is_rough], ["pixels"])["pixels"].copy()

    def _frame(self, shot: _Shot, view: View, box: Box, detail: Detail, extras: Collection[str]) -> StrandFrame:
        groom, lighting = shot.groom, shot.lighting
        wanted = True, groom.is_dyed, lighting.brightness is not None, "depth" in extras, "orientation" in extras
        names = [name for name, is_wanted in zip(OUTPUTS, wanted, strict=True) if is_wanted]
        images: dict[str, NDArray[Any]] = {}
        for top, left in product(range(0, box.height, TILE), range(0, box.width, TILE)):
            tile = Box(left, top, min(TILE, box.width - left), min(TILE, box.height - top))
            part = view.cropped(tile._replace(left=box.left + left, top=box.top + top), detail.samples)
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

    def _shaded(self, shot: _Shot, view: View, detail: Detail, names: list[str]) -> dict[str, NDArray[Any]]:
        """`view` has a pixel for every sample."""
        groom, width, height = shot.groom, view.width // detail.samples, view.height // detail.samples
        canvas = self._canvas(width, height, detail, groom.is_dyed, list(OUTPUTS).index(names[-1]) + 1)
        hair_view = _hugging(view, shot.snapshot.grooms_in(view) or [groom])
        shot.draw(canvas, view, hair_view, detail)

        to_groom = np.diag([1 / groom.radius] * 3 + [1]) @ camera_at(groom.centre, view.axes)
        uniforms = [to_groom @ np.linalg.inv(hair_view.to_clip), *shot.light_uniforms]
        uniforms += [ROUGHLY_LIT if detail.is_rough else detail.samples**2, (view.width, view.height)]
        samples = canvas.samples
        textures = {"strands": samples.colors[0], "strand_dyes": samples.colors[-1], "depths": samples.depth}
        textures |= {"sky_map": shot.kept.sky.depth, "lamp_map": shot.kept.lamps.depth}
        with canvas.pixels.bound(width, height):
            shaders.draw(
                shaders.square(), shaders.shade(detail.samples, len(shot.lighting.lights.lamps)), uniforms, **textures
            )
            return {name: canvas.pixels.read(name, width, height) for name in names}

    def _canvas(self, width: int, height: int, detail: Detail, *kind: Any) -> Canvas:
        """Each detail has its own, since clearing a full frame's would cost more than drawing an overview."""
        key = detail, kind
        size = self._canvases[key].size if key in self._canvases else (0, 0)
        if width > size[0] or height > size[1]:
            self._canvases[key] = Canvas((max(width, size[0]), max(height, size[1])), detail.samples, *kind)
        return self._canvases[key]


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
