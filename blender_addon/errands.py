"""Requests that the artist makes once. They wait for the backend to start, and always get a reply."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from .backend import Backend, State
from .core.protocol import Failure, Request


@dataclass(eq=False)
class _Errand:
    request: Request
    on_reply: Callable[[Any], None]
    is_lasting: bool
    sent_at: int = 0  # which of the backend's starts


class Errands:
    def __init__(self) -> None:
        self._open: list[_Errand] = []

    def __len__(self) -> int:
        return len(self._open)

    @property
    def has_lasting(self) -> bool:
        return any(errand.is_lasting for errand in self._open)

    def add(self, request: Request, on_reply: Callable[[Any], None], is_lasting: bool = False) -> None:
        """A lasting one, such as an export, is still wanted after the file that asked is closed."""
        self._open.append(_Errand(request, on_reply, is_lasting))

    def advance(self, backend: Backend) -> None:
        for errand in list(self._open):
            if backend.state is State.FAILED:
                self._finish(errand, Failure(backend.failure))
            elif backend.state is State.READY and errand.sent_at != backend.starts:
                errand.sent_at = backend.starts
                backend.send(errand.request, partial(self._finish, errand))

    def abandon(self) -> None:
        """For when the file that asked is closed."""
        self._open = [errand for errand in self._open if errand.is_lasting]

    def give_up(self, cause: str) -> None:
        self.abandon()
        for errand in list(self._open):
            self._finish(errand, Failure(cause))

    def _finish(self, errand: _Errand, reply: Any) -> None:
        if errand in self._open:
            self._open.remove(errand)
            errand.on_reply(reply)
