"""`hairlight doctor`, on a sound installation and on broken ones."""

import base64
import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

from hairlight import doctor, weights
from hairlight.core import advice
from hairlight.core.errors import HairlightError
from hairlight.doctor import checks, graphics

ROOT = Path(__file__).parent.parent


def run_doctor(program, *options, **variables):
    ended = subprocess.run([program, "doctor", *options], env=os.environ | variables, capture_output=True, text=True)
    assert "Traceback" not in ended.stderr
    return ended


def test_a_sound_installation_but_for_a_port_in_use(program):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = run_doctor(program, "--json", "--device=cpu", f"--port={taken.getsockname()[1]}")
    report = json.loads(ended.stdout)
    *others, port = report["checks"]
    assert [check["state"] for check in others] == ["ok"] * 5, others
    assert (ended.returncode, report["ok"], port["state"]) == (1, False, "problem")
    assert "already in use" in port["found"] and "--port" in port["advice"]
    assert checks.CHECKS["Port"]("cpu", 0).state == "ok"


def test_it_outlives_libraries_that_fail_or_crash(program, tmp_path):
    (tmp_path / "numpy.py").write_text("raise ImportError('numpy.core.multiarray failed to import')")
    (tmp_path / "zmq.py").write_text("raise ImportError('no zmq')")
    (tmp_path / "torch.py").write_text("import os; os.write(2, b'\\xff\\xfe caf\\xe9'); os.kill(os.getpid(), 4)")
    (tmp_path / "bpy.py").write_text("raise ImportError('libXi.so.6: cannot open shared object file')")
    ended = run_doctor(program, PYTHONPATH=str(tmp_path))
    found = dict(re.findall(r"(?m)^\w+ +(\w+) +(.*(?:\n  .*)?)", ended.stdout))
    assert "multiarray" in found["Libraries"] and advice.REINSTALL in found["Libraries"]
    assert "signal 4" in found["PyTorch"] and "processor is too old" in found["PyTorch"]
    assert found["Weights"].startswith("Not checked")
    assert "apt-get install libxi6" in found["Blender"]
    assert ended.returncode == 1 and ended.stdout.endswith("has 3 problems.\n")


