"""A quick start and a quick end for the program, whose libraries make many objects that last as long as it does."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn


def run_as_program(work: Callable[[], int]) -> int:
    """Returns the status of `work`, and ends the process with it once the libraries' exit handlers have run."""
    statuses: list[int] = []
    gc.set_threshold(*gc.get_threshold()[:2], 1000)  # young garbage is collected as usual
    atexit.register(lambda: statuses and _end(statuses[0]))  # the first in is the last to run
    statuses.append(work())
    return statuses[0]


def _end(status: int) -> NoReturn:
    """Taking PyTorch's modules apart would take half a second, and bpy can hang over its own."""
    if bpy := sys.modules.get("bpy"):
        with suppress(OSError):
            Path(bpy.app.tempdir).rmdir()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):  # its reader has gone
            stream.flush()
    os._exit(status)
