"""The process that installs or removes the backend with uv. It stops uv once its standard input closes."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..core.amounts import disk_space
from ..core.errors import HairlightError
from ..core.files import explained
from ..core.process import exit_with_parent
from .environment import PAYLOAD, Environment, Plan

INTERVAL = 1.0  # seconds between measurements of the folder
PATIENCE = 3  # seconds for a worker or a backend that was just stopped to end

_is_cancelled = threading.Event()


def main(folder: str, plan: str = "") -> None:
    """Without a plan, it removes the backend."""
    environment = Environment(Path(folder))
    exit_with_parent(_is_cancelled.set)
    try:
        with explained("write", environment.folder), _alone(environment.folder.with_suffix(".lock")):
            if plan:
                _install(environment, Plan(**json.loads(plan)))
            else:
                _remove(environment)
    except HairlightError as error:
        sys.exit(str(error))
    print("{}")


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """SQLite's is the one file lock that Python has on every system. It ends with the process."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    with closing(sqlite3.connect(path, PATIENCE)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise HairlightError("Another Blender is installing or removing the backend.") from error
        yield


def _install(environment: Environment, plan: Plan) -> None:
    folder, installed = environment.folder, environment.installed()
    is_update = plan.can_update(installed) and environment.program("python").exists()
    folder.mkdir(exist_ok=True)
    needed, free = plan.disk_bytes - _size(folder), shutil.disk_usage(folder).free
    if needed > free:
        raise HairlightError(f"The backend needs {disk_space(needed)} in {folder}, and {disk_space(free)} is free.")

    tools = folder / "tools"  # a copy, since the add-on may be updated meanwhile
    _delete(tools)
    shutil.copytree(PAYLOAD, tools)
    uv = _unpack_uv(tools)
    environment.receipt.unlink(missing_ok=True)
    if is_update:
        _correct_bpy_tag(environment)
    else:
        _delete(environment.venv)
        if installed:  # or else it is that of an attempt that was cut short, and need not be fetched again
            _delete(folder / "python")
        _run(uv, plan, "Getting Python", "venv", "--no-project", "--python", plan.python, environment.venv)
    # uv splits the names of these files at spaces, so they are relative.
    versions = ["--constraints", "constraints.txt", "--excludes", "excludes.txt", "--only-binary", ":all:"]
    target = ["--python", str(environment.program("python")), "--exact", "--reinstall-package", "hairlight"]
    try:
        _run(uv, plan, "Downloading", "pip", "install", *target, *versions, next(tools.glob("hairlight-*.whl")).name)
    except HairlightError:
        if is_update and installed and b"Prepared " not in environment.log.read_bytes():
            environment.write_receipt(installed)  # uv changed nothing, so the next attempt is an update too
        raise
    environment.write_receipt(plan)
    _tell("Tidying up", 1)
    for spent in (folder / "cache", tools):
        with suppress(OSError):  # a virus scanner may hold a file; the backend works all the same
            _delete(spent)


def _remove(environment: Environment) -> None:
    _tell("Removing", 0)
    environment.receipt.unlink(missing_ok=True)
    _delete(environment.folder)


def _correct_bpy_tag(environment: Environment) -> None:
    """Inside, bpy 4's wheels claim to be for Python 3.9, so uv would download their 350 MB again."""
    for record in environment.venv.glob("**/site-packages/bpy-*.dist-info/WHEEL"):
        record.write_bytes(record.read_bytes().replace(b"Tag: cp39-cp39-", b"Tag: py3-none-"))


def _unpack_uv(tools: Path) -> Path:
    program = tools / ("uv.exe" if os.name == "nt" else "uv")
    with zipfile.ZipFile(next(tools.glob("uv-*.whl"))) as wheel:
        member = next(name for name in wheel.namelist() if name.endswith(f".data/scripts/{program.name}"))
        program.write_bytes(wheel.read(member))
    program.chmod(0o755)
    return program


def uv_settings(plan: Plan) -> dict[str, str]:
    """The user's own settings of uv, such as mirrors, apply; but all that it writes stays in the backend's folder."""
    defaults = {"UV_PYTHON_PREFERENCE": "only-managed", "UV_TORCH_BACKEND": "auto" if plan.gpu else "cpu"}
    ours = {
        "UV_CACHE_DIR": str(Path(plan.folder, "cache")),
        "UV_PYTHON_INSTALL_DIR": str(Path(plan.folder, "python")),
        "UV_PYTHON_INSTALL_BIN": "0",
        "UV_PYTHON_INSTALL_REGISTRY": "0",
        "UV_LINK_MODE": "hardlink",
        "NO_COLOR": "1",
    }
    settings = defaults | dict(os.environ) | ours
    if settings["UV_TORCH_BACKEND"] == "index":  # not a value of uv's: PyTorch then comes as the other packages do
        del settings["UV_TORCH_BACKEND"]
    return settings


def _run(uv: Path, plan: Plan, step: str, *arguments: str | Path) -> None:
    log = Environment(Path(plan.folder)).log
    with log.open("wb") as output:
        process = subprocess.Popen(
            [uv, *arguments],
            cwd=uv.parent,
            env=uv_settings(plan),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    while process.poll() is None:
        if _is_cancelled.is_set():
            process.kill()
            process.wait()
            raise HairlightError("Cancelled.")
        # uv shows its own progress only on a terminal. It unpacks into its cache as it downloads.
        _tell(step, min(_size(Path(plan.folder, "cache")) / plan.disk_bytes, 0.99))
        with suppress(subprocess.TimeoutExpired):
            process.wait(INTERVAL)
    if process.returncode:
        said = log.read_bytes()[-4000:].decode(errors="replace").strip()
        print(said, file=sys.stderr)
        raise HairlightError(f"{step} failed: {_cause(said) or f'uv stopped with code {process.returncode}'}.")


def _cause(log: str) -> str:
    """uv ends with a chain of causes, the deepest last."""
    causes = [line.partition(": ")[2] for line in log.splitlines() if line.lstrip().startswith(("error:", "cause:"))]
    return causes[-1].rstrip(".")[:300] if causes else ""


def _tell(step: str, share: float) -> None:
    print(json.dumps({"step": step, "share": share}), file=sys.stderr, flush=True)


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # uv moves files meanwhile
                total += Path(parent, name).lstat().st_size
    return total


def _delete(folder: Path) -> None:
    # Without the prefix, Windows refuses paths of over 260 characters, which PyTorch has.
    path = f"\\\\?\\{folder}" if os.name == "nt" and not folder.drive.startswith("\\") else folder
    shutil.rmtree(path, ignore_errors=True)
    if folder.exists():
        time.sleep(PATIENCE)  # Windows holds the files of a backend that was just stopped
        shutil.rmtree(path)
