"""The backend as the add-on sees it, here or on another machine. It recovers by itself, and nothing waits for it."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from subprocess import Popen
from typing import Any

import bpy

from . import preferences, remote
from .backend_process import BackendProcess, reap
from .core.client import LOST, Client, Line
from .core.errors import HairlightError
from .core.protocol import Failure, Hello, Request, Welcome

PATIENCE = 120  # seconds to answer, before the backend counts as stuck
STARTING_PATIENCE = 300  # as the doctor's: a virus scanner reads all of PyTorch when it first loads
SLOW = 5  # seconds without an answer before the panel says so
REACH = 10  # seconds to connect to another machine
DYING = 3  # seconds between a process hanging up and its end
MOST_RESTARTS = 3  # with no answer in between


class State(Enum):
    STOPPED = "The backend is not running."
    STARTING = "The backend is starting..."
    READY = "The backend is ready."
    FAILED = ""


@dataclass(eq=False)
class _Job:
    request: Request
    on_reply: Callable[[Any], None]
    has_seen_a_crash: bool = False  # which it may have caused, so it gets only one more try


class Backend:
    def __init__(self) -> None:
        self.state, self.failure, self.log_tail = State.STOPPED, "", ""
        self.welcome: Welcome | None = None
        self.starts = 0  # each forgets the open requests, which its own restarts do not
        self._own: BackendProcess | None = None
        self._client: Client | None = None
        self._find_command: Callable[[], list[str]] = preferences.backend_command
        self._sent: dict[int, _Job] = {}
        self._unsent: list[_Job] = []
        self._refused: list[tuple[_Job, Failure]] = []
        self._mishap, self._restarts, self._may_return = "", 0, False
        self._last_heard = self._lost_at = 0.0

    @property
    def process(self) -> Popen | None:
        return self._own.process if self._own else None

    @property
    def trouble(self) -> str:
        """Why it has failed, or what it is recovering from."""
        return self.failure or (self._mishap and f"{self._mishap} Trying again...")

    @property
    def status(self) -> str:
        if self.state is State.READY and self._sent and self._silence > SLOW:
            return f"The backend has not answered for {self._silence:.0f} seconds."
        if self._client and not (self._own or self.trouble):
            return f"{'Connected' if self.welcome else 'Connecting'} to {self._client.address}."
        return self.trouble or self.state.value

    @property
    def is_busy(self) -> bool:
        return bool(self._sent or self._refused)

    @property
    def _silence(self) -> float:
        return time.monotonic() - self._last_heard

    def start(self, find_command: Callable[[], list[str]]) -> None:
        """`find_command` is not called if the preferences choose another machine."""
        self.stop()
        self._find_command, self.starts = find_command, self.starts + 1
        self._open()

    def stop(self) -> None:
        self._close()
        self.state, self.failure, self._mishap, self._restarts = State.STOPPED, "", "", 0
        self._unsent, self._refused = [], []

    def send(self, request: Request, on_reply: Callable[[Any], None]) -> None:
        """`on_reply` is called from `poll`, after a restart too, unless the backend is stopped or fails for good."""
        self._unsent.append(_Job(request, on_reply))
        self._flush()

    def poll(self) -> None:
        reap()
        if self.state is State.FAILED:
            return self._probe()
        while self._refused:
            refused, failure = self._refused.pop(0)
            refused.on_reply(failure)
        if self._own and not self._client and (client := self._own.connect()):
            self._greet(client)
        for number, reply in self._client.replies() if self._client else ():
            self._last_heard = time.monotonic()
            if job := self._sent.pop(number, None):
                if not isinstance(job.request, Hello):
                    self._restarts = 0
                job.on_reply(reply)
        if self.state in (State.STARTING, State.READY):
            self._watch()

    def _open(self) -> None:
        self.state, self._last_heard = State.STARTING, time.monotonic()
        try:
            if remote.is_used():
                self._greet(remote.connect())
            else:
                self._own = BackendProcess(self._find_command(), preferences.backend_environment())
        except HairlightError as error:
            self._fail(str(error))

    def _close(self) -> None:
        if self._client:
            self._client.close()
        if self._own:
            self._own.close()
        self._own = self._client = self.welcome = None
        self._sent, self._lost_at = {}, 0.0

    def _greet(self, client: Client) -> None:
        def on_reply(reply: Welcome | Failure) -> None:
            if isinstance(reply, Failure):
                return self._fail(reply.message)
            self.state, self.welcome, self._mishap = State.READY, reply, ""
            self._flush()

        self._client, self._last_heard = client, time.monotonic()
        self._sent[client.send(Hello())] = _Job(Hello(), on_reply)

    def _flush(self) -> None:
        while self._unsent and self._client and self.state is State.READY:
            job = self._unsent.pop(0)
            if not self._sent:
                self._last_heard = time.monotonic()
            try:
                number = self._client.send(job.request)
            except HairlightError as error:
                self._refused.append((job, Failure(str(error))))
            else:
                self._sent[number] = job

    def _watch(self) -> None:
        client, line = self._client, self._client.line if self._client else None
        patience = STARTING_PATIENCE if self._own and self.state is State.STARTING else PATIENCE
        if self._own and (last_words := self._own.last_words()):
            self._recover(last_words)
        elif client and line is Line.REFUSED:
            self._fail(line.value.format(client.address))
        elif client and client.losses:
            # A dying process closes its socket first, and its last words say more.
            self._lost_at = self._lost_at or time.monotonic()
            if not self._own or time.monotonic() - self._lost_at > DYING:
                self._recover("The backend froze." if self._own else LOST.format(client.address))
        elif client and line and not self._own and line is not Line.OPEN and self._silence > REACH:
            self._fail(line.value.format(client.address))
        elif (self._sent or self.state is State.STARTING) and self._silence > patience:
            self._recover(f"The backend did not answer within {patience} seconds.")

    def _recover(self, sentence: str) -> None:
        """A backend that never got going would only fail the same way again."""
        if self._restarts == MOST_RESTARTS or not (self.welcome or self._mishap):
            return self._fail(sentence)
        interrupted = list(self._sent.values()) if self.welcome else []
        self._refused += [(job, Failure(sentence)) for job in interrupted if job.has_seen_a_crash]
        self._unsent[:0] = [_Job(job.request, job.on_reply, True) for job in interrupted if not job.has_seen_a_crash]
        self._mishap, self._restarts = sentence, self._restarts + 1
        self.log_tail = self._own.log_tail() if self._own else ""
        self._close()
        self._open()

    def _fail(self, sentence: str) -> None:
        self.log_tail = self._own.log_tail() if self._own else ""
        self._may_return = bool(self._client and not self._own and self._client.line is not Line.OPEN)
        self.stop()
        self.state, self.failure, self._last_heard = State.FAILED, sentence, -math.inf

    def _probe(self) -> None:
        """Once a machine that could not be reached is back, or may be dialed, the session starts afresh."""
        is_allowed_now = self.failure == remote.OFFLINE and bpy.app.online_access
        if is_allowed_now or (self._client and self._client.line is Line.OPEN):
            self.stop()
        elif self._may_return and self._silence > REACH:
            self._close()
            self._last_heard = time.monotonic()
            with suppress(HairlightError):
                self._client = remote.connect()
