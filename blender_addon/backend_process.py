"""A backend in a process of this Blender's own. Nothing here waits for it."""

import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from .core.client import Client
from .core.errors import HairlightError
from .core.files import explained
from .core.keys import Keys

LOG_TAIL_BYTES = 4000

_dying: list[subprocess.Popen] = []


def reap() -> None:
    """A killed process takes a moment to end, and stays in the system's table until it is asked."""
    _dying[:] = [process for process in _dying if process.poll() is None]


class BackendProcess:
    """Its key is made for it alone, and reaches it through a pipe: it is in no file and on no command line."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        with explained("start", Path(command[0])):
            self._keys, self._folder = Keys.fresh(), Path(tempfile.mkdtemp(prefix="hairlight-"))
        try:
            with (self._folder / "log").open("wb") as log:
                self.process = subprocess.Popen(
                    [*command, "--key-from-stdin", "--until-stdin-closes", "--address-file", self._folder / "address"],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=environment,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise HairlightError(f"Cannot start {command[0]}: {str(error.strerror).lower()}.") from error
        assert self.process.stdin
        with suppress(OSError):  # it has ended already, and `last_words` will say why
            self.process.stdin.write(f"{self._keys.to_json()}\n".encode())

    def connect(self) -> Client | None:
        """None until the backend listens."""
        address = self._folder / "address"
        return Client(address.read_text(), self._keys) if address.exists() else None

    def log_tail(self) -> str:
        with suppress(OSError), (self._folder / "log").open("rb") as log:
            log.seek(max(log.seek(0, 2) - LOG_TAIL_BYTES, 0))
            return log.read().decode(errors="replace").replace("\0", "").strip()
        return ""

    def last_words(self) -> str:
        """Empty while the process runs."""
        if (code := self.process.poll()) is None:
            return ""
        if code < 0:
            return f"The backend was stopped by the system or another program (signal {-code})."
        lines = self.log_tail().splitlines()
        return f"The backend stopped: {lines[-1].rstrip('.')}." if lines else f"The backend stopped with code {code}."

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()  # also ends a backend that a launcher script started
        self.process.kill()
        _dying.append(self.process)
        shutil.rmtree(self._folder, ignore_errors=True)
