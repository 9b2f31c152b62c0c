"""The looks that the gallery offers: the built-in ones, and those in the artist's folder."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .core.errors import HairlightError
from .core.look import BUILT_IN, Look, load_look
from .preferences import library_folders

RESCAN = 2.0  # seconds; panels are drawn far more often than a folder changes


@dataclass(frozen=True)
class Entry:
    path: Path
    look: Look
    data: str  # as a .blend stores it

    @property
    def label(self) -> str:
        return self.path.stem.capitalize() if self.path.parent == BUILT_IN else self.path.stem


class Library:
    def __init__(self) -> None:
        self._files: dict[tuple[Path, int, int], Entry | str] = {}  # a string says why a file is no look
        self._scanned: tuple[tuple[Path, ...], float] = (), 0.0

    def entries(self) -> list[Entry]:
        return [entry for entry in self._current() if isinstance(entry, Entry)]

    def problems(self) -> list[str]:
        return [entry for entry in self._current() if isinstance(entry, str)]

    def note_change(self) -> None:
        self._scanned = (), 0.0

    def _current(self) -> list[Entry | str]:
        folders = library_folders()
        if folders != self._scanned[0] or time.monotonic() - self._scanned[1] > RESCAN:
            stamps = [stamp for folder in (BUILT_IN, *folders) for stamp in _stamps(folder)]
            self._files = {stamp: self._files.get(stamp) or _read(stamp[0]) for stamp in stamps}
            self._scanned = folders, time.monotonic()
        return list(self._files.values())


def _stamps(folder: Path) -> list[tuple[Path, int, int]]:
    stamps = []
    with suppress(OSError):  # a folder on a drive that is not there holds no looks
        for path in sorted(folder.glob("[!.]*.json"), key=lambda path: path.name.casefold()):
            if path.is_file():
                stamps.append((path, path.stat().st_mtime_ns, path.stat().st_size))
    return stamps


def _read(path: Path) -> Entry | str:
    try:
        look = load_look(path)
    except HairlightError as error:
        return str(error).replace(str(path), path.name)
    return Entry(path, look, look.to_json())


library = Library()
