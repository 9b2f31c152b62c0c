"""The zips and their index, as Blender takes them."""

import json
import os
import subprocess
import sys
import zipfile

import build_addon
import pytest
from build_addon import PAYLOAD, ROOT, SYSTEMS, THIS_SYSTEM
from small_wheels import served, write_wheel

from hairlight.core import __version__

# Modules named as ours are, and a newer pyzmq, which Blender then gives to both.
NEIGHBOR = """schema_version = "1.0.0"
id = "neighbor"
version = "1.0.0"
name = "Neighbor"
tagline = "Another extension"
maintainer = "The tests"
type = "add-on"
blender_version_min = "4.2.0"
license = ["SPDX:GPL-3.0-or-later"]
wheels = ["./wheels/{wheel}"]
"""
NAMES = "core", "capture", "setup", "backend", "preferences"

BLENDER = """import bpy, os, sys, time
site, neighbor, program = sys.argv[1:]
# Where Blender unpacks the extensions' wheels. This Python, unlike Blender's, has a pyzmq of its own.
wheels = "{}/extensions/.local/lib/python{}.{}/site-packages"
sys.path.insert(0, wheels.format(os.environ["BLENDER_USER_RESOURCES"], *sys.version_info))
os.makedirs(sys.path[0], exist_ok=True)
bpy.context.preferences.system.use_online_access = True
repositories = bpy.context.preferences.extensions.repos
for other in [repository for repository in repositories if repository.use_remote_url]:
    repositories.remove(other)
bpy.ops.extensions.package_install_files(filepath=neighbor, repo="user_default", enable_on_install=True)
ours = repositories.new(name="Ours", module="ours", remote_url=site + "/index.json")
bpy.ops.extensions.repo_sync(repo_directory=ours.directory)
bpy.ops.extensions.package_install(repo_directory=ours.directory, pkg_id="hairlight", enable_on_install=True)
addon, neighbor = sys.modules["bl_ext.ours.hairlight"], sys.modules["bl_ext.user_default.neighbor"]
addon.preferences.current().executable, bpy.context.scene.hairlight.preview = program, True
backend = addon.live.session.backend
while not (backend.welcome or backend.failure):
    addon.live.tick()
    time.sleep(0.02)
assert backend.welcome, backend.failure + backend.log_tail
assert addon.setup.tasks.wanted_plan() and neighbor.core.OWNER == "neighbor"
assert not {"core", "capture", "setup", "hairlight"} & sys.modules.keys()
print("zmq", sys.modules["zmq"].__version__, sys.modules["zmq"].__file__, flush=True)
os._exit(0)
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release") / "dépôt 髪"
    folder.mkdir()
    (folder / "hairlight-0.0.1-linux-x64.zip").write_bytes(b"of an earlier release")
    return build_addon.release(folder, write_wheel(tmp_path_factory.mktemp("wheel"), "hairlight")).parent


def test_each_system_gets_its_own_binaries(repository):
    listed = {entry["platforms"][0]: entry for entry in json.loads((repository / "index.json").read_text())["data"]}
    assert {entry["version"] for entry in listed.values()} == {__version__}
    assert listed.keys() == SYSTEMS.keys() and len(list(repository.glob("*.zip"))) == len(SYSTEMS)
    for system, tag in {"linux-x64": "manylinux", "windows-x64": "win_amd64", "macos-arm64": "macosx"}.items():
        with zipfile.ZipFile(repository / listed[system]["archive_url"]) as archive:
            wheels = [name for name in archive.namelist() if name.endswith(".whl")]
            assert [tag in name for name in wheels] == [True, True, False, True], wheels
            with zipfile.ZipFile(archive.open(wheels[-1])) as uv:
                program = "uv.exe" if system == "windows-x64" else "uv"
                assert any(name.endswith(f".data/scripts/{program}") for name in uv.namelist())
    assert PAYLOAD not in " ".join(zipfile.ZipFile(repository / listed["macos-x64"]["archive_url"]).namelist())


def test_the_wheel_holds_every_data_file(tmp_path):
    packed = set(zipfile.ZipFile(build_addon.project_wheel(tmp_path)).namelist())
    for top, package in (("backend", "hairlight"), ("dataset_gen", "hairlight_dataset")):
        files = [path for path in (ROOT / top / package).rglob("*.*") if path.suffix != ".pyc" and path.is_file()]
        assert files and {path.relative_to(ROOT / top).as_posix() for path in files} <= packed


def test_it_installs_from_the_index_beside_an_extension_with_its_own_pyzmq(repository, program, tmp_path):
    wheel = build_addon.fetch_wheel("pyzmq==27.3.0", THIS_SYSTEM, "{}.{}".format(*sys.version_info))
    with zipfile.ZipFile(tmp_path / "neighbor.zip", "w") as archive:
        archive.write(wheel, f"wheels/{wheel.name}")
        archive.writestr("blender_manifest.toml", NEIGHBOR.format(wheel=wheel.name))
        hooks = "def register(): pass\ndef unregister(): pass\n"
        archive.writestr("__init__.py", f"import zmq\nfrom . import {', '.join(NAMES)}\n{hooks}")
        for name in NAMES:
            archive.writestr(f"{name}.py", "OWNER = 'neighbor'")
    profile = tmp_path / "prófile 髪"
    profile.mkdir()
    (tmp_path / "blender.py").write_text(BLENDER)
    guarded = (
        "import os, runpy, traceback\ntry: runpy.run_path('blender.py')\nfinally: traceback.print_exc(); os._exit(1)"
    )
    with served(repository) as site:
        ended = subprocess.run(
            [sys.executable, "-c", guarded, site.address, tmp_path / "neighbor.zip", program],
            cwd=tmp_path,
            env=os.environ | {"BLENDER_USER_RESOURCES": str(profile)},
            capture_output=True,
            text=True,
            timeout=300,
        )
    assert ended.returncode == 0, ended.stderr
    assert f"zmq 27.3.0 {profile}" in ended.stdout
