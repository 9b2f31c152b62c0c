"""A connection to the backend."""

import time
from collections.abc import Iterator
from itertools import count
from typing import Any

import zmq

from .errors import HairlightError
from .protocol import Failure, Reply, Request, pack, unpack


class Client:
    """`send` and `replies` never wait; `call` does."""

    def __init__(self, address: str) -> None:
        self.address, self._jobs = address, count(1)
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        self._socket.setsockopt(zmq.LINGER, 0)  # unsent messages must not hold up quitting
        self._socket.setsockopt(zmq.SNDHWM, 0)
        try:
            self._socket.connect(address)
        except zmq.ZMQError as error:
            self.close()
            raise HairlightError(f"{address} is not an address such as tcp://127.0.0.1:5555.") from error

    def send(self, request: Request) -> int:
        """Returns the job that the reply will carry."""
        job = next(self._jobs)
        self._socket.send_multipart(pack(job, request), zmq.NOBLOCK, copy=False)
        return job

    def replies(self) -> Iterator[tuple[int, Any]]:
        """Those that have arrived, each with its job."""
        while not self._socket.closed and self._socket.poll(0):
            yield unpack([frame.buffer for frame in self._socket.recv_multipart(copy=False)])

    def call(self, request: Request, timeout: float = 60) -> Reply:
        job, deadline = self.send(request), time.monotonic() + timeout
        while self._socket.poll(max(round(1000 * (deadline - time.monotonic())), 0)):
            for answered, reply in self.replies():
                if answered == job and isinstance(reply, Failure):
                    raise HairlightError(reply.message)
                if answered == job:
                    return reply
        raise HairlightError(f"The backend at {self.address} did not answer within {timeout:g} seconds.")

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
