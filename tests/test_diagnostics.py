"""The Backend panel's advice, Copy Diagnostics, and the Weights preference."""

import json
import os
from importlib import import_module
from pathlib import Path

import bpy
import pytest
import scenes
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from layouts import drawn
from test_install import until
from zmq.utils import z85

WEIGHTS = Path(__file__).parent.parent / "backend/hairlight/weights"


def started(addon):
    backend = addon.live.session.backend
    bpy.context.scene.hairlight.preview = True
    until(lambda: addon.live.tick() and (backend.welcome or backend.failure))
    return backend


def use_script(addon, folder, text):
    (folder / "hairlight").write_text(f"#!/bin/sh\n{text}\n")
    (folder / "hairlight").chmod(0o755)
    addon.preferences.current().executable = str(folder / "hairlight")


@pytest.fixture
def copy_diagnostics(addon, monkeypatch):
    """The bpy module has no clipboard, so this returns the text that was made for it."""
    diagnostics, tasks, texts = addon.setup.diagnostics, addon.setup.tasks.tasks, []
    describe = diagnostics.describe
    monkeypatch.setattr(diagnostics, "describe", lambda *given: texts.append(describe(*given)) or texts[-1])

    def press():
        bpy.ops.hairlight.copy_diagnostics()
        until(lambda: not tasks.advance())
        return texts.pop()

    return press


def test_a_backend_that_cannot_start_gets_advice_and_its_secrets_stay_out(addon, copy_diagnostics, tmp_path):
    leaks = f"""[ $1 = serve ] && head -1 | tee '{tmp_path}/key' >&2
echo 'from https://artist:sesame@example.invalid/simple?token=sesame in {Path.home()}/x' >&2
printf 'caf\\351\\nImportError: libGL.so.1: cannot open shared object file\\n' >&2; exit 1"""
    use_script(addon, tmp_path, leaks)
    assert started(addon).failure
    assert "apt-get install libgl1" in drawn(addon.setup.panels.BackendPanel).text

    text = copy_diagnostics()
    assert bpy.app.version_string in text and "apt-get install libgl1" in text and "example.invalid" in text
    key = json.loads((tmp_path / "key").read_text())
    assert "hairlight-key" in text, "the log is there"
    assert not [secret for secret in (key["secret"], key["backend"], "sesame", f"{Path.home()}/") if secret in text]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(min_size=32, max_size=32), st.sampled_from(["{}", "key '{}'.", '"secret": "{}",', "b'{}'"]))
def test_any_key_is_left_out(addon, data, form):
    key = z85.encode(data).decode()
    assert addon.setup.diagnostics.redacted(form.format(key)) == form.format("***")


def test_the_doctors_findings_and_another_version_show_in_the_panel(addon, copy_diagnostics, tmp_path):
    check = {"name": "PyTorch", "state": "problem", "found": "It is odd.", "advice": "Mend it."}
    use_script(addon, tmp_path, f"echo '{json.dumps({'version': '0.0.1', 'checks': [check]})}'; exit 1")
    for text in (copy_diagnostics(), drawn(addon.setup.panels.BackendPanel).text):
        assert "PyTorch: It is odd. Mend it." in text and "and the backend 0.0.1. Install the add-on" in text

    addon.preferences.current().executable = str(tmp_path / "missing")
    assert "missing is not a program" in copy_diagnostics()


def test_a_remote_user_is_not_told_to_install_and_the_host_stays_out(addon, copy_diagnostics, monkeypatch, tmp_path):
    addon.preferences.current().executable = ""
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(addon.remote, "is_used", lambda: True)
    monkeypatch.setattr(addon.preferences, "own_environment", lambda: addon.preferences.Environment(tmp_path / "no"))
    for host in ("gpu-7.studio.invalid", "[2001:db8::7]"):
        monkeypatch.setattr(addon.live.session.backend, "failure", f"Cannot reach the backend at tcp://{host}:7419.")
        text = copy_diagnostics()
        assert "tcp://***:7419" in text and "not installed" not in text and "[problem]" not in text


def test_the_weights_preference_reaches_all_that_the_add_on_starts(addon, scene, tmp_path):
    shipped = started(addon).welcome.weights
    data = bytearray((WEIGHTS / "renderer.safetensors").read_bytes())
    data[-4] ^= 1
    folder = tmp_path / "mes poids 重み"
    folder.mkdir()
    (folder / "renderer.safetensors").write_bytes(data)
    addon.preferences.current().weights = str(folder)
    assert started(addon).welcome.weights != shipped

    assert f"--weights={folder}" in import_module(f"{addon.__name__}.datasets.work").command_line([])
    use_script(addon, tmp_path, """echo "$1 has $HAIRLIGHT_WEIGHTS" >&2; exit 1""")
    work = addon.datasets.work
    work.want_estimate(scene.hairlight_dataset)
    until(lambda: not work.advance())
    assert work.estimate.text == f"dataset has {folder}"

    scenes.add_hair(scenes.bob(50))
    bpy.ops.object.camera_add()
    scene.camera, scene.render.filepath = bpy.context.object, str(tmp_path / "final")
    with pytest.raises(RuntimeError, match=f"serve has {folder}"):
        bpy.ops.hairlight.render()
    assert "HAIRLIGHT_WEIGHTS" not in os.environ
