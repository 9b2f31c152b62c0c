"""Which files are finished. A receipt, written after its file, says what was rendered and what the file then held."""

import hashlib
from pathlib import Path

from ...core.files import explained, write_file

FOLDER = ".hairlight"


def _receipt(path: Path) -> Path:
    return path.parent / FOLDER / f"{path.name}.receipt"


def _contents(path: Path, fingerprint: str) -> bytes:
    with explained("read", path), path.open("rb") as file:
        return f"{fingerprint} {hashlib.file_digest(file, 'sha256').hexdigest()}\n".encode()


def has_receipt(path: Path) -> bool:
    return path.is_file() and _receipt(path).is_file()


def is_finished(path: Path, fingerprint: str) -> bool:
    with explained("read", _receipt(path)):
        return has_receipt(path) and _receipt(path).read_bytes() == _contents(path, fingerprint)


def note_finished(path: Path, fingerprint: str) -> None:
    write_file(_receipt(path), _contents(path, fingerprint))
