"""Whole jobs on the real engines: once through, killed and resumed, and on a cluster that loses a worker."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import distributed
import numpy as np
import psutil
import pytest
from dataset_jobs import SMALL, contents, finished, flags, has_ended, load_dataset, rows, until, use_fake_engine
from PIL import Image
from pycocotools.coco import COCO

from hairlight.core.errors import HairlightError
from hairlight_dataset import Plan, generate

TINY = {"styles": "full", "lengths": 1, "colors": 2, "views": 2, "size": 32, "quality": 1}
DEVICE = "cpu"  # a GPU need not repeat itself to the last bit


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return generate(Plan(**TINY), tmp_path_factory.mktemp("whole") / "ひげ set", device=DEVICE).folder


@contextmanager
def dask(*arguments):
    where = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with psutil.Popen([Path(sys.executable).with_name("dask"), *arguments, *where]) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


@contextmanager
def cluster(folder, count):
    """Yields the scheduler's address, its process, and those of the workers."""
    with ExitStack() as stack:
        scheduler = stack.enter_context(dask("scheduler", "--port", "0", "--scheduler-file", folder / "scheduler"))
        until(lambda: (folder / "scheduler").exists() and (folder / "scheduler").read_text().endswith("}"))
        address = json.loads((folder / "scheduler").read_text())["address"]
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", folder / "workers"]
        yield address, scheduler, [stack.enter_context(dask("worker", address, *options)) for _ in range(count)]


def test_a_dataset_opens_in_datasets_and_pycocotools(whole, tmp_path):
    (split,) = load_dataset(whole, tmp_path).values()
    assert [(row["color"], row["yaw"]) for row in split] == [(c, y) for c in ("dark-brown", "blond") for y in (-90, 90)]
    coco = COCO(whole / "coco.json")
    for row in split:
        beard, *_, face = coco.loadAnns(coco.getAnnIds(row["index"]))
        assert row["image"].size == (32, 32) and beard["area"] > 10
        assert np.array_equal(coco.annToMask(beard), np.asarray(row["mask"]) >= 128)
        assert np.reshape(face["keypoints"], (68, 3))[:, :2].tolist() == row["landmarks"]
    assert "no trained hair weights" in (whole / "README.md").read_text()
    assert Image.open(whole / "masks" / Path(rows(whole)[0]["file_name"]).name).mode == "L"


def test_a_rerun_after_a_kill_gives_the_same_data(program, whole, tmp_path):
    with psutil.Popen([program, "dataset", "-o", tmp_path, "--device", DEVICE, *flags(**TINY)]) as process:
        until(lambda: finished(tmp_path) or process.poll() is not None)
        children = process.children()
        process.kill()
    until(lambda: all(map(has_ended, children)))
    left = 4 - finished(tmp_path)
    assert generate(Plan(**TINY), tmp_path, device=DEVICE).rendered == left
    assert contents(tmp_path) == contents(whole)


def test_a_cluster_that_loses_a_worker_gives_the_same_data(program, whole, tmp_path):
    with cluster(tmp_path, 2) as (address, _, workers):
        command = [program, "dataset", "-o", tmp_path / "set", "--device", DEVICE, "--scheduler", address]
        with subprocess.Popen([*command, *flags(**TINY)]) as process:
            victim = until(lambda: next((worker for worker in workers if worker.children()), None))
            orphans = victim.children()
            victim.kill()
        assert process.returncode == 0
        until(lambda: all(map(has_ended, orphans)))
    assert contents(tmp_path / "set") == contents(whole)


def test_workers_are_sent_the_users_files_and_a_lost_scheduler_is_named(tmp_path, monkeypatch):
    use_fake_engine(monkeypatch)
    for name in ("dawn.hdr", "dusk.hdr", "noon.hdr", "me.ply"):
        (tmp_path / name).write_text(f"#?{name}")
    plan = Plan(**SMALL, identities=1, hdris=tmp_path, head=tmp_path / "me.ply")
    with cluster(tmp_path, 1) as (address, scheduler, _):
        there = generate(plan, tmp_path / "there", scheduler=address).folder
        assert contents(there) == contents(generate(plan, tmp_path / "here").folder)

        def pull_the_plug(progress):
            if progress.step != "Starting" and scheduler.poll() is None:
                scheduler.kill()
                scheduler.wait()
                # As when a long export keeps the job from looking.
                until(lambda: all(client.status == "closed" for client in distributed.Client._instances))

        with pytest.raises(HairlightError, match="is gone"):
            generate(plan, tmp_path / "cut off", scheduler=address, progress=pull_the_plug)


def test_a_missing_scheduler_is_named(tmp_path, monkeypatch):
    with pytest.raises(HairlightError, match="not a scheduler's address"):
        generate(Plan(**TINY), tmp_path, scheduler="127.0.0.1")
    monkeypatch.setattr("hairlight_dataset.job.cluster.CONNECTING_SECONDS", 0.2)
    with socket.socket() as deaf, pytest.raises(HairlightError, match=r"No Dask scheduler answers at 127.0.0.1"):
        deaf.bind(("127.0.0.1", 0))
        generate(Plan(**TINY), tmp_path, scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")


def test_a_bad_device_or_head_stops_the_job_before_any_sample(tmp_path):
    (head := tmp_path / "me.txt").touch()
    with pytest.raises(HairlightError, match=r"^Cannot read .*me.txt"):
        generate(Plan(**TINY, head=head), tmp_path / "set")
    with pytest.raises(HairlightError, match="cuda:99"):
        generate(Plan(**TINY), tmp_path / "set", device="cuda:99")
    assert not (tmp_path / "set" / "images").exists()
