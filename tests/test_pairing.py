"""Who gets in. 127.0.0.2 stands for an address that other machines can reach."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import zmq
from conftest import serving

from hairlight.cli import main
from hairlight.core.client import Client, full_address
from hairlight.core.errors import HairlightError
from hairlight.core.keys import Keys, keys_folder, load_keys, own_keys
from hairlight.core.protocol import Hello, Welcome
from hairlight.core.wire import MAX_FRAME_BYTES, pack


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Keys of this test's own, and a working folder."""
    monkeypatch.setenv("HAIRLIGHT_KEYS", str(tmp_path / "clés 髪"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def greet(address, keys=None):
    with Client(address, keys) as client:
        return client.call(Hello())


def test_on_loopback_only_its_own_user_gets_in(server):
    assert isinstance(greet(server.address), Welcome)
    with pytest.raises(HairlightError, match="not the backend that these keys are for"):
        greet(server.address, Keys.fresh())
    with pytest.raises(HairlightError, match="not paired"):
        greet(server.address, replace(Keys.fresh(), backend=own_keys().public))


@pytest.mark.parametrize("has_keys", [False, True])
def test_a_peer_without_encryption_or_with_an_oversized_frame_is_cut_off(server, has_keys):
    with zmq.Context.instance().socket(zmq.DEALER) as raw, raw.get_monitor_socket(zmq.EVENT_DISCONNECTED) as cuts:
        raw.linger, keys = 0, own_keys()
        if has_keys:
            raw.curve_secretkey, raw.curve_publickey = keys.secret.encode(), keys.public.encode()
            raw.curve_serverkey = keys.backend.encode()
        raw.connect(server.address)
        raw.send_multipart([bytes(MAX_FRAME_BYTES + 1)] if has_keys else pack(1, Hello()), zmq.NOBLOCK)
        assert cuts.poll(60_000) and not raw.poll(0)
        raw.disable_monitor()
    assert isinstance(greet(server.address), Welcome)


def test_listening_beyond_loopback_is_refused_until_a_machine_is_paired(folder, capsys):
    assert main(["serve", "--host", "127.0.0.2"]) == 1
    assert "No machine is paired, so run `hairlight pair NAME`" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has one loopback address")
def test_a_running_backend_follows_pairing_and_unpairing(folder, program):
    assert main(["pair", "Zoë's 机/器"]) == 0
    first = load_keys("Zoë-s-机-器.hairlight-key")
    with serving(program, folder, "--host", "127.0.0.2", "--port", "0") as server, Client(server.address, first) as zoe:
        assert server.address.startswith("tcp://127.0.0.2:") and isinstance(zoe.call(Hello()), Welcome)
        assert main(["pair", "laptop", "--address", server.address]) == 0
        second = load_keys("laptop.hairlight-key")
        assert isinstance(greet(second.address, second), Welcome)

        assert main(["unpair", "Zoë's 机/器"]) == 0
        with pytest.raises(HairlightError, match="no longer paired"):
            zoe.call(Hello())
        with pytest.raises(HairlightError, match="not paired"):
            greet(server.address, first)
        assert isinstance(greet(second.address, second), Welcome)


def test_pairing_loses_nothing_and_keeps_secrets_to_their_owner(folder, capsys):
    assert main(["pair", "a", "--address", "studio:9000"]) == 0
    printed, keys = capsys.readouterr().out, load_keys("a.hairlight-key")
    assert printed.endswith("hairlight serve --host 0.0.0.0 --port 9000\n") and keys.address == "tcp://studio:9000"
    stored = "".join(file.read_text() for file in keys_folder().rglob("*.*"))
    assert keys.secret not in printed + stored + repr(keys) and own_keys().secret not in keys.to_json()
    if os.name == "posix":
        for path in (folder / "a.hairlight-key", keys_folder(), *keys_folder().iterdir()):
            assert not path.stat().st_mode & 0o077
    for mistake in (["pair", "a", "-o", "new"], ["pair", "b", "-o", "a.hairlight-key"], ["unpair", "b"]):
        assert main(mistake) == 1
    assert main(["pair", "--json"]) == 0 and json.loads(capsys.readouterr().out) == {"paired": ["a"]}
    assert load_keys("a.hairlight-key") == keys


def test_programs_that_start_together_agree_on_one_key(folder):
    code = "from hairlight.core.keys import own_keys; print(own_keys().public)"
    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda _: subprocess.check_output([sys.executable, "-c", code], text=True), range(4)))
    assert found == {f"{own_keys().public}\n"} and [path.name for path in keys_folder().iterdir()] == ["own"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_a_key_that_others_can_read_is_not_used(folder):
    own_keys()
    for path in keys_folder().rglob("*"):
        path.chmod(0o755)
    with pytest.raises(HairlightError, match="Other users can read"):
        own_keys()


def test_addresses_may_be_short():
    assert full_address(" render-box.local ") == "tcp://render-box.local:7419"
    assert full_address("[::1]:80") == "tcp://[::1]:80"
    for text in ("", "ipc:///tmp/a", "a:0", "a:70000", "two words", "*:5", "髪"):
        with pytest.raises(HairlightError, match="is not an address"):
            full_address(text)
