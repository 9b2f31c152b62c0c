import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

# Before bpy loads, so that the tests never touch the developer's own Blender profile.
os.environ["BLENDER_USER_RESOURCES"] = tempfile.mkdtemp(prefix="hairlight prófile 髪 ")
os.environ["HAIRLIGHT_KEYS"] = str(Path(os.environ["BLENDER_USER_RESOURCES"], "my kéys 髪"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ADDON = "bl_ext.user_default.hairlight"


STATUS = pytest.StashKey[int]()


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[STATUS] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """After this many scenes and renders, bpy can hang in its own teardown, so the process ends before it."""
    shutil.rmtree(os.environ["BLENDER_USER_RESOURCES"], ignore_errors=True)
    if STATUS in config.stash:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.stash[STATUS])


@pytest.fixture(scope="session")
def program():
    """The backend's executable. HAIRLIGHT_BACKEND names one in another environment, to test another bpy against it."""
    return Path(os.environ.get("HAIRLIGHT_BACKEND") or Path(sys.executable).with_name("hairlight"))


@pytest.fixture(scope="session")
def engine():
    from hairlight import api

    return api.engine("cpu")


@pytest.fixture(scope="session")
def demo(program, tmp_path_factory):
    """The folder that `hairlight demo` writes. Runs that name one HAIRLIGHT_DEMO folder share it."""
    folder = Path(os.environ.get("HAIRLIGHT_DEMO") or tmp_path_factory.mktemp("demo")) / "démo 髪"
    if not (folder / "contact-sheet.png").exists():
        subprocess.run([program, "demo", "-o", folder], check=True, timeout=900)
    return folder


@pytest.fixture(scope="session")
def photo(demo):
    """A portrait with copper hair."""
    return demo / "copper.png"


@pytest.fixture(scope="session")
def addon_zip(tmp_path_factory):
    from build_addon import build

    return build(tmp_path_factory.mktemp("dist"))


@pytest.fixture
def scene():
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture(scope="session")
def gpu_context():
    import bpy
    import gpu

    if hasattr(gpu, "init"):
        gpu.init()
    else:
        bpy.ops.wm.read_homefile(use_factory_startup=True)
        bpy.context.scene.render.engine, bpy.context.scene.render.resolution_percentage = "BLENDER_WORKBENCH", 1
        bpy.ops.render.render()


@pytest.fixture
def addon(addon_zip, gpu_context, scene, program):
    """The built zip, installed and enabled. Its modules are attributes of the result."""
    import bpy

    if not (Path(os.environ["BLENDER_USER_RESOURCES"]) / "extensions/user_default/hairlight").exists():
        bpy.ops.extensions.package_install_files(filepath=str(addon_zip), repo="user_default", enable_on_install=False)
    bpy.ops.preferences.addon_enable(module=ADDON)
    bpy.context.preferences.addons[ADDON].preferences.executable = str(program)
    yield import_module(ADDON)
    if ADDON in bpy.context.preferences.addons:
        bpy.ops.preferences.addon_disable(module=ADDON)


@contextmanager
def serving(program, folder, *options):
    address = folder / "address"
    process = subprocess.Popen(
        [program, "serve", "--until-stdin-closes", "--address-file", address, *options], stdin=subprocess.PIPE
    )
    with process:
        deadline = time.monotonic() + 120
        while not address.exists():
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        yield SimpleNamespace(address=address.read_text(), process=process)


@pytest.fixture(scope="session")
def server(program, tmp_path_factory):
    with serving(program, tmp_path_factory.mktemp("server")) as running:
        yield running