def test_a_check_that_hangs_is_ended(tmp_path, monkeypatch):
    (tmp_path / "socket.py").write_text("import time; time.sleep(600)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(doctor, "PATIENCE", 0.5)
    monkeypatch.setattr(doctor, "CHECKS", {"Port": None})
    assert dict(doctor.examine())["Port"].found == "It did not answer within 0.5 seconds."


def test_a_library_of_the_wrong_version_is_named(tmp_path, monkeypatch):
    (tmp_path / "pillow-9.0.dist-info").mkdir()
    (tmp_path / "pillow-9.0.dist-info/METADATA").write_text("Name: pillow\nVersion: 9.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    finding = checks.CHECKS["Libraries"]("cpu", 0)
    assert finding.state == "problem" and re.fullmatch(r"pillow>=\S+ is needed, and 9.0 is installed.", finding.found)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks them")
def test_missing_system_libraries_are_named_all_at_once(monkeypatch):
    monkeypatch.setitem(advice.SYSTEM_LIBRARIES, "libhairlight-a.so.1", "first")
    monkeypatch.setitem(advice.SYSTEM_LIBRARIES, "libhairlight-b.so.2", "second")
    assert "apt-get install first second`" in checks.CHECKS["System"]("cpu", 0).advice


def test_run_installs_every_library_that_the_doctor_asks_for():
    installed = re.search(r"packages=\((.*?)\)", (ROOT / "run").read_text(), re.DOTALL)[1].split()
    assert set(advice.SYSTEM_LIBRARIES.values()) <= set(installed)


@pytest.mark.parametrize(
    ("driver", "build", "cause", "remedy"),
    [
        (None, "13.0", "driver is not installed", "newest driver"),
        ("exit 9", "13.0", "does not answer", "newest driver"),
        ("echo 'GeForce 9, 470.1'", "13.0", "cannot use the GeForce 9 with driver 470.1", "newest driver"),
        ("echo 'GeForce 9, 600.1'", None, "CPU alone, so the GeForce 9 is idle", "--torch-backend"),
    ],
)
def test_why_a_gpu_is_unused(driver, build, cause, remedy, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(graphics, "PCI_DEVICES", tmp_path)
    monkeypatch.setattr(torch.version, "cuda", build)
    monkeypatch.setattr("hairlight.device.pick_device", lambda _="auto": torch.device("cpu"))
    assert checks.CHECKS["PyTorch"]("auto", 0).state == "ok"
    (tmp_path / "0000:01:00.0").mkdir()
    (tmp_path / "0000:01:00.0/vendor").write_text("0x10de\n")
    (tmp_path / "0000:01:00.0/class").write_text("0x030000\n")
    if driver:
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{driver}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
    finding = checks.CHECKS["PyTorch"]("auto", 0)
    assert finding.state == "warning" and cause in finding.found and remedy in finding.advice
    assert [checks.CHECKS["PyTorch"](device, 0).state for device in ("cuda", "cpu")] == ["problem", "ok"]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The segmenter's weights, recorded as an installer records them."""
    folder, info = tmp_path / "hairlight/weights", tmp_path / "hairlight-1.0.dist-info"
    folder.mkdir(parents=True)
    info.mkdir()
    path = Path(shutil.copy(weights.SHIPPED / "segmenter.safetensors", folder))
    digest = base64.urlsafe_b64encode(hashlib.sha256(path.read_bytes()).digest()).decode().rstrip("=")
    (info / "METADATA").write_text("Name: hairlight\nVersion: 1.0\n")
    (info / "RECORD").write_text(f"hairlight/weights/{path.name},sha256={digest},1\n{info.name}/RECORD,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(weights, "SHIPPED", folder)
    assert weights.verify() == [path]
    return path


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-4] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("damage", [flip_a_bit, Path.unlink, lambda path: os.truncate(path, 100_000)])
def test_damaged_weights_are_found(installed, damage):
    damage(installed)
    with pytest.raises(HairlightError, match=r"segmenter.safetensors are .*damaged") as caught:
        weights.verify()
    assert advice.advice_for(str(caught.value)) == advice.REINSTALL


def test_the_users_own_weights_may_differ_but_must_be_finite(installed, tmp_path, monkeypatch):
    monkeypatch.setenv("HAIRLIGHT_WEIGHTS", str(tmp_path))
    tensors, own = load_file(installed), tmp_path / installed.name
    save_file({name: tensor * 2 for name, tensor in tensors.items()}, own)
    assert weights.verify() == [own]
    save_file({name: tensor / 0 for name, tensor in tensors.items()}, own)
    with pytest.raises(HairlightError, match="not finite") as caught:
        weights.verify()
    assert "clear the Weights preference" in advice.advice_for(str(caught.value))


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("Couldn't open libEGL.so.1: libEGL.so.1: cannot open shared object file: No such file", "install libegl1`"),
        ("ImportError: libcudnn.so.9: cannot open shared object file", "Reinstall"),
        ("ImportError: /lib64/libm.so.6: version `GLIBC_2.27' not found", "too old"),
        ('OSError: [WinError 126] The specified module could not be found. Error loading "c10.dll"', "Visual C++"),
        ("RuntimeError: The NVIDIA driver on your system is too old (found version 11040).", "newest driver"),
        ("hairlight: error: unrecognized arguments: --key-from-stdin", "one release"),
        ("error: Request failed after 3 retries\n  cause: dns error", "Check the connection"),
        ("error: Failed to fetch\n  cause: invalid peer certificate: UnknownIssuer", "SSL_CERT_FILE"),
        ("error: Failed to download `torch`\n  cause: No space left on device (os error 28)", "disk space"),
    ],
)
def test_known_failures_have_advice(log, expected):
    assert expected in advice.advice_for(log)


@given(st.text(st.characters(exclude_categories=("L",))))
def test_noise_has_no_advice(text):
    assert advice.advice_for(text) == ""


def test_a_port_in_use_is_explained_in_the_systems_own_words(monkeypatch):
    def refuse(*_):
        raise OSError(10048, "Only one usage of each socket address is normally permitted")

    monkeypatch.setattr(socket.socket, "bind", refuse)
    with pytest.raises(HairlightError, match=r"port 5555: only one usage .* permitted\.$"):
        checks.CHECKS["Port"]("cpu", 5555)
