"""The other machines that may use this user's backend: a file for each, named after its public key."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from zmq.utils import z85

from ..core.errors import HairlightError
from ..core.files import as_text, explained, read_file, write_file
from ..core.keys import MAX_BYTES, Keys, keys_folder, own_keys, private_folder

FOLDER = "paired"


def fingerprint(keys: Keys) -> str:
    """The public key in hexadecimal, which suits a file's name."""
    return z85.decode(keys.public.encode()).hex()


def _files() -> list[Path]:
    return list((keys_folder() / FOLDER).glob("*.txt"))


def _name(file: Path) -> str:
    return as_text(read_file(file, MAX_BYTES), file).strip()


def fingerprints() -> set[str]:
    """Empty while the folder cannot be read, which must not end the thread that asks."""
    with suppress(OSError):
        return {file.stem for file in _files()}
    return set()


def names() -> list[str]:
    return sorted(map(_name, _files()))


def pair(name: str, address: str, output: Path) -> None:
    """Writes the keys for one more machine to `output`. Only their public half is kept here."""
    if name in names():
        raise HairlightError(f"{name} is paired already, so unpair it first or choose another name.")
    if output.exists():
        raise HairlightError(f"Cannot write {output}: it exists already.")
    keys = replace(Keys.fresh(), backend=own_keys().public, address=address)
    keys.save(output)
    write_file(private_folder(FOLDER) / f"{fingerprint(keys)}.txt", f"{name}\n".encode())


def unpair(name: str) -> None:
    files = [file for file in _files() if _name(file) == name]
    if not files:
        raise HairlightError(f"{name} is not among the paired machines ({', '.join(names()) or 'there are none'}).")
    for file in files:
        with explained("delete", file):
            file.unlink()
