"""The CURVE keys that every connection needs, and the folder where a user keeps them."""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import zmq

from .errors import HairlightError
from .files import explained, parse_stored, read_file, replacing

FORMAT = "hairlight-key"
VERSION = 1
MAX_BYTES = 1_000_000
PORT = 7419  # of a backend for other machines, unless another is chosen


@dataclass(frozen=True)
class Keys:
    """What a client needs. Keys are 40 characters of Z85."""

    secret: str = field(repr=False)
    backend: str  # its public key
    address: str = ""  # where that backend was, when the keys were made

    @classmethod
    def fresh(cls) -> "Keys":
        """One pair for both a backend and its owner's clients."""
        public, secret = zmq.curve_keypair()
        return cls(secret.decode(), public.decode())

    @property
    def public(self) -> str:
        return zmq.curve_public(self.secret.encode()).decode()

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "version": VERSION, **vars(self)})

    def save(self, path: Path) -> None:
        """Only its owner can read the file, from its first byte on."""
        with replacing(path) as partial:
            partial.touch(0o600, exist_ok=False)
            partial.write_text(f"{self.to_json()}\n")

    @classmethod
    def from_json(cls, text: bytes, source: str) -> "Keys":
        values = parse_stored(text, source, FORMAT, VERSION)
        secret, backend, address = (values.get(name) for name in ("secret", "backend", "address"))
        if not (isinstance(address, str) and _is_key(secret) and _is_key(backend)):
            raise HairlightError(f"Cannot read {source}: a part of it is missing or damaged.")
        return cls(str(secret), str(backend), address)


def _is_key(text: object) -> bool:
    with suppress(zmq.ZMQError, ValueError):
        return isinstance(text, str) and text.isprintable() and bool(zmq.curve_public(text.encode("ascii")))
    return False


def load_keys(path: Path | str) -> Keys:
    return Keys.from_json(read_file(Path(path), MAX_BYTES), str(path))


def keys_folder() -> Path:
    return Path(os.environ.get("HAIRLIGHT_KEYS") or Path.home() / ".hairlight" / "keys")


def private_folder(name: str) -> Path:
    """A folder among the keys that only this user can enter. It is made if need be."""
    folder = keys_folder() / name
    with explained("write", folder):
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
    return folder


def own_keys() -> Keys:
    """Those of `hairlight serve` and of this user's programs. They are made at first use."""
    path = keys_folder() / "own" / "key.json"
    with explained("write", path):
        if not path.exists():
            draft = Path(tempfile.mkdtemp(dir=private_folder("")))
            Keys.fresh().save(draft / path.name)
            try:
                draft.rename(path.parent)  # of two processes that race, one wins: a full folder is never replaced
            except OSError:
                shutil.rmtree(draft)
        if os.name == "posix" and path.stat().st_mode & 0o077 and path.parent.stat().st_mode & 0o077:
            raise HairlightError(f"Other users can read {path}, so delete its folder to get a new key.")
    return load_keys(path)
