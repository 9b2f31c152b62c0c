"""Answers requests one after another, whatever goes wrong in one of them."""

import logging
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, get_args

import torch

from ..core.errors import HairlightError
from ..core.growing_messages import GrowingRequest
from ..core.painting_messages import PaintingRequest
from ..core.photo_messages import PhotoRequest
from ..core.process import return_freed_memory
from ..core.protocol import Failure, RenderingRequest, Reply, Request
from ..device import describe, is_out_of_memory
from ..engine import Engine
from . import growing_requests, painting_requests, photo_requests, rendering_requests
from .door import Door

log = logging.getLogger(__name__)

IDLE_SECONDS = 5  # without a request, before memory is given back
_FAMILIES: dict[Any, Callable[[Engine, Any], Reply]] = {
    RenderingRequest: rendering_requests.answer,
    GrowingRequest: growing_requests.answer,
    PaintingRequest: painting_requests.answer,
    PhotoRequest: photo_requests.answer,
}
ANSWERS = {kind: answer for family, answer in _FAMILIES.items() for kind in get_args(family)}


def serve(engine: Engine, door: Door) -> None:
    """Until interrupted."""
    idle_at, turns = 0.0, count(1)
    while True:
        if door.answer_one(partial(answer, engine)):
            idle_at = time.monotonic() + IDLE_SECONDS
            if next(turns) % 16 == 0:
                return_freed_memory()
        elif time.monotonic() > idle_at:
            idle_at = float("inf")
            if engine.device.type != "cpu":
                engine.release()
            return_freed_memory()


def answer(engine: Engine, request: Request | Reply) -> Reply:
    """Raises only if the GPU is of no more use to this process."""
    if type(request) not in ANSWERS:
        unknown = Failure(f"The backend does not take a {type(request).__name__} message.")
        return request if isinstance(request, Failure) else unknown
    for _ in range(2):
        try:
            return ANSWERS[type(request)](engine, request)
        except HairlightError as error:
            return Failure(str(error))
        except Exception as error:
            painting_requests.forget()
            if not is_out_of_memory(error):
                log.exception("A request failed")
                cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
                if isinstance(error, torch.AcceleratorError):  # every later call would fail too
                    raise HairlightError(f"The GPU failed: {cause}.") from error
                return Failure(f"The backend failed: {cause}.")
        engine.release()  # here, since the exception held on to the tensors
    return Failure(f"The backend has too little memory for this on the {describe(engine.device)}.")
