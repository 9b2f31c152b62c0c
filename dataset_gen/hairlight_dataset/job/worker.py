"""The process that renders, so that a crash of Blender costs one try of one sample.

Its input is lines of JSON: the setup, then requests. Each gets a line of JSON, followed by the files that it lists.
"""

import json
import os
import shutil
import sys
import threading
import traceback
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

from hairlight.core import __version__
from hairlight.core.errors import HairlightError


def main(scratch: str) -> None:
    requests, replies = _take_pipes(scratch)
    try:
        _serve(requests, replies)
    except BaseException as error:
        traceback.print_exc()
        first_line = f"{type(error).__name__}: {error}".splitlines()[0].rstrip(".: ")
        sys.stderr.flush()
        _send(replies, {"error": str(error) if isinstance(error, HairlightError) else f"{first_line}."})
    finally:
        threading.Event().wait()  # until the input closes; Blender may be in any state, so it gets no more work


def _serve(requests: SimpleQueue, replies: BinaryIO) -> None:
    setup = requests.get()
    if setup["version"] != __version__:
        raise HairlightError(f"The job is Hairlight {setup['version']}'s, and this machine has {__version__}.")
    from .. import engines
    from .catalog import Catalog
    from .plan import Plan
    from .sources import renderer_id

    catalog = Catalog(Plan(**setup["plan"]), tuple(map(Path, setup["hdris"])))
    if "preview" in setup:
        engines.save_preview(catalog.sample(setup["index"]), Path(setup["preview"]))
        return _send(replies, {})
    engine = engines.open_engine(catalog.plan.engine, setup["device"])
    if (wanted := setup.get("weights")) and wanted != (found := renderer_id(catalog.plan)):
        raise HairlightError(
            f"The job's renderer is {wanted}, and a worker found {found}: give every machine the weights that began it."
        )
    if catalog.plan.head:  # a bad one is no single sample's fault, and the fit is kept for them all
        from ..scene.own_head import add_own_head

        add_own_head(catalog.plan.head)
    _send(replies, {})
    while True:
        rendered = engine.render(catalog.sample(requests.get()))
        sizes = {kind: len(data) for kind, data in rendered.files.items()}
        _send(replies, {"facts": rendered.facts, "sizes": sizes}, *rendered.files.values())


def _take_pipes(scratch: str) -> tuple[SimpleQueue, BinaryIO]:
    """Blender prints to the standard output, and on Windows a pending read of the standard input blocks imports."""
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    requests: SimpleQueue = SimpleQueue()

    def listen() -> None:
        try:
            for line in incoming:
                requests.put(json.loads(line))
        finally:  # the input closes however the parent ends
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    return requests, replies


def _send(replies: BinaryIO, header: dict[str, Any], *files: bytes) -> None:
    replies.writelines([json.dumps(header, allow_nan=False).encode(), b"\n", *files])
    replies.flush()


if __name__ == "__main__":
    main(sys.argv[1])
