"""Renders a still, a run of pictures or a video, in the format that the scene is set to."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import bpy

from ...core import __version__
from ...core.errors import HairlightError
from ...core.files import explained, refuse_overwrite
from ...core.frame import check_size
from ..headless import during_render
from ..scene import SceneReader
from . import composite, images, receipts
from .backdrop import render_backdrop
from .exposure import Paint, Restyle, expose
from .fingerprint import fingerprint
from .optics import picture_size
from .video import check_video, encode_video
from .view_transform import InverseView

LINEAR_FORMATS = ("OPEN_EXR", "OPEN_EXR_MULTILAYER")
DISPLAY_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "TARGA", "TARGA_RAW", "JPEG2000", "IRIS", "AVIF", "FFMPEG")
Progress = Callable[[int, int, str], None]  # the frames done, their number, and what happens now


@dataclass(frozen=True)
class Job:
    name: str  # of the scene, for messages
    outputs: Mapping[int, Path]  # for each frame; all the same for a video
    paint: Paint
    painter: str  # all that decides what `paint` makes of a frame: the weights and the stage
    is_still: bool = False  # a still is always rendered, must show hair, and leaves no receipt
    redo: bool = False  # also the frames that are finished
    restyle: Restyle = lambda style: style
    pose: Callable[[int], None] | None = None  # in place of going to the frame
    has_backdrop: bool = True
    background: composite.Color | None = None
    inputs: Iterable[Path] = ()  # besides the files that the scene uses
    reader: SceneReader | None = None  # one that has read the first frame already


@dataclass
class Outcome:
    files: list[Path]
    size: tuple[int, int]
    rendered: list[int] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)

    @property
    def summary(self) -> str:
        files = f"{self.files[0]}" + (f" to {self.files[-1].name}" if len(self.files) > 1 else "")
        if not self.rendered and self.skipped:
            return f"Nothing has changed since the render of {files}."
        count = len(self.rendered) + len(self.skipped)
        return f"Wrote {files}" + (f", keeping {len(self.skipped)} of {count} frames." if self.skipped else ".")


def no_hair(name: str) -> HairlightError:
    return HairlightError(f"{name} has no hair: no hair curves, particle hair or bundle of curves is rendered.")


def out_of_view(name: str) -> HairlightError:
    return HairlightError(
        f"The hair in {name} is outside the camera's view, or behind a mesh that is not set to See-Through."
    )


def frames_folder(video: Path) -> Path:
    """Where a video's frames wait until all are there."""
    return video.with_name(f"{video.name}.frames")


def run(scene: bpy.types.Scene, job: Job, progress: Progress = lambda *_: None) -> Outcome:
    return _Run(scene, job, progress).finish()


