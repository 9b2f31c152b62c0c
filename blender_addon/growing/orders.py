"""Objects that wait for the backend.

An operator adds an empty object that carries its order, and ends; the object is filled when the answer comes. Blender's
undo step may thus hold the order and not the result, so after an undo, a redo or a load, orders are filled again.
"""

import time
from functools import partial
from typing import Any

import bpy
from bpy.app.handlers import persistent

from .. import live
from ..backend import State
from ..core.errors import HairlightError
from ..core.growing_messages import Grow, GrowingReply, GrowingRequest, MakeHead
from ..core.pigment import HairColor
from ..core.protocol import Failure
from .filling import discard, fill_hair, fill_head
from .surfaces import read_surface

# The number is the version of what the property holds.
ORDER = "hairlight_order_1"
KEPT_ANSWERS = 6
INTERVAL = 0.05
# In other modes Blender works on a copy of the object's data.
FILLABLE_MODES = {"OBJECT", "SCULPT_CURVES"}


class Counter:
    """Asks for one thing at a time, so that the values which a dragged slider has passed are never grown."""

    def __init__(self) -> None:
        self.is_waiting = False
        self.answers: dict[str, GrowingReply | Failure] = {}

    def answer(self, request: GrowingRequest) -> Any:
        """The reply of the request's kind; None until it has come."""
        key = repr(request)
        answer = self.answers.get(key)
        if isinstance(answer, Failure):
            raise HairlightError(answer.message)
        if answer is None and not self.is_waiting:
            self.is_waiting = True
            live.session.errands.add(request, partial(self._receive, key))
            live.wake()
        return answer

    def forget_failures(self) -> None:
        self.answers = {key: answer for key, answer in self.answers.items() if not isinstance(answer, Failure)}

    def _receive(self, key: str, reply: GrowingReply | Failure) -> None:
        self.is_waiting = False
        self.answers = dict([*self.answers.items(), (key, reply)][-KEPT_ANSWERS:])


counter = Counter()


def place(context: bpy.types.Context, name: str, kind: Any, order: dict[str, Any]) -> bpy.types.Object:
    """`kind` is the collection of `bpy.data` that the object's data belongs to."""
    waiting = bpy.data.objects.new(name, kind.new("Growing"))
    waiting[ORDER] = order
    context.collection.objects.link(waiting)
    return waiting


def start() -> None:
    """Fills what has been answered before, and asks for the rest. Without a window, it waits for all of it."""
    counter.forget_failures()
    if live.session.backend.state is State.FAILED:
        live.session.backend.stop()  # so that it is tried again
    _watch()
    _advance()
    while bpy.app.background and _waiting():
        time.sleep(live.session.interval / 4)
        live.session.tick()
        if not counter.is_waiting:
            _advance()


def _waiting() -> list[bpy.types.Object]:
    """Heads come before the hair that grows on them."""
    ordered = (item for item in bpy.data.objects if ORDER in item and not item.library)
    return sorted(ordered, key=lambda item: item.type != "MESH")


def _advance() -> None:
    for waiting in _waiting():
        head = waiting.parent
        if waiting.mode not in FILLABLE_MODES or (head and (ORDER in head or head.mode not in FILLABLE_MODES)):
            continue
        try:
            if _fill(waiting, waiting[ORDER].to_dict()):
                del waiting[ORDER]
        except HairlightError:
            for unfilled in (*(child for child in waiting.children if ORDER in child), waiting):
                discard(unfilled)
            counter.forget_failures()
            raise


def _fill(waiting: bpy.types.Object, order: dict[str, Any]) -> bool:
    if waiting.type == "MESH":
        if answer := counter.answer(MakeHead(**order["request"])):
            fill_head(waiting, answer.bust)
    elif answer := counter.answer(Grow(read_surface(waiting.parent), **order["request"])):
        fill_hair(waiting, answer, HairColor(**order["color"]))
    return answer is not None


def poll() -> float | None:
    try:
        if not counter.is_waiting:
            _advance()
    except HairlightError as error:
        complain(str(error))
    waiting = _waiting()
    is_starting = live.session.backend.state is not State.READY
    _show_status(f"Hairlight: {'starting the backend' if is_starting else 'growing'}..." if waiting else None)
    return INTERVAL if waiting else None


def _show_status(text: str | None) -> None:
    for window in bpy.context.window_manager.windows[:1]:
        with bpy.context.temp_override(window=window):
            window.workspace.status_text_set(text)


def complain(sentence: str) -> None:
    manager = bpy.context.window_manager
    with bpy.context.temp_override(window=manager.windows[0]):
        manager.popup_menu(lambda menu, _: menu.layout.label(text=sentence), title="Hairlight", icon="ERROR")


@persistent
def _watch(*_: Any) -> None:
    if _waiting() and not bpy.app.timers.is_registered(poll):
        bpy.app.timers.register(poll, persistent=True)


@persistent
def _after_load(*_: Any) -> None:
    counter.is_waiting = False  # the closed file's errands are abandoned
    _watch()


HANDLERS = (("undo_post", _watch), ("redo_post", _watch), ("load_post", _after_load))


def register() -> None:
    for name, handler in HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    for name, handler in HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)
        _show_status(None)
    counter.is_waiting, counter.answers = False, {}
