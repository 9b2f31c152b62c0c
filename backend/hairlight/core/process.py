"""What the long-running processes share: the backend, and the Blender that renders final frames."""

import ctypes
import os
import platform
import threading
from collections.abc import Callable


def exit_with_parent(end: Callable[[], object] = lambda: os._exit(0)) -> None:
    """Ends this process once its standard input closes, which it does however the parent ends, a crash included.

    Call it after the imports: on Windows, a pending read of standard input blocks the loading of libraries.
    """

    def watch() -> None:
        while os.read(0, 4096):
            pass
        end()

    threading.Thread(target=watch, daemon=True).start()


def return_freed_memory() -> None:
    """glibc would keep the gaps that large frames of changing size leave."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
