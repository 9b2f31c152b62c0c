"""Final frames of a staged groom file, painted in this process."""

from collections.abc import Callable, Iterable
from pathlib import Path

import bpy
import numpy as np

from ..capture.final import job
from ..capture.final.exposure import Restyle
from ..core.view import Matrix
from ..engine import Engine
from .framing import turning
from .outputs import FRAMES, QUALITY, VIDEOS, Outputs
from .staging import STUDIO_GRAY, Staged


def render_staged(
    staged: Staged,
    outputs: Outputs,
    engine: Engine,
    stage: str,
    restyle: Restyle,
    redo: bool,
    inputs: Iterable[Path],
    progress: job.Progress,
) -> job.Outcome:
    scene, (red, green, blue) = bpy.context.scene, STUDIO_GRAY
    _set_format(scene, outputs.suffix, staged.is_transparent)
    paths = {scene.frame_current: outputs.paths[0]} if outputs.is_still else outputs.paths
    work = job.Job(
        staged.name,
        paths,
        lambda layers: engine.render(layers, stage),
        f"{engine.renderer.weights} {stage}",
        is_still=outputs.is_still,
        redo=redo,
        restyle=restyle,
        pose=None if staged.pivot is None else _orbit(scene.camera, staged.pivot, len(paths)),
        has_backdrop=staged.has_backdrop,
        background=None if staged.is_transparent else (red / 255, green / 255, blue / 255),
        inputs=inputs,
        reader=staged.reader,
    )
    return job.run(scene, work, progress)


def _orbit(camera: bpy.types.Object, pivot: Matrix, count: int) -> Callable[[int], None]:
    start = np.array(camera.matrix_world)

    def pose(frame: int) -> None:
        camera.matrix_world = (turning(360 * (frame - 1) / count, pivot) @ start).T.tolist()

    return pose


def _set_format(scene: bpy.types.Scene, suffix: str, transparent: bool) -> None:
    settings, video = scene.render.image_settings, scene.render.ffmpeg
    if hasattr(settings, "media_type"):  # since Blender 5.0
        settings.media_type = "VIDEO" if suffix in VIDEOS else "IMAGE"
    settings.file_format, settings.quality, scene.render.use_overwrite = FRAMES.get(suffix, "FFMPEG"), QUALITY, True
    if suffix in VIDEOS:
        video.format, video.codec = VIDEOS[suffix]
        video.constant_rate_factor, video.use_autosplit = "HIGH", False
        if video.audio_codec != "NONE":  # the container may not take the scene's
            video.audio_codec = "OPUS" if suffix == ".webm" else "AAC"
    settings.color_mode = "RGBA" if transparent else "RGB"
    settings.color_depth = "16" if suffix == ".exr" else "8"
