"""The pictures of looks that the panel shows."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews

from .core.errors import HairlightError
from .core.files import write_file
from .core.look import Look, stored_or_default
from .preferences import user_folder

KEPT = 1000
_previews: Any = None


def register() -> None:
    global _previews
    _previews = bpy.utils.previews.new()


def unregister() -> None:
    bpy.utils.previews.remove(_previews)


def _name(look: Look) -> str:
    return hashlib.sha256(look.swatch).hexdigest()[:24]


def _store(name: str, picture: bytes) -> Path:
    folder = user_folder("thumbnails")
    for old in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)[:-KEPT]:
        old.unlink(missing_ok=True)
    write_file(folder / name, picture)
    return folder / name


def remember(stored: str, thumbnail: bytes) -> None:
    """A thumbnail shows a face, so it stays on this computer and out of the .blend."""
    name = _name(stored_or_default(stored))
    with suppress(HairlightError, OSError):  # a full disk must not cost the look, nor stop the add-on's timer
        _store(f"{name}.png", thumbnail)
    if name in _previews:
        del _previews[name]


def icon(look: Look) -> int:
    """The photo with its hair marked, if the look was made here; otherwise the hair alone."""
    name = _name(look)
    if name not in _previews:
        marked = user_folder("thumbnails") / f"{name}.png"
        _previews.load(name, str(marked if marked.exists() else _store(f"{name}.webp", look.swatch)), "IMAGE")
    return int(_previews[name].icon_id)
