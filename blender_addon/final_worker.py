"""What the second Blender does: it renders the frames of an order, with a backend of its own or a paired one."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NoReturn

import bpy

from .backend import Backend, State
from .capture.final import job
from .core.errors import HairlightError
from .core.frame import Pixels, StrandFrame
from .core.process import exit_with_parent
from .core.protocol import Failure, Layer, Render
from .core.style import Style
from .core.view import Box

ORDER, NEWS = "order.json", "news.jsonl"


@dataclass(frozen=True)
class Order:
    blend: str
    scene: str
    outputs: list[tuple[int, str]]
    is_still: bool
    redo: bool
    may_run_scripts: bool
    backend: list[str]  # empty if the preferences choose another machine

    def save(self, folder: Path) -> None:
        (folder / ORDER).write_text(json.dumps(asdict(self)))


class Painter:
    def __init__(self, command: list[str]) -> None:
        self._backend = Backend()
        self._backend.start(lambda: command)

    def weights(self) -> str:
        self._wait(lambda: self._backend.welcome)
        assert self._backend.welcome
        return self._backend.welcome.weights

    def __call__(self, layers: list[tuple[StrandFrame, Style]]) -> tuple[Box, Pixels]:
        replies: list[Any] = []
        self._backend.send(Render([Layer(*layer) for layer in layers]), replies.append)
        self._wait(lambda: replies)
        if isinstance(picture := replies[0], Failure):
            raise HairlightError(picture.message)
        return Box(*picture.origin, *picture.pixels.shape[1::-1]), picture.pixels

    def _wait(self, condition: Callable[[], object]) -> None:
        while not condition():
            if self._backend.state is State.FAILED:
                raise HairlightError(self._backend.failure)
            time.sleep(0.003)
            self._backend.poll()


def main(folder: str) -> NoReturn:
    def tell(**news: object) -> None:
        with Path(folder, NEWS).open("a") as file:
            print(json.dumps(news), file=file)

    def progress(done: int, count: int, step: str) -> None:
        tell(text=f"{step} ({done} of {count} done)" if count > 1 else step, share=done / count)

    try:
        outcome = _render(Order(**json.loads(Path(folder, ORDER).read_text())), progress)
        tell(text=outcome.summary, is_done=True)
    except HairlightError as error:
        tell(error=str(error))
    except Exception as error:
        tell(error=f"The render failed: {(str(error).strip() or repr(error)).splitlines()[0].rstrip('.')}.")
    os._exit(0)  # the bpy module would hang on the add-on's classes


def _render(order: Order, progress: job.Progress) -> job.Outcome:
    painter = Painter(order.backend)
    bpy.ops.wm.open_mainfile(filepath=order.blend, load_ui=False, use_scripts=order.may_run_scripts)
    weights = painter.weights()
    exit_with_parent()
    outputs = {frame: Path(path) for frame, path in order.outputs}
    work = job.Job(order.scene, outputs, painter, f"{weights} final", is_still=order.is_still, redo=order.redo)
    return job.run(bpy.data.scenes[order.scene], work, progress)
