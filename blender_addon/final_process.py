"""A second Blender that renders a copy of the open file, so that nothing can happen to the artist's own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import bpy

from . import preferences, remote
from .capture.final.job import frames_folder
from .capture.headless import changed
from .core.errors import HairlightError
from .core.files import explained
from .final_worker import NEWS, Order

CONFIG = "BLENDER_USER_CONFIG"
# The bpy module starts without preferences, and so without the add-on.
BOOTSTRAP = """import bpy, importlib
if {package!a} not in bpy.context.preferences.addons: bpy.ops.wm.read_userpref()
importlib.import_module({package!a} + '.final_worker').main({folder!a})"""


@dataclass(frozen=True)
class Status:
    text: str
    share: float = 0.0
    files: list[Path] = field(default_factory=list)  # once all is done


class FinalProcess:
    def __init__(self, scene: bpy.types.Scene, animation: bool, redo: bool) -> None:
        if not scene.camera and not any(marker.camera for marker in scene.timeline_markers):
            raise HairlightError(f"{scene.name} has no active camera.")
        backend = [] if remote.is_used() else preferences.backend_command()
        self._outputs = _outputs(scene, animation)
        self._folder = Path(tempfile.mkdtemp(prefix="hairlight-"))
        try:
            outputs = [(frame, str(path)) for frame, path in self._outputs.items()]
            blend = str(_save_copy(self._folder))
            Order(blend, scene.name, outputs, not animation, redo, _may_run_scripts(), backend).save(self._folder)
            self._process = _start(self._folder)
        except BaseException:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise

    def status(self) -> Status:
        code, news = self._process.poll(), self._folder / NEWS
        lines = news.read_bytes().split(b"\n")[:-1] if news.exists() else []
        latest = json.loads(lines[-1]) if lines else {"text": "Starting"}
        if "error" in latest:
            raise HairlightError(latest["error"])
        if "is_done" in latest:
            return Status(latest["text"], 1, list(dict.fromkeys(self._outputs.values())))
        if code is not None:
            log = (self._folder / "log").read_bytes()[-4000:].decode(errors="replace").strip().splitlines()
            cause = f": {log[-1].rstrip('.')}" if log and code > 0 else ", perhaps for lack of memory"
            raise HairlightError(f"The Blender that was rendering stopped with code {code}{cause}.")
        return Status(**latest)

    def close(self) -> None:
        """Ends the process, whose backend follows it, and removes what it was writing."""
        assert self._process.stdin
        self._process.stdin.close()
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)
        first = next(iter(self._outputs.values()))
        for folder in {frames_folder(first), *(path.parent for path in self._outputs.values())}:
            with suppress(OSError):
                for partial in folder.glob(f".hairlight-{self._process.pid}.*"):
                    partial.unlink()


def _outputs(scene: bpy.types.Scene, animation: bool) -> dict[int, Path]:
    """As Blender names an animation's files. A still of a scene that is set to video is a PNG beside it."""
    frames = range(scene.frame_start, scene.frame_end + 1, scene.frame_step) if animation else [scene.frame_current]
    paths = {frame: Path(scene.render.frame_path(frame=frame)).absolute() for frame in frames}
    if scene.render.is_movie_format and not animation:
        return {frame: path.with_name(f"{path.stem}_{frame:04}.png") for frame, path in paths.items()}
    return paths


def _save_copy(folder: Path) -> Path:
    original = Path(bpy.data.filepath or "untitled.blend")
    copy, cache = folder / f"{original.stem}.blend", original.with_name(f"blendcache_{original.stem}")
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(copy), copy=True, relative_remap=True, compress=False)
    except RuntimeError as error:
        raise HairlightError(f"Cannot write {copy}, the copy to render: the disk may be full.") from error
    if cache.is_dir():  # Blender looks for simulations that were baked to disk beside the file
        with explained("copy", cache):
            try:
                (folder / cache.name).symlink_to(cache, target_is_directory=True)
            except OSError:
                shutil.copytree(cache, folder / cache.name)
    return copy


def _may_run_scripts() -> bool:
    is_allowed = bpy.context.preferences.filepaths.use_scripts_auto_execute or {"-y", "--enable-autoexec"} & {*sys.argv}
    return bool(is_allowed) and not bpy.app.autoexec_fail and not {"-Y", "--disable-autoexec"} & {*sys.argv}


def _save_preferences(folder: Path) -> dict[str, str]:
    """As they are now, saved or not: the add-ons and Cycles' devices. Returns the environment that reads them."""
    folder.mkdir()
    before, os.environ[CONFIG] = os.environ.get(CONFIG), str(folder)
    try:
        if not folder.samefile(bpy.utils.user_resource("CONFIG")):  # never write over the artist's own
            return {}
        with changed(bpy.context.preferences, is_dirty=False):
            bpy.ops.wm.save_userpref()
        return {CONFIG: str(folder)}
    finally:
        if before is None:
            del os.environ[CONFIG]
        else:
            os.environ[CONFIG] = before


def _start(folder: Path) -> subprocess.Popen:
    script = BOOTSTRAP.format(package=__package__, folder=str(folder))
    access = "--online-mode" if bpy.app.online_access else "--offline-mode"  # a flag may overrule the preference
    blender = [bpy.app.binary_path, "--background", access, "--python-exit-code", "1", "--python-expr"]
    command = blender if bpy.app.binary_path else [sys.executable, "-c"]
    # With its temporary files in `folder`, a process that is killed leaves none.
    environment = _save_preferences(folder / "config") | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))
    with explained("start", Path(command[0])), (folder / "log").open("wb") as log:
        return subprocess.Popen(
            [*command, script],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=log,
            env={**os.environ, **environment},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
