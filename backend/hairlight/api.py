"""Hairlight from Python. See docs/api.md."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .core.errors import HairlightError
from .core.files import replacing, write_file
from .core.frame import STAGES, check_size
from .core.look import Look, load_look
from .core.style import Style
from .stills.outputs import PICTURES, QUALITY, check_output, output_paths

if TYPE_CHECKING:
    from PIL import Image

    from .capture.final.job import Outcome
    from .engine import Engine
    from .stills.shot import Shot

# The heavy libraries are imported where they are used, so that a mistake in the arguments is reported at once.
PICTURE_SUFFIXES = tuple(PICTURES)
DEFAULT_SIZE = (768, 768)


def engine(device: str = "auto") -> "Engine":
    """The networks, loaded once for each device."""
    from .engine import shared_engine

    return shared_engine(device)


def look_from_photo(photo: Path | str, device: str = "auto") -> Look:
    """The color, light and structure of the largest head of hair in a photo."""
    return engine(device).encode(Path(photo))[0]


def look_from(source: Look | Path | str, device: str = "auto") -> Look:
    """From a built-in look's name, a look file or a photo."""
    if isinstance(source, Look):
        return source
    return load_look(source) if Path(source).suffix.lower() in ("", ".json") else look_from_photo(source, device)


def shoot(
    groom: Path | str,
    size: tuple[int, int] = DEFAULT_SIZE,
    yaw: float = 0.0,
    *,
    restyle: Callable[[Style], Style] = lambda style: style,
    use_camera: bool = False,
    transparent: bool = False,
    hair_only: bool = False,
    head: Path | str | None = None,
    up: str | None = None,
    front: str | None = None,
) -> "Shot":
    """Draws a groom file once, sharp, for `render` to give any number of looks. It replaces the scene bpy has open."""
    _check_view(size, yaw, use_camera)
    with _opened(Path(groom), head, up, front):
        from .stills.shot import shoot_scene
        from .stills.staging import stage_scene

        return shoot_scene(stage_scene(Path(groom), restyle, size, yaw, use_camera, transparent, hair_only), restyle)


def render(
    shot: "Shot", look: Look | Path | str | None = None, stage: str = "final", device: str = "auto"
) -> "Image.Image":
    """An RGBA picture. `look` may be a built-in look's name or a look file; None takes those stored in the .blend."""
    _check_stage(stage)
    return shot.render(engine(device), None if look is None else Style.of(look_from(look, device)), stage)


def render_frames(
    groom: Path | str,
    output: Path | str,
    size: tuple[int, int] | None = None,
    yaw: float | None = None,
    *,
    frames: Sequence[int] | None = None,
    turntable: int | None = None,
    restyle: Callable[[Style], Style] = lambda style: style,
    use_camera: bool = False,
    transparent: bool = False,
    hair_only: bool = False,
    head: Path | str | None = None,
    up: str | None = None,
    front: str | None = None,
    stage: str = "final",
    device: str = "auto",
    redo: bool = False,
    inputs: Iterable[Path] = (),
    progress: Callable[[int, int, str], None] = lambda *_: None,
) -> "Outcome":
    """Writes a still, the `frames` of an animation or a `turntable` of so many frames. See docs/finals.md.

    `inputs` are further files that must not be overwritten. It replaces the scene that bpy has open.
    """
    _check_view(size or DEFAULT_SIZE, yaw or 0, use_camera)
    _check_stage(stage)
    if turntable is not None and (frames is not None or use_camera):
        raise HairlightError("A turntable has its own camera and its own frames.")
    numbers = frames if turntable is None else range(1, turntable + 1)
    outputs = output_paths(Path(output), numbers, transparent or hair_only)
    with _opened(Path(groom), head, up, front):
        from .stills.sequence import render_staged
        from .stills.staging import has_camera, stage_scene

        use_camera = use_camera or (frames is not None and yaw is None and has_camera())
        size = size or (None if use_camera and frames is not None else DEFAULT_SIZE)
        all_round = turntable is not None
        staged = stage_scene(
            Path(groom), restyle, size, yaw or 0, use_camera, transparent, hair_only, all_round, frames or ()
        )
        kept = [Path(path) for path in (groom, head, *inputs) if path]
        return render_staged(staged, outputs, engine(device), stage, restyle, redo, kept, progress)


@contextmanager
def _opened(groom: Path, head: Path | str | None, up: str | None, front: str | None) -> Iterator[None]:
    require_bpy()

    from .stills.opening import open_groom, quiet
    from .stills.shot import stored_settings

    with quiet(), stored_settings():
        open_groom(groom, Path(head) if head else None, up, front)
        yield


def _check_view(size: tuple[int, int], yaw: float, use_camera: bool) -> None:
    check_size(*size)
    if min(size) < 4:
        raise HairlightError(
            f"A picture of {size[0]}x{size[1]} is out of range: Blender renders no side under 4 pixels."
        )
    if not math.isfinite(yaw) or (yaw and use_camera):
        raise HairlightError("The yaw must be a number of degrees, and does not apply to the file's own camera.")


def _check_stage(stage: str) -> None:
    if stage not in STAGES:
        raise HairlightError(f"The stage {stage!r} is not one of {', '.join(STAGES)}.")


def check_picture_path(path: Path, transparent: bool) -> None:
    check_output(path, PICTURE_SUFFIXES, transparent)


def save_picture(picture: "Image.Image", path: Path | str) -> None:
    """Writes all of the file or none of it. An opaque picture is saved without alpha."""
    is_opaque = not picture.has_transparency_data or picture.getchannel("A").getextrema()[0] == 255
    check_picture_path(Path(path), not is_opaque)
    picture, suffix = picture.convert("RGB" if is_opaque else "RGBA"), Path(path).suffix.lower()
    if suffix == ".png":
        import numpy as np

        from .png import encode_png

        write_file(Path(path), encode_png(np.asarray(picture)))
        return
    with replacing(Path(path)) as partial:
        picture.save(partial, quality=QUALITY) if suffix in (".webp", ".jpg", ".jpeg") else picture.save(partial)


def require_bpy() -> None:
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        raise HairlightError(
            f"Blender's bpy module does not load ({error}); the README lists what it needs."
        ) from error
