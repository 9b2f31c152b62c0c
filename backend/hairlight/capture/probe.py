"""Measures the color of hair in tiny Cycles renders of a copy of its scene."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
import numpy as np

from ..core.errors import HairlightError
from ..core.strands import Floats
from ..core.view import Matrix, camera_at, facing
from .grooms import Groom
from .hair_material import build_matte

SIDE, SAMPLES = 36, 48
# A mean on screen depends on how much each pixel blurs, so the few pixels are as narrow as in a picture this wide.
PORTRAIT_SIDE = 600
FEWEST_PIXELS = 8


class Probe:
    def __init__(self, scene: bpy.types.Scene, layer: str, image: bpy.types.Image) -> None:
        """`image` reads the scene's output file. Loading it anew each time would make Cycles build the scene again."""
        self._scene, self._layer, self._image = scene, layer, image
        self._hair = np.zeros(SIDE * SIDE, bool)

    def aim(self, groom: Groom, axes: Matrix, materials: Sequence[bpy.types.Material]) -> bool:
        """Finds the pixels that `materials` fill, and empties those. False if none shows, along `axes` or against."""
        camera = self._scene.camera
        camera.data.ortho_scale = 2 * groom.radius
        camera.data.clip_start, camera.data.clip_end = groom.radius / 100, 10 * groom.radius
        for seen in (axes, facing(-axes[2])):
            camera.matrix_world = np.linalg.inv(camera_at(groom.centre + 1.2 * groom.radius * seen[2], seen)).T.tolist()
            alphas = []
            for is_cut_out in (False, True):
                for material in materials:
                    build_matte(material, is_cut_out)
                alphas.append(self._render()[:, 3])
            coverage = alphas[0] - alphas[1]
            if len(covered := coverage[coverage > 0.1]) >= FEWEST_PIXELS:
                # Sparse hair fills no pixel.
                self._hair = coverage >= min(0.95, np.quantile(covered, 0.75))
                return True
        return False

    def color(self) -> Matrix:
        """The hair's mean sRGB color, through the scene's view transform."""
        return self._render()[self._hair, :3].mean(axis=0, dtype=float)

    def _render(self) -> Floats:
        bpy.ops.render.render(scene=self._scene.name, layer=self._layer, write_still=True)
        self._image.reload()
        pixels = np.empty((SIDE * SIDE, 4), np.float32)
        self._image.pixels.foreach_get(pixels.ravel())
        return pixels


@contextmanager
def probing(scene: bpy.types.Scene, layer: str) -> Iterator[Probe]:
    """The copy shares the scene's objects and world, and has its own settings, camera and render result."""
    if not hasattr(scene, "cycles"):
        raise HairlightError("Cycles is turned off in the preferences, under Add-ons.")
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory())
        lens = bpy.data.cameras.new("Hairlight Probe")
        cleanup.callback(bpy.data.cameras.remove, lens)  # and its object with it
        copy = scene.copy()
        cleanup.callback(bpy.data.scenes.remove, copy)
        copy.animation_data_clear()
        copy.timeline_markers.clear()
        lens.type, copy.camera = "ORTHO", bpy.data.objects.new(lens.name, lens)
        copy.collection.objects.link(copy.camera)
        _set_up_render(copy, Path(folder) / "probe.png")
        # Turning it off frees what Cycles kept.
        cleanup.callback(setattr, copy.render, "use_persistent_data", False)
        copy.view_layers[layer].material_override, copy.view_layers[layer].samples = None, 0
        image = bpy.data.images.new(lens.name, SIDE, SIDE, alpha=True)
        cleanup.callback(bpy.data.images.remove, image)
        image.source, image.filepath = "FILE", copy.render.filepath
        for result in (each for each in bpy.data.images if each.type == "RENDER_RESULT"):
            cleanup.callback(setattr, result.render_slots, "active_index", result.render_slots.active_index)
            _select_latest_slot(result, scene, copy)
        yield Probe(copy, layer, image)


def _select_latest_slot(result: bpy.types.Image, scene: bpy.types.Scene, copy: bpy.types.Scene) -> None:
    """Rendering the copy into any other slot would empty that one. It is the one that only `scene` has a picture in."""

    def has_picture(viewer: bpy.types.Scene) -> bool:
        try:
            result.save_render(copy.render.filepath, scene=viewer)
        except RuntimeError:
            return False
        return True

    slots, active = result.render_slots, result.render_slots.active_index
    for index in dict.fromkeys([active, *range(len(slots))]):
        slots.active_index = index
        if not has_picture(copy) and has_picture(scene):
            return
    slots.active_index = active


def _set_up_render(scene: bpy.types.Scene, path: Path) -> None:
    """Bounces, clamping and color management stay the artist's."""
    render, cycles, file = scene.render, scene.cycles, scene.render.image_settings
    render.engine, render.filepath, render.dither_intensity = "CYCLES", str(path), 0
    render.resolution_x = render.resolution_y = SIDE
    render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1, 1
    render.film_transparent = render.use_persistent_data = True
    render.use_compositing = render.use_sequencer = render.use_stamp = render.use_multiview = False
    render.use_border = render.use_motion_blur = render.use_freestyle = False
    cycles.device, cycles.samples, cycles.time_limit = "CPU", SAMPLES, 0
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.pixel_filter_type, cycles.filter_width = "BLACKMAN_HARRIS", 1.5 * SIDE / PORTRAIT_SIDE
    if hasattr(file, "media_type"):  # since Blender 5.0
        file.media_type = "IMAGE"
    file.file_format, file.color_mode, file.color_depth, file.color_management = "PNG", "RGBA", "8", "FOLLOW_SCENE"
