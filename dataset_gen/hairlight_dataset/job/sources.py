"""The user's files and the weights that a plan draws on."""

import hashlib
from pathlib import Path

from hairlight.core import __version__
from hairlight.core.errors import HairlightError
from hairlight.core.files import explained
from hairlight.weights import weights_id

from .plan import Plan

SIGNATURES = {".exr": b"v/1\x01", ".hdr": b"#?"}


def find_hdris(folder: Path | None) -> tuple[Path, ...]:
    """In the same order on every system."""
    if not folder:
        return ()
    with explained("read", folder):
        found = [path for path in folder.iterdir() if path.suffix.lower() in SIGNATURES and path.name[0] != "."]
    if not found:
        raise HairlightError(f"{folder} holds no .exr or .hdr file.")
    for path in found:
        with explained("read", path), path.open("rb") as file:
            if not file.read(4).startswith(SIGNATURES[path.suffix.lower()]):
                raise HairlightError(f"Cannot read {path}: it is not an {path.suffix[1:].upper()} picture.")
    return tuple(sorted(found, key=lambda path: path.name))


def fingerprints(hdris: tuple[Path, ...], head: Path | None) -> dict[str, str]:
    """What decides the pictures besides the plan's numbers."""
    files = {f"HDRI {path.name}": path for path in hdris} | ({f"head {head.name}": head} if head else {})
    return {"Hairlight": __version__} | {name: _digest(path) for name, path in files.items()}


def renderer_id(plan: Plan) -> str | None:
    """Of the only weights that shape a plan's pictures, if any do."""
    return weights_id("renderer") if plan.engine == "neural" else None


def _digest(path: Path) -> str:
    with explained("read", path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
