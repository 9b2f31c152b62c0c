"""What encryption costs a frame.

A frame goes to another process over loopback and a picture of the same size comes back, through the real packing and
the real sockets, with no rendering. The baseline is the same trip on ZeroMQ without CURVE. Processor time is that of
both processes together.
"""

import multiprocessing
import time
from multiprocessing.connection import Connection
from statistics import median

import numpy as np
import zmq
from figures import report, run

from hairlight.core.client import Client
from hairlight.core.keys import Keys
from hairlight.core.protocol import Failure, Picture, Reply, Request
from hairlight.core.wire import pack, unpack
from hairlight.server.door import listening

SUITE = "speed"
ROUNDS = 60


def echo(request: Request | Reply) -> Reply:
    return request if isinstance(request, Picture) else Failure(str(time.process_time()))


def serve(keys: Keys | None, parent: Connection) -> None:
    if keys:
        with listening("127.0.0.1", 0, keys.secret, lambda _: True) as door:
            parent.send(door.address)
            while True:
                door.answer_one(echo)
    socket = zmq.Context().socket(zmq.DEALER)
    parent.send(f"tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}")
    while True:
        socket.send_multipart(pack(1, echo(unpack(socket.recv_multipart(copy=False))[1])))


def trips(keys: Keys | None, megabytes: int) -> tuple[float, float]:
    """Milliseconds on the clock, and of processor time."""
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(target=serve, args=(keys, theirs))
    server.start()
    address = ours.recv()
    client = Client(address, keys) if keys else None
    socket = client._socket if client else zmq.Context.instance().socket(zmq.DEALER)
    if not keys:
        socket.connect(address)
    picture = Picture(np.random.default_rng(0).integers(256, size=(256 * megabytes, 1024, 4), dtype=np.uint8), (0, 0))

    def trip(message: Reply) -> tuple[float, Request | Reply]:
        start = time.perf_counter()
        socket.send_multipart(pack(1, message))
        reply = unpack(socket.recv_multipart(copy=False))[1]
        return time.perf_counter() - start, reply

    def used() -> float:
        reply = trip(Failure(""))[1]
        assert isinstance(reply, Failure)
        return time.process_time() + float(reply.message)

    trip(picture)
    before, seconds = used(), median(trip(picture)[0] for _ in range(ROUNDS))
    spent = (used() - before) / ROUNDS
    server.kill()
    (client or socket).close()
    return 1000 * seconds, 1000 * spent


def main() -> None:
    for megabytes in (1, 8):
        encrypted, plain = trips(Keys.fresh(), megabytes), trips(None, megabytes)
        for index, measure in enumerate((f"{megabytes} MB there and back", "Its processor time")):
            report(measure, encrypted[index], "ms", ("Unencrypted", plain[index]))


if __name__ == "__main__":
    run(main)
