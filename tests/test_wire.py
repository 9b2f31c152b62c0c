import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from messages import requests

from hairlight.core import wire
from hairlight.core.errors import HairlightError
from hairlight.core.protocol import Encode, Failure, Picture, Render

RENDER = next(request for request in requests("", b"") if isinstance(request, Render))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_damaged_input_is_read_or_refused_within_caps_on_time_and_memory():
    output = subprocess.check_output([sys.executable, Path(__file__).with_name("fuzzing.py"), "150"])
    counts = json.loads(output)
    parsers = {"wire", "look", "sketch", "key", "yuksel", "monohair", "usc", "ply"}
    assert set(counts["read"]) == set(counts["refused"]) == parsers


@given(st.integers(0, 300), st.integers(0, 300), st.integers(1, 3))
def test_any_picture_survives_its_parts(width, height, step):
    pixels = np.random.default_rng(width).integers(256, size=(height, width, 4), dtype=np.uint8)[:, ::step]
    frames = wire.pack(3, Picture(pixels, (1, 2)))
    job, picture = wire.unpack(frames)
    assert job == 3 and np.array_equal(picture.pixels, pixels) and max(map(len, frames)) <= wire.PART_BYTES


def test_a_message_that_lacks_a_part_fails_under_its_job():
    frames = wire.pack(5, Encode("a", bytes(3 * wire.PART_BYTES)))
    assert wire.unpack(frames[:-1]) == (5, Failure("The message does not follow Hairlight's protocol."))


def test_an_oversized_message_is_neither_sent_nor_read(monkeypatch):
    request = Encode("a", bytes(3_000_000))
    frames = wire.pack(1, request)
    monkeypatch.setattr(wire, "MAX_MESSAGE_BYTES", 2_000_000)
    with pytest.raises(HairlightError, match="3 MB is over the backend's limit of 2 MB") as caught:
        wire.pack(1, request)
    assert wire.unpack(frames) == (1, Failure(str(caught.value)))


def test_a_frame_may_reach_8k_and_no_further():
    def placed(right, bottom):
        layer = replace(RENDER.layers[0], frame=replace(RENDER.layers[0].frame, origin=(right - 8, bottom - 8)))
        return wire.unpack(wire.pack(1, Render([layer])))[1]

    assert all(isinstance(placed(*size), Render) for size in ((7680, 4320), (4320, 7680), (8192, 4320)))
    assert all("out of range" in placed(*size).message for size in ((8193, 8), (8192, 8192)))
