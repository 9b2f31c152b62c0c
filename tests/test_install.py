"""Install Backend, with the real uv and small wheels. The profile's path has a space, an accent and CJK in it."""

import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import bpy
import psutil
import pytest
from build_addon import THIS_SYSTEM, add_payload
from small_wheels import STAND_IN, served, write_wheel


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def setup(addon, program, tmp_path, monkeypatch):
    tasks, preferences = addon.setup.tasks.tasks, addon.preferences
    environment, payload = preferences.own_environment(), addon.setup.environment.PAYLOAD

    def ship(edition, requires=("filler", "roma")):
        """Gives the installed add-on a payload, as an update of the extension would."""
        source = STAND_IN.format(version=addon.core.__version__, edition=edition, program=str(program))
        add_payload(tmp_path / f"{edition}.zip", write_wheel(tmp_path, "hairlight", source, requires), THIS_SYSTEM)
        with zipfile.ZipFile(tmp_path / f"{edition}.zip") as archive:
            archive.extractall(payload.parent.parent)

    def finish():
        until(lambda: not tasks.advance())
        return environment.condition(bpy.app.version).name

    def install():
        bpy.ops.hairlight.install_backend()
        return finish()

    def stall():
        """Starts to install, and returns the worker and its uv once that waits for the index."""
        index.is_open.clear()
        index.requests.clear()
        bpy.ops.hairlight.install_backend()
        until(lambda: not tasks.advance() or index.requests)
        assert tasks.command, tasks.error
        worker = psutil.Process(tasks.command.process.pid)
        return [worker, *worker.children()]

    def edition():
        command = [preferences.backend_program(), "edition"]
        return subprocess.check_output(command, env=preferences.backend_environment(), text=True).strip()

    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "python3").symlink_to(Path(sys.executable).resolve())
    write_wheel(tmp_path / "index" / "filler", "filler")
    ship("first")
    preferences.current().executable, bpy.context.preferences.system.use_online_access = "", True
    monkeypatch.setitem(addon.setup.environment.PLAIN_SIZES, sys.platform, (2e6, 5e6))
    monkeypatch.setattr(addon.setup.tasks, "find_gpu", lambda: "")
    with served(tmp_path / "index") as index:
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.defpath}")
        for name in [name for name in os.environ if name.startswith("UV_")]:
            monkeypatch.delenv(name)
        settings = {"DEFAULT_INDEX": index.address, "PYTHON_PREFERENCE": "only-system", "HTTP_TIMEOUT": "300"}
        for name, value in (settings | {"NO_CONFIG": "1", "PYTHON_DOWNLOADS": "never"}).items():
            monkeypatch.setenv(f"UV_{name}", value)
        yield SimpleNamespace(**locals())
    tasks.close()
    bpy.context.preferences.system.use_online_access = False
    for folder in (environment.folder, payload):
        shutil.rmtree(folder, ignore_errors=True)


def test_install_use_and_remove(setup, addon, scene):
    session, folder = addon.live.session, setup.environment.folder
    assert " " in str(folder) and not str(folder).isascii()
    scene.hairlight.preview = True
    addon.live.tick()
    assert session.backend.failure == "The backend is not installed." and addon.setup.panels.InstallPanel.poll(None)
    assert addon.setup.operators.cost(addon.setup.tasks.wanted_plan()).startswith("The download is about 2 MB")

    assert setup.install() == "READY" and not setup.tasks.error and not setup.tasks.news
    assert not addon.setup.panels.InstallPanel.poll(None)
    assert not (folder / "cache").exists(), "the downloads are not kept twice"
    until(lambda: addon.live.tick() and (session.backend.welcome or session.backend.failure))
    assert session.backend.welcome
    assert Path(sys.modules[f"{addon.__name__}.datasets.work"].command_line([])[0]).is_relative_to(folder)

    look = addon.preferences.library_folder() / "kept.txt"
    look.touch()
    process = psutil.Process(session.backend.process.pid)
    bpy.ops.hairlight.remove_backend()
    assert setup.finish() == "ABSENT" and not folder.exists() and look.exists()
    until(lambda: has_ended(process))


def test_nothing_is_fetched_without_online_access_or_room(setup, addon):
    bpy.context.preferences.system.use_online_access = False
    with pytest.raises(RuntimeError, match="Online access is off"):
        bpy.ops.hairlight.install_backend()
    bpy.context.preferences.system.use_online_access = True
    addon.setup.environment.PLAIN_SIZES[sys.platform] = 1e9, 9e15
    assert setup.install() != "READY" and setup.tasks.error.startswith("The backend needs 9,000 TB in ")
    assert not setup.index.requests


