"""Hairlight from Python. See docs/api.md."""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .core.errors import HairlightError
from .core.files import replacing
from .core.frame import STAGES, check_size
from .core.look import Look, load_look
from .core.style import Style

if TYPE_CHECKING:
    from PIL import Image

    from .engine import Engine
    from .stills.shot import Shot

# The heavy libraries are imported where they are used, so that a mistake in the arguments is reported at once.
PICTURE_SUFFIXES = (".png", ".webp", ".tif", ".tiff", ".jpg", ".jpeg")
DEFAULT_SIZE = (768, 768)


@cache
def engine(device: str = "auto") -> "Engine":
    """The networks, loaded once for each device."""
    from .engine import Engine

    return Engine(device)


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
    """Draws a groom file once, for `render` to give any number of looks. It replaces the scene that bpy has open."""
    check_size(*size)
    if not math.isfinite(yaw) or (yaw and use_camera):
        raise HairlightError("The yaw must be a number of degrees, and does not apply to the file's own camera.")
    require_bpy()
    from .stills.opening import open_groom, quiet
    from .stills.shot import shoot_scene, stored_settings

    path = Path(groom)
    with quiet(), stored_settings():
        open_groom(path, Path(head) if head else None, up, front)
        return shoot_scene(
            str(path), size, yaw, use_camera, transparent, hair_only, path.suffix.lower() != ".blend", restyle
        )


def render(
    shot: "Shot", look: Look | Path | str | None = None, stage: str = "final", device: str = "auto"
) -> "Image.Image":
    """An RGBA picture. `look` may be a built-in look's name or a look file; None takes those stored in the .blend."""
    if stage not in STAGES:
        raise HairlightError(f"The stage {stage!r} is not one of {', '.join(STAGES)}.")
    return shot.render(engine(device), None if look is None else Style.of(look_from(look, device)), stage)


def check_picture_path(path: Path, transparent: bool) -> None:
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise HairlightError(f"Cannot write {path}: a picture's name ends in one of {', '.join(PICTURE_SUFFIXES)}.")
    if transparent and path.suffix.lower() in (".jpg", ".jpeg"):
        raise HairlightError(f"Cannot write {path}: JPEG has no transparency.")


def save_picture(picture: "Image.Image", path: Path | str) -> None:
    """Writes all of the file or none of it. An opaque picture is saved without alpha."""
    is_opaque = not picture.has_transparency_data or picture.getchannel("A").getextrema()[0] == 255
    check_picture_path(Path(path), not is_opaque)
    with replacing(Path(path)) as partial:
        (picture.convert("RGB") if is_opaque else picture).save(partial, compress_level=3, **_quality(Path(path)))


def _quality(path: Path) -> dict[str, Any]:
    return {"quality": 95} if path.suffix.lower() in (".webp", ".jpg", ".jpeg") else {}


def require_bpy() -> None:
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        raise HairlightError(
            f"Blender's bpy module does not load ({error}); the README lists what it needs."
        ) from error
