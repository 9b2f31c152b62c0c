"""What the tests of datasets share."""

import json
import os
import time
from pathlib import Path

import psutil

FAKE_ENGINE = str(Path(__file__).parent / "fake_engine")
SMALL = {"styles": 2, "lengths": 1, "colors": 2, "views": 2, "size": 32, "quality": 1}


def fake_environment(**faults):
    return {"PYTHONPATH": FAKE_ENGINE, "FAKE_FAULTS": json.dumps(faults)}


def use_fake_engine(monkeypatch, **faults):
    for name, value in fake_environment(**faults).items():
        monkeypatch.setenv(name, value)


def flags(**plan):
    return [f"--{key.replace('_', '-')}={value}" for key, value in plan.items()]


def contents(folder):
    """Every file but the folder's empty lock."""
    files = (path for path in folder.rglob("*") if path.is_file() and path != folder / ".hairlight" / "lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def rows(folder):
    return [json.loads(line) for line in (folder / "metadata.jsonl").read_text().splitlines()]


def load_dataset(folder, cache):
    os.environ["HF_HUB_OFFLINE"] = "1"  # or it reports the use of `imagefolder` to a server
    import datasets

    return datasets.load_dataset("imagefolder", data_dir=str(folder), cache_dir=str(cache))


def finished(folder):
    return len(os.listdir(folder / "records")) if (folder / "records").exists() else 0  # noqa: PTH208


def until(condition):
    deadline = time.monotonic() + 600
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def has_ended(process):
    """An orphan stays a zombie where nothing reaps it, as in a container."""
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
