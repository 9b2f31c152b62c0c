"""What the long-running processes share: the backend, and the Blender that renders final frames."""

import ctypes
import os
import platform
import threading
from collections.abc import Callable
from pathlib import Path


def exit_with_parent(end: Callable[[], object] = lambda: os._exit(0)) -> None:
    """Ends this process once its standard input closes, which it does however the parent ends, a crash included.

    It takes the pipe for itself: on Windows, a pending read of standard input blocks the loading of libraries.
    """
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        while os.read(pipe, 4096):
            pass
        end()

    threading.Thread(target=watch, daemon=True).start()


def return_freed_memory() -> None:
    """glibc would keep the gaps that large frames of changing size leave."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