class _Run:
    def __init__(self, scene: bpy.types.Scene, job: Job, progress: Progress) -> None:
        self.scene, self.job, self.progress = scene, job, progress
        self.kind, self.inverse = scene.render.image_settings.file_format, InverseView(scene)
        self.outcome = Outcome(list(dict.fromkeys(job.outputs.values())), picture_size(scene))
        self.video = self.outcome.files[0] if self.kind == "FFMPEG" and not job.is_still else None
        self.pictures = dict(job.outputs)
        if self.video:
            self.pictures = {frame: frames_folder(self.video) / f"{frame:04}.png" for frame in job.outputs}

    def finish(self) -> Outcome:
        scene, video, frames = self.scene, self.video, list(self.pictures)
        self._check()
        scene.render.use_border = scene.render.use_multiview = scene.render.use_persistent_data = False
        if self.kind in LINEAR_FORMATS:
            scene.render.image_settings.color_management = "FOLLOW_SCENE"
        if not self.job.is_still and not any(map(self._has_hair, frames)):
            raise no_hair(self.job.name)
        if video:
            self.progress(0, len(frames), "Checking the video")
            if self._can_keep(video, lambda: _joined(map(self._pose_and_fingerprint, frames))):
                self.outcome.skipped = frames
                return self.outcome
        fingerprints = [self._frame(frame, done) for done, frame in enumerate(frames)]
        if video:
            self.progress(len(frames), len(frames), "Encoding the video")
            encode_video(scene, list(self.pictures.values()), max(frames[0], 0), video)
            receipts.note_finished(video, _joined(fingerprints))
            for picture in self.pictures.values():
                picture.unlink()
            shutil.rmtree(frames_folder(video) / receipts.FOLDER, ignore_errors=True)
            if not any(frames_folder(video).iterdir()):
                frames_folder(video).rmdir()
        return self.outcome

    def _check(self) -> None:
        first = self.outcome.files[0]
        check_size(*picture_size(self.scene))
        if not self.scene.camera:
            raise HairlightError(f"{self.job.name} has no active camera.")
        if self.kind not in (*LINEAR_FORMATS, *DISPLAY_FORMATS):
            raise HairlightError(f"Cannot write {first}: for linear or log color, choose OpenEXR.")
        if self.video:
            check_video(self.scene, self.video)
        _keep_inputs({*self.outcome.files, *self.pictures.values()}, self.job.inputs)
        with explained("write", first):  # before the first frame, which may take an hour
            tempfile.TemporaryFile(dir=next(folder for folder in first.absolute().parents if folder.exists())).close()

    def _pose(self, frame: int) -> None:
        (self.job.pose or self.scene.frame_set)(frame)

    def _has_hair(self, frame: int) -> bool:
        self._pose(frame)
        return during_render(self.scene, lambda depsgraph: bool(SceneReader().read(depsgraph).hair))

    def _pose_and_fingerprint(self, frame: int) -> str:
        self._pose(frame)
        job = self.job
        return fingerprint(self.scene, job.restyle, __version__, job.painter, job.has_backdrop, job.background)

    def _can_keep(self, path: Path, expected: Callable[[], str]) -> bool:
        if not self.job.redo and receipts.has_receipt(path) and receipts.is_finished(path, expected()):
            return True
        if path in self.outcome.files and path.exists() and not (self.scene.render.use_overwrite or self.job.redo):
            raise HairlightError(f"Cannot write {path}: it is of another scene or look, and Overwrite is off.")
        return False

    def _frame(self, frame: int, done: int) -> str:
        """Returns its fingerprint."""
        path = self.pictures[frame]
        self.progress(done, len(self.pictures), f"Frame {frame}")
        if self.job.is_still:
            self._pose(frame)
            expected = ""
        else:
            expected = self._pose_and_fingerprint(frame)
        if self._can_keep(path, lambda: expected):
            self.outcome.skipped.append(frame)
            return expected
        self._render(path)
        if expected:
            receipts.note_finished(path, expected)
        self.outcome.rendered.append(frame)
        return expected

    def _render(self, path: Path) -> None:
        scene, job = self.scene, self.job
        hair, sources = expose(scene, job.restyle, job.paint, job.reader)
        if job.is_still and not hair:
            raise out_of_view(job.name) if sources.alone or sources.attached else no_hair(job.name)
        settings, is_linear = scene.render.image_settings, self.kind in LINEAR_FORMATS
        depth = "8" if settings.color_depth == "8" else "16"
        read = partial(images.linear, scene=scene) if is_linear else partial(images.displayed, scene=scene, depth=depth)
        backdrop = render_backdrop(scene, sources, read) if job.has_backdrop else None
        if is_linear:
            return composite.write_linear(path, scene, backdrop, hair, job.background, self.inverse)
        with images.saving_as(scene, "PNG", depth, settings.color_mode) if self.kind == "FFMPEG" else nullcontext():
            composite.write_displayed(path, scene, backdrop, hair, job.background)


def _joined(fingerprints: Iterable[str]) -> str:
    return hashlib.sha256("".join(fingerprints).encode()).hexdigest()


def _keep_inputs(outputs: Iterable[Path], others: Iterable[Path]) -> None:
    """An image that is only open in an editor, such as the last render, is no input."""
    blocks = [*bpy.data.images, *bpy.data.movieclips, *bpy.data.sounds]
    files, runs = set(others), set()
    for block, users in bpy.data.user_map(subset=blocks).items():
        if block.filepath and any(user.id_type not in {"SCREEN", "WORKSPACE", "WINDOWMANAGER"} for user in users):
            path = Path(bpy.path.abspath(block.filepath, library=block.library)).resolve()
            files.add(path)
            if getattr(block, "source", "") == "SEQUENCE":
                runs.add(_unnumbered(path))
    outputs = list(outputs)
    refuse_overwrite(outputs, [*files, *(path for path in outputs if _unnumbered(path.resolve()) in runs)])


def _unnumbered(path: Path) -> Path:
    return path.with_name(re.sub(r"\d+(?=\D*$)", "#", path.stem) + path.suffix)
