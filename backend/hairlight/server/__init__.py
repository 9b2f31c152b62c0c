"""The backend: answers the add-on's requests over ZeroMQ. It keeps nothing that a restart would lose."""

import logging
from collections.abc import Callable
from itertools import count

import zmq

from ..core import __version__
from ..core.errors import HairlightError
from ..core.growing_messages import GrowingRequest
from ..core.painting_messages import PaintingRequest
from ..core.photo_messages import PhotoRequest
from ..core.process import return_freed_memory
from ..core.protocol import (
    MAX_FRAME_BYTES,
    Encode,
    Encoded,
    Failure,
    FindHair,
    Hello,
    Picture,
    Relight,
    Render,
    Reply,
    Request,
    Welcome,
    pack,
    unpack,
)
from ..device import describe
from ..engine import Engine
from . import growing_requests, painting_requests, photo_requests

log = logging.getLogger(__name__)


def serve(engine: Engine, port: int, announce: Callable[[str], None]) -> None:
    """Listens on loopback until interrupted, and gives `announce` the address. Port 0 takes any free one."""
    with zmq.Context() as context, context.socket(zmq.ROUTER) as socket:
        socket.linger, socket.maxmsgsize = 0, MAX_FRAME_BYTES
        try:
            socket.bind(f"tcp://127.0.0.1:{port or '*'}")
        except zmq.ZMQError as error:
            raise HairlightError(f"Cannot listen on port {port}: {zmq.strerror(error.errno or 0).lower()}.") from error
        announce(socket.getsockopt_string(zmq.LAST_ENDPOINT))
        for turn in count():
            if turn % 16 == 0:
                return_freed_memory()
            if socket.poll(500):  # Windows delivers Ctrl+C only between calls
                sender, *frames = socket.recv_multipart(copy=False)
                job, request = unpack([frame.buffer for frame in frames])
                socket.send_multipart([sender, *pack(job, _guarded(engine, request))], copy=False)


def _guarded(engine: Engine, request: Request | Reply) -> Reply:
    try:
        return _answer(engine, request)
    except HairlightError as error:
        return Failure(str(error))
    except Exception as error:  # one bad request must not end the server
        log.exception("A request failed")
        return Failure(f"The backend failed: {(str(error) or type(error).__name__).splitlines()[0].rstrip('.')}.")


def _answer(engine: Engine, request: Request | Reply) -> Reply:
    match request:
        case Hello():
            return Welcome(__version__, describe(engine.device), engine.renderer.weights)
        case Encode(name, photo, region):
            look, thumbnail = engine.encode(photo, name, region)
            return Encoded(look.to_json(), thumbnail)
        case FindHair():
            return photo_requests.find_hair(engine, request)
        case Relight():
            return photo_requests.relight(engine, request)
        case Render(layers, stage):
            box, pixels = engine.render([(layer.frame, layer.style) for layer in layers], stage)
            return Picture(pixels, (box.left, box.top))
        case Failure():
            return request
    if isinstance(request, GrowingRequest):
        return growing_requests.answer(engine, request)
    if isinstance(request, PaintingRequest):
        return painting_requests.answer(engine, request)
    if isinstance(request, PhotoRequest):
        return photo_requests.answer(engine, request)
    return Failure(f"The backend does not take a {type(request).__name__} message.")
