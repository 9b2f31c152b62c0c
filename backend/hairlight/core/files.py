"""Reading and writing whole files, with errors in plain words and no half-written output."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import HairlightError

MAX_TOML_BYTES = 10_000_000


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HairlightError(f"Cannot {verb} {path}: {(error.strerror or str(error)).lower()}.") from error


def read_file(path: Path, most_bytes: int) -> bytes:
    with explained("read", path):
        if path.stat().st_size > most_bytes:
            raise HairlightError(f"Cannot read {path}: it is larger than the limit of {most_bytes // 10**6:,} MB.")
        return path.read_bytes()


def as_text(data: bytes, source: str | Path) -> str:
    """Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark, with any line ending."""
    try:
        # Despite its module, this looks only at the mark and at zeros among the first four bytes.
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise HairlightError(f"Cannot read {source}: it is not UTF-8 or UTF-16 text, or is cut short.") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(as_text(read_file(path, MAX_TOML_BYTES), path))
    except (ValueError, RecursionError) as error:
        advice = "; write each \\ of a path as /" if re.search("hex value|Unescaped|scalar value", str(error)) else ""
        raise HairlightError(f"Cannot read {path}: it is not valid TOML ({error}){advice}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` once it is complete."""
    partial = path.with_name(f".hairlight-{os.getpid()}{path.suffix}")
    with explained("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def write_file(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Raises if an output is one of the inputs, under any name."""
    kept = [path for path in inputs if path and path.exists()]
    for output in outputs:
        if output.exists() and any(output.samefile(path) for path in kept):
            raise HairlightError(f"Cannot write {output}: it is an input of this job.")


def parse_stored(text: str | bytes, source: str, kind: str, version: int) -> dict[str, Any]:
    """The JSON object of a stored look, sketch or key, once its format and version are checked."""
    try:
        values = json.loads(text if isinstance(text, str) else as_text(text, source))
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict) or values.get("format") != kind:
        name = kind.removeprefix("hairlight-")
        raise HairlightError(f"Cannot read {source}: it is not a Hairlight {name}, or is cut short.")
    if values.get("version") != version:
        raise HairlightError(f"Cannot read {source}: it needs a newer Hairlight.")
    return values
