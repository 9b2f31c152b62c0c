"""An encrypted connection to the backend."""

import re
import sys
import time
import uuid
import weakref
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from itertools import count
from typing import Any

import zmq

from .errors import HairlightError
from .keys import PORT, Keys, own_keys
from .protocol import Failure, Reply, Request
from .wire import MAX_FRAME_BYTES, pack, unpack

# ZeroMQ answers heartbeats however busy the backend is, so silence means a frozen process or a broken network.
HEARTBEAT_SECONDS, SILENT_SECONDS = 2, 20
LOST = "The connection to the backend at {} was lost."


class Line(Enum):
    """How the connection stands."""

    DIALING = "Cannot reach the backend at {}."
    OPEN = ""
    REFUSED = "This computer is not paired with the backend at {}."
    STRANGER = "What answers at {} is not the backend that these keys are for."


def full_address(text: str) -> str:
    """tcp://HOST:PORT, from that or from HOST or HOST:PORT."""
    match = re.fullmatch(r"(?:tcp://)?([a-zA-Z0-9][\w.-]*|\[[0-9a-fA-F:]+\])(?::(\d{1,5}))?", text.strip(), re.ASCII)
    if not (match and 0 < (port := int(match[2] or PORT)) < 2**16):
        raise HairlightError(f"{text!r} is not an address such as tcp://127.0.0.1:5555.")
    return f"tcp://{match[1]}:{port}"


def _close(socket: zmq.Socket, monitor: zmq.Socket) -> None:
    """In this order, even if the client is just dropped: an event with no listener stalls all of ZeroMQ."""
    socket.monitor(None, 0)
    monitor.close(0)
    socket.close()


class Client:
    """`send` and `replies` never wait; `call` does. Without `keys`, it reaches this user's `hairlight serve`."""

    def __init__(self, address: str, keys: Keys | None = None) -> None:
        self.address, keys = full_address(address), keys or own_keys()
        self._jobs, self._line = count(1), Line.DIALING
        self.losses = 0  # of an open line, up to the last look at `line`; each takes its unanswered requests along
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        socket.linger = 0  # unsent messages must not hold up quitting
        socket.hwm, socket.maxmsgsize, socket.ipv6 = 0, MAX_FRAME_BYTES, "[" in address
        socket.heartbeat_ivl, socket.heartbeat_timeout = 1000 * HEARTBEAT_SECONDS, 1000 * SILENT_SECONDS
        socket.curve_secretkey, socket.curve_publickey = keys.secret.encode(), keys.public.encode()
        socket.curve_serverkey = keys.backend.encode()
        events = zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_DISCONNECTED
        socket.monitor(name := f"inproc://{uuid.uuid4().hex}", events)
        self._socket, self._monitor = socket, socket.context.socket(zmq.PAIR)
        self._monitor.hwm = 0  # were it ever full, ZeroMQ would stall
        self._monitor.connect(name)
        self._close = weakref.finalize(self, _close, socket, self._monitor)
        socket.connect(self.address)

    @property
    def line(self) -> Line:
        """After a loss, ZeroMQ dials again by itself; after a refusal it does not."""
        while self._monitor.poll(0):
            event = int.from_bytes(self._monitor.recv_multipart()[0][:2], sys.byteorder)
            if event != zmq.EVENT_DISCONNECTED:
                self._line = Line.OPEN if event == zmq.EVENT_HANDSHAKE_SUCCEEDED else Line.REFUSED
            elif self._line is Line.OPEN:
                self._line, self.losses = Line.DIALING, self.losses + 1
            elif self._line is Line.DIALING:  # a backend with another key hangs up without a word
                self._line = Line.STRANGER
        return self._line

    def send(self, request: Request) -> int:
        """Returns the job that the reply will carry."""
        job = next(self._jobs)
        # Without a copy, pyzmq would start a thread to watch over the arrays.
        with suppress(zmq.Again):  # a refusal has just closed the queue, as `line` will say
            self._socket.send_multipart(pack(job, request), zmq.NOBLOCK)
        return job

    def replies(self) -> Iterator[tuple[int, Any]]:
        """Those that have arrived, each with its job."""
        while not self._socket.closed and self._socket.poll(0):
            yield unpack(self._socket.recv_multipart(copy=False))

    def call(self, request: Request, timeout: float = 60) -> Reply:
        _ = self.line  # earlier losses do not concern this request
        job, losses, deadline = self.send(request), self.losses, time.monotonic() + timeout
        while time.monotonic() < deadline:
            self._socket.poll(100)
            for answered, reply in self.replies():
                if answered == job and isinstance(reply, Failure):
                    raise HairlightError(reply.message)
                if answered == job:
                    return reply
            if self.line in (Line.REFUSED, Line.STRANGER):
                raise HairlightError(self._line.value.format(self.address))
            if self.losses > losses:
                raise HairlightError(LOST.format(self.address))
        raise HairlightError(f"The backend at {self.address} did not answer within {timeout:g} seconds.")

    def close(self) -> None:
        self._close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
