"""The add-on with a backend that dies, freezes, or is on another machine."""

import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import bpy
import psutil
import pytest
import scenes
from conftest import ADDON, serving
from PIL import Image
from test_addon import Artist
from views import looking

from hairlight.core.keys import load_keys, own_keys

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs signals, and a second loopback address")


@pytest.fixture
def artist(addon):
    scenes.add_hair(scenes.bob(200))
    bpy.context.scene.hairlight.preview = True
    artist = Artist(addon)
    artist.view, artist.backend = looking(size=(64, 64)), addon.live.session.backend
    return artist


def freeze_mid_frame(artist, process):
    os.kill(process.pid, signal.SIGSTOP)
    bpy.context.scene.hairlight.exposure += 1
    artist.until(lambda: artist.backend.is_busy)


def test_killed_mid_frame_it_says_so_comes_back_and_answers_what_was_asked(artist, addon, monkeypatch, tmp_path):
    (temporary := tmp_path / "témp 髪").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    before, backend, replies = artist.picture(), artist.backend, []
    secret, process = backend._own._keys.secret, psutil.Process(backend.process.pid)
    on_disk = "".join(file.read_text() for file in temporary.glob("*/*"))
    assert secret not in "".join([*process.cmdline(), *process.environ().values(), on_disk])
    with pytest.raises(addon.core.errors.HairlightError, match="not the backend that these keys are for"):
        addon.core.client.Client(next(temporary.glob("*/address")).read_text()).call(addon.core.protocol.Hello())

    freeze_mid_frame(artist, process)
    artist.session.errands.add(addon.core.protocol.Hello(), replies.append)
    artist.step()
    process.kill()
    artist.until(lambda: backend.trouble)
    assert backend.status == "The backend was stopped by the system or another program (signal 9). Trying again..."
    assert artist.viewport is None and not backend.failure
    assert artist.picture().mean() > before.mean() and replies == [backend.welcome]
    assert backend.status == "The backend is ready." and backend._own._keys.secret != secret
    assert len(list(temporary.iterdir())) == 1 and not process.is_running()


def test_frozen_it_is_mentioned_and_then_replaced(artist, addon, monkeypatch):
    before, frozen = artist.picture(), artist.backend.process
    monkeypatch.setattr(addon.backend, "SLOW", 0)
    freeze_mid_frame(artist, frozen)
    assert artist.backend.status.startswith("The backend has not answered for")
    with monkeypatch.context() as patch:
        patch.setattr(addon.backend, "PATIENCE", 0)
        artist.step()
    assert artist.backend.trouble == "The backend did not answer within 0 seconds. Trying again..."
    assert artist.picture().mean() > before.mean() and frozen.poll() == -signal.SIGKILL


BRITTLE = """#!{python}
# A backend without networks, which a photo kills.
import os, sys
from hairlight.core.keys import Keys
from hairlight.core.files import write_file
from hairlight.core.protocol import Hello, Welcome
from hairlight.server.door import listening
from pathlib import Path

def answer(request):
    if not isinstance(request, Hello):
        os.write(2, b"\\xff\\xfe\\0 caf\\xe9\\n" * 1000 + b"no \\x80 good.\\n")
        os._exit(3)
    return Welcome("", "", "")

with listening("127.0.0.1", 0, Keys.from_json(sys.stdin.buffer.readline(), "").secret, lambda _: True) as door:
    write_file(Path(sys.argv[-1]), door.address.encode())
    while True:
        door.answer_one(answer)
"""


def test_a_request_that_kills_it_is_tried_twice_and_restarts_have_an_end(artist, addon, program, tmp_path):
    (brittle := tmp_path / "bäck end 髪").write_text(BRITTLE.format(python=program.with_name("python")))
    brittle.chmod(0o700)
    bpy.context.preferences.addons[ADDON].preferences.executable = str(brittle)
    bpy.context.scene.hairlight.preview, replies = False, []
    artist.session.errands.add(addon.core.protocol.Encode("", b""), replies.append)
    artist.until(lambda: replies and artist.backend.welcome)
    assert [reply.message for reply in replies] == ["The backend stopped: no \ufffd good."]
    bpy.context.scene.hairlight.preview = True
    artist.until(lambda: artist.backend.failure)
    assert artist.backend.status == replies[0].message and "caf\ufffd" in artist.backend.log_tail
    assert artist.backend.process is None


