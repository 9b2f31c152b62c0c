"""The backend's process and the connection to it. Nothing here waits for either."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import Any

from .core.client import Client
from .core.errors import HairlightError
from .core.protocol import Failure, Hello, Request, Welcome

PATIENCE = 120  # seconds to start, or to answer, before the backend counts as stuck
# Blender's launchers set these for its own Python.
FOREIGN_VARIABLES = ("PYTHONHOME", "PYTHONPATH")


class State(Enum):
    STOPPED = "The backend is not running."
    STARTING = "The backend is starting..."
    READY = "The backend is ready."
    FAILED = ""


class Backend:
    def __init__(self) -> None:
        self.state, self.failure = State.STOPPED, ""
        self.welcome: Welcome | None = None
        self.process: subprocess.Popen | None = None
        self._client: Client | None = None
        self._folder = Path()
        self._waiting: dict[int, Callable[[Any], None]] = {}
        self._last_heard = 0.0
        self._dying: list[subprocess.Popen] = []

    @property
    def status(self) -> str:
        return self.failure or self.state.value

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def start(self, find_command: Callable[[], list[str]]) -> None:
        self.stop()
        try:
            command = find_command()
        except HairlightError as error:
            return self._fail(str(error))
        self._folder = Path(tempfile.mkdtemp(prefix="hairlight-"))
        environment = {name: value for name, value in os.environ.items() if name not in FOREIGN_VARIABLES}
        try:
            with (self._folder / "log").open("wb") as log:
                self.process = subprocess.Popen(
                    [*command, "--until-stdin-closes", "--address-file", self._folder / "address"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env={**environment, "PYTHONIOENCODING": "utf-8"},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            shutil.rmtree(self._folder, ignore_errors=True)
            return self._fail(f"Cannot start {command[0]}: {str(error.strerror).lower()}.")
        self.state, self._last_heard = State.STARTING, time.monotonic()

    def stop(self) -> None:
        if self._client:
            self._client.close()
        if self.process:
            assert self.process.stdin
            self.process.stdin.close()  # also ends a backend that a launcher script started
            self.process.kill()
            self._dying.append(self.process)
            shutil.rmtree(self._folder, ignore_errors=True)
        self.process = self._client = self.welcome = None
        self.state, self.failure, self._waiting = State.STOPPED, "", {}

    def send(self, request: Request, on_reply: Callable[[Any], None]) -> None:
        """`on_reply` is called from `poll`, unless the backend stops first."""
        assert self._client
        if not self._waiting:
            self._last_heard = time.monotonic()
        self._waiting[self._client.send(request)] = on_reply

    def poll(self) -> None:
        self._dying = [process for process in self._dying if process.poll() is None]
        if not self.process:
            return
        if self.process.poll() is not None:
            return self._fail(self._last_words(self.process.returncode))
        if not self._client and (self._folder / "address").exists():
            self._client = Client((self._folder / "address").read_text())
            self.send(Hello(), self._greet)
        for job, reply in self._client.replies() if self._client else ():
            self._last_heard = time.monotonic()
            if on_reply := self._waiting.pop(job, None):
                on_reply(reply)
        if (self._waiting or self.state is State.STARTING) and time.monotonic() - self._last_heard > PATIENCE:
            self._fail(f"The backend did not answer within {PATIENCE} seconds.")

    def _greet(self, reply: Welcome | Failure) -> None:
        if isinstance(reply, Failure):
            self._fail(reply.message)
        else:
            self.state, self.welcome = State.READY, reply

    def _fail(self, sentence: str) -> None:
        self.stop()
        self.state, self.failure = State.FAILED, sentence

    def _last_words(self, code: int) -> str:
        if code < 0:
            return f"The backend was stopped by the system or another program (signal {-code})."
        log = self._folder / "log"
        lines = log.read_bytes()[-4000:].decode(errors="replace").strip().splitlines() if log.exists() else []
        return f"The backend stopped: {lines[-1].rstrip('.')}." if lines else f"The backend stopped with code {code}."
