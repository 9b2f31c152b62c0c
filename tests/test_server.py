import json
import socket
import subprocess
import time
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import psutil
import pytest
import zmq
from conftest import serving
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from portraits import portrait

from hairlight.bench import wall_of_hair
from hairlight.core import __version__, wire
from hairlight.core.client import Client
from hairlight.core.errors import HairlightError
from hairlight.core.keys import own_keys
from hairlight.core.look import BLACK, Look, load_look
from hairlight.core.protocol import Encode, Failure, Hello, Layer, Render
from hairlight.core.style import Style
from hairlight.core.wire import pack, unpack

REQUEST = Render([Layer(wall_of_hair(40, 24), Style.of(load_look("copper")))])


@pytest.fixture
def client(server):
    with Client(server.address) as connected:
        yield connected


def test_it_listens_on_loopback_only(server):
    listening = [c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


def test_a_photo_and_a_frame_give_what_the_library_gives(client, engine, photo):
    welcome = client.call(Hello())
    assert (welcome.version, welcome.weights) == (__version__, engine.renderer.weights)
    look = Look.from_json(client.call(Encode("portrait.png", photo.read_bytes())).look)
    frame = replace(wall_of_hair(100, 70), origin=(64, 32))
    expected = engine.renderer.render(frame, look.codes)
    for sent in (look, replace(look, weights="other", codes=load_look("black").codes)):
        picture = client.call(Render([Layer(frame, Style.of(sent))]))
        assert picture.origin == (64, 32) and np.abs(picture.pixels.astype(int) - expected).mean() < 1


def test_the_manuals_example_runs(server, photo, tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs/protocol.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    Path("photo.jpg").write_bytes(photo.read_bytes())
    exec(page.split("```")[1].removeprefix("python").replace("tcp://127.0.0.1:5555", server.address), {})
    assert load_look("mine.json").name == "photo"


def test_another_protocol_version_is_told_so(client, monkeypatch):
    monkeypatch.setattr(wire, "PROTOCOL", 99)
    with pytest.raises(HairlightError, match="different versions"):
        client.call(Hello())


def test_bad_requests_get_a_sentence_and_the_next_one_works(server, client):
    with zmq.Context.instance().socket(zmq.DEALER) as raw:
        raw.rcvtimeo, raw.linger = 60_000, 0
        keys = own_keys()
        raw.curve_secretkey, raw.curve_publickey = keys.secret.encode(), keys.public.encode()
        raw.curve_serverkey = keys.backend.encode()
        raw.connect(server.address)
        far = Render([replace(REQUEST.layers[0], frame=replace(REQUEST.layers[0].frame, origin=(10**6, 0)))])
        for frames in (
            [b""],
            [b"[]"],
            pack(1, REQUEST)[:2],
            pack(1, Render([])),
            pack(1, far),
            pack(1, Encode("a", b"x")),
        ):
            raw.send_multipart(frames)
            assert isinstance(unpack(raw.recv_multipart())[1], Failure)
    assert client.call(REQUEST).pixels.shape == (24, 40, 4)


def test_a_frame_of_many_parts_comes_back_whole(client, engine):
    frame, style = wall_of_hair(333, 301), REQUEST.layers[0].style
    assert len(pack(1, Render([Layer(frame, style)]))) == 1 + 4 + 1 + 1  # the header, pixels, overview and one swatch
    picture = client.call(Render([Layer(frame, style)]))
    assert np.abs(picture.pixels.astype(int) - engine.render([(frame, style)])[1]).mean(axis=(1, 2)).max() < 1


def test_a_client_with_a_long_queue_does_not_hold_up_another(server, client):
    with Client(server.address) as greedy:
        for each in (greedy, client):
            each.call(Hello())
        for _ in range(400):
            greedy.send(REQUEST)
        greedy.send(Hello())
        answered, deadline = 0, time.monotonic() + 300
        while not answered:
            assert time.monotonic() < deadline
            time.sleep(0.001)
            answered += len(list(greedy.replies()))
        client.call(REQUEST)
        assert answered + len(list(greedy.replies())) < 200


def test_clients_that_are_dropped_unclosed_stall_no_other(server, client):
    for _ in range(30):
        Client(server.address).send(Hello())
    assert client.call(Hello()).version == __version__


def test_a_marked_region_replaces_the_segmenters(client):
    photo, hair = portrait()
    file = BytesIO()
    Image.fromarray(photo.rgb).save(file, "PNG")
    for region, color in ((hair, (97, 63, 41)), (~hair[::2, ::2], (190, 205, 215))):
        encoded = client.call(Encode("portrait.png", file.getvalue(), region))
        assert 255 * (np.exp(Look.from_json(encoded.look).codes.tint) - BLACK) == pytest.approx(color, abs=4)
        is_dimmed = Image.open(BytesIO(encoded.thumbnail)).getpixel((0, 0)) != (190, 205, 215)
        assert is_dimmed != region[0, 0]
    for region in (np.zeros((0, 4), bool), np.zeros((4, 4), bool)):
        with pytest.raises(HairlightError, match=r"protocol|too small"):
            client.call(Encode("portrait.png", file.getvalue(), region))


@given(st.data())
def test_a_changed_header_is_a_failure_or_a_sound_request(data):
    header, *blobs = pack(7, REQUEST)
    node = values = json.loads(header)
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not isinstance(node[key], dict | list) or data.draw(st.integers(0, 5)) == 0:
            break
        node = node[key]
    node[key] = data.draw(st.none() | st.integers() | st.floats() | st.text(max_size=3) | st.just([]) | st.just({}))
    message = unpack([json.dumps(values).encode(), *blobs])[1]
    assert isinstance(message, Failure) or message.layers[0].frame.pixels.shape[2] == 4


def test_it_ends_with_its_parent_and_a_client_then_gets_a_sentence(program, tmp_path):
    with serving(program, tmp_path) as running:
        running.process.stdin.close()
        assert running.process.wait(60) == 0
    with Client(running.address) as client, pytest.raises(HairlightError, match=r"did not answer within 0\.2 seconds"):
        client.call(Hello(), 0.2)


def test_a_port_in_use_is_named(program):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = subprocess.run(
            [program, "serve", "--port", port], capture_output=True, text=True, timeout=120, check=False
        )
    assert (result.returncode, result.stderr) == (1, f"Cannot listen on port {port}: address already in use.\n")