def test_a_paired_machine_is_used_missed_and_found_again(artist, addon, program, tmp_path, monkeypatch, request):
    monkeypatch.setenv("HAIRLIGHT_KEYS", str(tmp_path / "keys"))
    settings, backend = bpy.context.preferences.addons[ADDON].preferences.remote, artist.backend
    request.addfinalizer(lambda: setattr(settings, "is_used", False))
    settings.is_used = True
    artist.step()
    assert backend.failure.startswith("This computer is not paired with a backend")

    file = tmp_path / "clé 髪.hairlight-key"
    subprocess.run([program, "pair", "desk", "-o", file, "--address", "127.0.0.2"], check=True)
    with serving(program, tmp_path, "--host", "127.0.0.2", "--port", "0") as first:
        bpy.ops.hairlight.pair(filepath=str(file))
        settings.address = first.address
        before = artist.picture()
        assert backend.status == f"Connected to {first.address}." and backend.process is None
        freeze_mid_frame(artist, first.process)
        first.process.kill()
    artist.until(lambda: backend.trouble)
    assert backend.trouble == f"The connection to the backend at {first.address} was lost. Trying again..."
    with monkeypatch.context() as patch:
        patch.setattr(addon.backend, "REACH", 0)
        artist.until(lambda: backend.failure)
    assert backend.failure == f"Cannot reach the backend at {first.address}."

    (tmp_path / "address").unlink()
    with serving(program, tmp_path, "--host", "127.0.0.2", "--port", first.address.rpartition(":")[2]):
        assert artist.picture().mean() > before.mean()
        subprocess.run([program, "unpair", "desk"], check=True)
        bpy.ops.hairlight.restart_backend()
        artist.until(lambda: backend.failure)
        assert backend.failure == f"This computer is not paired with the backend at {first.address}."

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"), compress=False)
    bpy.ops.wm.save_userpref()
    for saved in (tmp_path / "saved.blend", Path(bpy.utils.user_resource("CONFIG"), "userpref.blend")):
        assert load_keys(file).secret.encode() not in saved.read_bytes()
        saved.unlink()
    bpy.ops.hairlight.unpair()
    assert not settings.is_used and not list((tmp_path / "keys" / "remote").iterdir())


def test_final_frames_use_the_paired_machine_too(artist, server, tmp_path, request):
    preferences, scene = bpy.context.preferences.addons[ADDON].preferences, bpy.context.scene
    request.addfinalizer(bpy.ops.hairlight.unpair)
    replace(own_keys(), address=server.address).save(tmp_path / "key")
    bpy.ops.hairlight.pair(filepath=str(tmp_path / "key"))
    preferences.executable = str(tmp_path / "missing")
    bpy.ops.object.camera_add(location=(0, 0, 0.8))
    scene.camera, scene.render.engine, scene.render.film_transparent = bpy.context.object, "BLENDER_WORKBENCH", True
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.frame_end, scene.render.filepath = 1, str(tmp_path / "f")
    assert bpy.ops.hairlight.render(animation=True) == {"FINISHED"}
    assert Image.open(tmp_path / "f0001.png").getchannel("A").getbbox()


def test_another_machine_is_not_dialed_without_online_access(artist, addon, tmp_path, monkeypatch, request):
    monkeypatch.setenv("HAIRLIGHT_KEYS", str(tmp_path))
    monkeypatch.setattr(addon.remote, "THIS_MACHINE", ())
    request.addfinalizer(bpy.ops.hairlight.unpair)
    addon.core.keys.Keys.fresh().save(tmp_path / "key")
    bpy.ops.hairlight.pair(filepath=str(tmp_path / "key"))
    bpy.context.preferences.addons[ADDON].preferences.remote.address = "127.0.0.2"
    artist.step()
    assert not bpy.app.online_access and "Allow Online Access" in artist.backend.failure
    with monkeypatch.context() as patch:
        patch.setattr(addon.backend, "bpy", SimpleNamespace(app=SimpleNamespace(online_access=True)))
        artist.backend.poll()
    assert artist.backend.state is addon.backend.State.STOPPED, "so the next tick starts it"


def test_starting_may_take_longer_than_answering(artist, addon, monkeypatch):
    monkeypatch.setattr(addon.backend, "PATIENCE", 0)
    artist.step()
    assert artist.backend.state is addon.backend.State.STARTING and not artist.backend.trouble
    monkeypatch.setattr(addon.backend, "STARTING_PATIENCE", 0)
    artist.step()
    assert artist.backend.failure == "The backend did not answer within 0 seconds."


def test_a_frozen_peer_is_noticed_and_quitting_with_unsent_messages_is_prompt(server):
    """If it lingered, it would wait for ever."""
    code = f"""
import os, signal, time
from hairlight.core import client, protocol
client.HEARTBEAT_SECONDS = client.SILENT_SECONDS = 1
noticing = client.Client({server.address!r})
client.SILENT_SECONDS = 1000
stuck = client.Client({server.address!r})
stuck.call(protocol.Hello())
while noticing.line is not client.Line.OPEN:
    time.sleep(0.01)
os.kill({server.process.pid}, signal.SIGSTOP)
stuck.send(protocol.Encode("", bytes(50_000_000)))
while noticing.line is client.Line.OPEN:
    time.sleep(0.01)
"""
    try:
        subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_a_change_to_the_remote_settings_is_saved_with_the_preferences(addon):
    preferences = bpy.context.preferences
    for name, value in (("is_used", False), ("address", "")):
        preferences.is_dirty = False
        setattr(preferences.addons[ADDON].preferences.remote, name, value)
        assert preferences.is_dirty


def test_a_folder_that_cannot_be_written_does_not_end_the_timer(artist, addon, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
        artist.step()
        assert artist.backend.failure.startswith("Cannot start ")
        with pytest.raises(addon.core.errors.HairlightError, match="temporary copy"):
            addon.images.photo_bytes(bpy.data.images.new("Unsaved", 4, 4))

    monkeypatch.setattr(addon.thumbnails, "user_folder", lambda _: tmp_path / "gone")
    source, look = bpy.context.scene.hairlight.look, addon.core.look.load_look("rose").to_json()
    source.photo = bpy.data.images.new("Photo", 4, 4)
    reply = addon.core.protocol.Encoded(look, b"")
    artist.session.references.send(SimpleNamespace(send=lambda _, receive: receive(reply)))
    assert source.data == look
