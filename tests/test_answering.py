"""The server's answers, in this process."""

import sys
from io import BytesIO
from types import SimpleNamespace
from typing import get_args

import pytest
import torch
from messages import requests
from PIL import Image

from hairlight.core.errors import HairlightError
from hairlight.core.growing_messages import MakeHead
from hairlight.core.look import load_look
from hairlight.core.protocol import Failure, Hello, Request
from hairlight.core.wire import pack, unpack
from hairlight.server import answering


def test_no_request_makes_it_open_a_path(engine, tmp_path):
    photo, named, touched = BytesIO(), tmp_path / "named-by-a-request.png", []
    Image.open(BytesIO(load_look("copper").swatch)).convert("RGB").resize((96, 96)).save(photo, "PNG")
    named.write_bytes(photo.getvalue())

    def watch(event, arguments):
        if event.startswith(("open", "os.", "glob.", "shutil.", "subprocess.")) and named.stem in repr(arguments):
            touched.append(event)

    sys.addaudithook(watch)
    for contents in (photo.getvalue(), bytes(named)):
        sent = requests(str(named), contents)
        assert {type(request) for request in sent} == set(get_args(Request)) == set(answering.ANSWERS)
        for request in sent:
            if not isinstance(request, MakeHead):  # it holds numbers alone, and is slow
                reply = answering.answer(engine, unpack(pack(1, request))[1])
                assert not (isinstance(reply, Failure) and reply.message.startswith("The backend failed")), request
    assert not touched
    named.read_bytes()
    assert touched == ["open"]


def failing(monkeypatch, *errors):
    left = list(errors)

    def answer(_engine, _request):
        if left:
            raise left.pop(0)
        return "done"

    monkeypatch.setitem(answering.ANSWERS, Hello, answer)


def test_a_request_that_runs_out_of_memory_is_tried_again_and_the_next_works(engine, monkeypatch):
    failing(monkeypatch, torch.OutOfMemoryError())
    assert answering.answer(engine, Hello()) == "done"
    failing(monkeypatch, MemoryError(), MemoryError())
    assert answering.answer(engine, Hello()) == Failure("The backend has too little memory for this on the CPU.")
    assert answering.answer(engine, Hello()) == "done"


def test_a_bug_gets_a_sentence_but_a_broken_gpu_ends_the_backend(engine, monkeypatch):
    failing(monkeypatch, KeyError("x"), torch.AcceleratorError("CUDA error: launch failure\nmore"))
    assert answering.answer(engine, Hello()) == Failure("The backend failed: 'x'.")
    with pytest.raises(HairlightError, match=r"^The GPU failed: CUDA error: launch failure\.$"):
        answering.answer(engine, Hello())


def test_an_idle_backend_gives_its_memory_back_once(monkeypatch):
    now, released, busy = [0], [], {*range(1, 20, 2), 40}
    engine = SimpleNamespace(device=torch.device("cuda"), release=lambda: released.append(now[0]))

    def a_second_passes(_answer):
        now[0] += 1
        if now[0] == 60:
            raise KeyboardInterrupt
        return now[0] in busy

    monkeypatch.setattr(answering, "time", SimpleNamespace(monotonic=lambda: now[0]))
    with pytest.raises(KeyboardInterrupt):
        answering.serve(engine, SimpleNamespace(answer_one=a_second_passes))
    assert released == [19 + answering.IDLE_SECONDS + 1, 40 + answering.IDLE_SECONDS + 1]
