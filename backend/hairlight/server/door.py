"""The backend's socket, which lets in only those who hold a key."""

import errno
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import zmq

from ..core.errors import HairlightError
from ..core.protocol import Failure, Reply, Request
from ..core.wire import MAX_FRAME_BYTES, pack, unpack

ZAP = "inproc://zeromq.zap.01"  # where ZeroMQ asks whom to let in (RFC 27)

Admits = Callable[[str], bool]  # by a public key in hexadecimal


class Door:
    def __init__(self, socket: zmq.Socket, admits: Admits) -> None:
        self._socket, self._admits = socket, admits
        self.address = socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def answer_one(self, answer: Callable[[Request | Reply], Reply]) -> bool:
        """Says whether a request came within half a second. ZeroMQ takes one from each waiting client in turn."""
        if not self._socket.poll(500):  # Windows delivers Ctrl+C only between calls
            return False
        sender, *frames = self._socket.recv_multipart(copy=False)
        is_admitted = self._admits(str(frames[0].get("User-Id")))  # it may have been unpaired since it connected
        job, request = unpack(frames if is_admitted else frames[:1])
        del frames
        reply = answer(request) if is_admitted else Failure("This computer is no longer paired with the backend.")
        try:
            packed = pack(job, reply)
        except HairlightError as error:
            packed = pack(job, Failure(str(error)))
        self._socket.send_multipart([sender, *packed])
        return True


@contextmanager
def listening(host: str, port: int, secret: str, admits: Admits) -> Iterator[Door]:
    """Port 0 takes any free one."""
    with _vetted_context(admits) as context, context.socket(zmq.ROUTER) as socket:
        # A full queue would drop replies, and keep heartbeats from being heard.
        socket.linger, socket.hwm, socket.maxmsgsize, socket.ipv6 = 0, 0, MAX_FRAME_BYTES, ":" in host
        socket.curve_server, socket.curve_secretkey, socket.tcp_keepalive = True, secret.encode(), 1
        try:
            socket.bind(f"tcp://{f'[{host}]' if ':' in host else host}:{port or '*'}")
        except zmq.ZMQError as error:
            cause = zmq.strerror(error.errno or 0).lower()
            if error.errno in (errno.ENODEV, zmq.EADDRNOTAVAIL):
                cause = f"{host} is not an IP address of this machine"
            raise HairlightError(f"Cannot listen on port {port}: {cause}.") from error
        yield Door(socket, admits)


@contextmanager
def _vetted_context(admits: Admits) -> Iterator[zmq.Context]:
    """With nobody at ZAP, ZeroMQ would let everyone in, so that is bound before any other socket."""
    context = zmq.Context()
    (questions := context.socket(zmq.REP)).bind(ZAP)
    (thread := threading.Thread(target=_vet, args=(questions, admits), daemon=True)).start()
    try:
        yield context
    finally:
        context.term()  # `with context` would close the thread's socket under it, which aborts
        thread.join()


def _vet(questions: zmq.Socket, admits: Admits) -> None:
    """In a thread, so that a client can connect during a long request. pyzmq's own would need Tornado on Windows."""
    questions.linger = 0
    with questions, suppress(zmq.ContextTerminated):
        while True:
            version, number, _domain, _address, _identity, mechanism, *key = questions.recv_multipart()
            user = b"".join(key).hex()
            verdict = [b"200", b"OK"] if mechanism == b"CURVE" and admits(user) else [b"400", b"Not paired"]
            questions.send_multipart([version, number, *verdict, user.encode(), b""])