def test_it_can_be_repeated_after_a_cancel_a_kill_and_the_end_of_blender(setup, addon):
    processes = setup.stall()
    assert setup.tasks.progress["step"] in {"Starting", "Getting Python", "Downloading"}
    with pytest.raises(addon.core.errors.HairlightError, match="being installed"):
        addon.preferences.backend_program()
    bpy.ops.hairlight.cancel_install()
    assert setup.finish() == "UNFINISHED" and not setup.tasks.error
    assert len(processes) == 2 and all(map(has_ended, processes))

    for process in setup.stall():
        process.kill()
    assert setup.finish() == "UNFINISHED" and "signal 9" in setup.tasks.error

    processes = setup.stall()
    setup.tasks.close()  # as when the add-on is disabled; the end of Blender closes the same pipe
    until(lambda: all(map(has_ended, processes)))

    setup.index.is_open.set()
    assert setup.install() == "READY" and setup.edition() == "first"


def test_two_blenders_do_not_work_on_it_at_once(setup, addon):
    setup.stall()
    other = addon.setup.tasks.Tasks()
    other.remove()
    until(lambda: not other.advance())
    assert other.error == "Another Blender is installing or removing the backend."
    setup.index.is_open.set()
    assert setup.finish() == "READY"


def test_an_update_fetches_only_what_changed_even_after_a_failure(setup, addon, tmp_path):
    write_wheel(tmp_path / "index" / "bpy", "bpy", inner_tag="cp39-cp39-any")  # as the real one misstates it
    setup.ship("with bpy", requires=("filler", "bpy"))
    assert setup.install() == "READY"
    setup.ship("second", requires=("filler", "bpy", "extra"))
    with pytest.raises(addon.core.errors.HairlightError, match="another version"):
        addon.preferences.backend_program()
    assert setup.install() == "OUTDATED" and setup.tasks.error.startswith("Downloading failed: ")
    assert "extra" in setup.tasks.error

    write_wheel(tmp_path / "index" / "extra", "extra")
    assert setup.install() == "READY" and setup.edition() == "second"
    assert re.findall(r"(?m)^ [-+~] (\w+)", setup.environment.log.read_text("utf-8")) == ["extra", "hairlight"]


def test_reinstalling_mends_a_damaged_backend(setup):
    setup.install()
    next(setup.environment.venv.rglob("filler.py")).unlink()
    bpy.ops.hairlight.copy_diagnostics()
    setup.finish()
    assert "No module named 'filler'" in setup.tasks.news[0][0] and "Reinstall" in setup.tasks.news[0][0]
    assert setup.install() == "READY" and setup.edition() == "first"


def test_a_backend_that_was_moved_or_is_for_another_blender_is_not_used(setup, addon, tmp_path):
    module = addon.setup.environment
    assert [module.python_for(version) for version in ((4, 2, 0), (4, 5, 9), (5, 1, 0))] == ["3.11"] * 3
    assert module.python_for((5, 2, 0)) == "3.13"
    setup.install()
    other_blender = (4, 5, 0) if bpy.app.version >= (5, 2) else (5, 2, 0)
    assert setup.environment.condition(other_blender).name == "OUTDATED"
    copy = shutil.copytree(setup.environment.folder, tmp_path / "copied settings", symlinks=True)
    assert module.Environment(copy).condition(bpy.app.version).name == "OUTDATED"
    setup.environment.receipt.write_text('{"version": 1, "plan"')
    assert setup.finish() == "UNFINISHED"


def test_pytorch_suits_the_machine_unless_the_user_chooses(setup, addon, tmp_path, monkeypatch):
    settings = import_module(f"{addon.__name__}.setup.worker").uv_settings
    monkeypatch.setattr(addon.setup.tasks, "find_gpu", addon.setup.environment.find_gpu)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    plan = addon.setup.tasks.wanted_plan
    assert settings(plan())["UV_TORCH_BACKEND"] == "cpu"
    (tmp_path / "bin" / "nvidia-smi").touch(0o755)
    assert settings(plan())["UV_TORCH_BACKEND"] == "auto" and "NVIDIA" in addon.setup.operators.cost(plan())
    addon.preferences.current().device = "cpu"
    assert settings(plan())["UV_TORCH_BACKEND"] == "cpu"
    monkeypatch.setenv("UV_TORCH_BACKEND", "cu126")
    assert settings(plan())["UV_TORCH_BACKEND"] == "cu126"
    monkeypatch.setenv("UV_TORCH_BACKEND", "index")
    assert "UV_TORCH_BACKEND" not in settings(plan())
