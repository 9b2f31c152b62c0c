"""The parent's end of the process in worker.py."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from hairlight.core import __version__
from hairlight.core.errors import HairlightError
from hairlight.core.files import explained

from ..samples import Rendered
from .catalog import Catalog
from .estimating import sample_seconds

PATIENCE = 1800  # seconds, besides a hundred times a sample's estimate; a GPU's first render compiles for minutes


@dataclass(frozen=True)
class Failure:
    reason: str
    log: str = ""

    def as_error(self, lead: str = "") -> HairlightError:
        """With the worker's log as a note, which a traceback shows and the message does not."""
        error = HairlightError(lead + self.reason)
        error.add_note(self.log)
        return error


class Worker:
    """One process, which takes no request after one that failed."""

    def __init__(self, catalog: Catalog, **setup: Any) -> None:
        self._patience = PATIENCE + 100 * sample_seconds(catalog.plan, [[0]])[0]
        self._replies: SimpleQueue = SimpleQueue()
        self._setup = {"version": __version__, "plan": vars(catalog.plan), "hdris": catalog.hdris, **setup}
        with explained("write", Path("a temporary file")):
            self._scratch = Path(tempfile.mkdtemp(prefix="hairlight-"))
            log = (self._scratch / "log").open("wb")
        with explained("start", Path(sys.executable)), log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", self._scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._scratch)),
                start_new_session=True,  # Ctrl+C is for the parent
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        threading.Thread(target=self._listen, daemon=True).start()

    def set_up(self) -> None:
        self.send(self._setup)
        if isinstance(reply := self.receive(), Failure):
            raise reply.as_error()

    def send(self, request: Any) -> None:
        assert self._process.stdin
        with suppress(OSError):  # the listener tells of a process that has ended
            self._process.stdin.write(json.dumps(request, default=str).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self) -> Rendered | Failure:
        deadline = time.monotonic() + self._patience
        while time.monotonic() < deadline:
            with suppress(Empty):
                reply = self._replies.get(timeout=0.2)  # an endless wait would not notice Ctrl+C on Windows
                return reply if isinstance(reply, Rendered) else self._failure(reply)
        return self._failure(f"Blender gave no answer in {self._patience / 60:.0f} minutes.")

    def close(self) -> None:
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _failure(self, reason: str) -> Failure:
        log = self._scratch / "log"
        return Failure(reason, log.read_bytes()[-20_000:].decode(errors="replace") if log.exists() else "")

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while (line := pipe.readline()).endswith(b"\n"):
                header = json.loads(line)
                files = {kind: pipe.read(size) for kind, size in header.get("sizes", {}).items()}
                if any(len(data) < header["sizes"][kind] for kind, data in files.items()):
                    break
                self._replies.put(header.get("error") or Rendered(files, header.get("facts", {})))
        code = self._process.wait()
        cause = "was stopped by the system, perhaps for lack of memory" if code == -9 else f"crashed with code {code}"
        self._replies.put(f"Blender {cause}.")
