"""Failures, shards and exports, on real processes with an engine that draws squares."""

import errno
import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil
import pytest
from dataset_jobs import (
    SMALL,
    contents,
    fake_environment,
    finished,
    flags,
    has_ended,
    load_dataset,
    rows,
    until,
    use_fake_engine,
)
from pycocotools.coco import COCO

from hairlight.cli import main
from hairlight.core.errors import HairlightError
from hairlight_dataset import Plan, estimate, generate, read_plan
from hairlight_dataset.job.catalog import Catalog
from hairlight_dataset.job.rendering import render_here
from hairlight_dataset.job.worker_process import Worker

PLAN = Plan(**SMALL)  # the full beard is samples 0 to 3, and stubble 4 to 7


@pytest.fixture(autouse=True)
def fake(monkeypatch):
    use_fake_engine(monkeypatch)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        use_fake_engine(patch)
        return generate(PLAN, tmp_path_factory.mktemp("whole")).folder


@contextmanager
def stuck_halfway(program, folder, *more):
    """Yields the command's process and its worker."""
    (folder.parent / "temporary").mkdir()
    environment = os.environ | fake_environment(stubble="hang") | {"TMPDIR": str(folder.parent / "temporary")}
    command = [program, "dataset", "-o", folder, *flags(**SMALL), *more]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    with psutil.Popen(command, env=environment, preexec_fn=heed_ctrl_c, **pipes) as process:
        try:
            until(lambda: finished(folder) == 4)
            yield process, *process.children()
        finally:
            if process.poll() is None:
                process.kill()


def test_shards_in_one_folder_or_merged_later_make_the_same_dataset(program, whole, tmp_path):
    command = [program, "dataset", "-o", tmp_path / "shared", *flags(**SMALL), "--shard"]
    together = [subprocess.Popen([*command, f"{number}/2"]) for number in (1, 2)]
    assert [process.wait() for process in together] == [0, 0]
    assert contents(tmp_path / "shared") == contents(whole)

    for number in (1, 2):
        assert generate(PLAN, tmp_path / str(number), shard=(number, 2)).in_folder == 4
        shutil.copytree(tmp_path / str(number), tmp_path / "merged", dirs_exist_ok=True)
    assert generate(read_plan(tmp_path / "merged" / "plan.toml"), tmp_path / "merged").rendered == 0
    assert contents(tmp_path / "merged") == contents(whole)


def test_a_rerun_mends_what_is_missing_or_cut_short_and_keeps_the_users_card(whole, tmp_path):
    folder = shutil.copytree(whole, tmp_path / "set")
    (folder / "masks/000001.png").unlink()
    os.truncate(folder / "images/000002.png", 40)
    os.truncate(folder / "records/000005.json", 40)
    (folder / ".hairlight-123.jsonl").write_text("half of the metadata")
    (folder / "README.md").write_text("Mine")
    assert estimate(PLAN, folder).done == 5
    steps = []
    assert generate(PLAN, folder, progress=steps.append).rendered == 3
    assert contents(folder) == contents(whole) | {"README.md": b"Mine"}
    assert [step.done for step in steps] == [5, 6, 7, 8, 8] and steps[0].seconds_left > steps[-1].seconds_left == 0


def test_another_plan_and_a_foreign_folder_are_refused(whole, tmp_path):
    before = contents(whole)
    with pytest.raises(HairlightError, match="views 2 there, 3 here; seed 0 there, 9 here"):
        generate(Plan(**SMALL | {"views": 3, "seed": 9}), whole)
    with pytest.raises(HairlightError, match="styles with stubble there, with goatee here"):
        generate(Plan(**SMALL | {"styles": "full,goatee"}), whole)
    assert contents(whole) == before
    (tmp_path / "plan.toml").write_text("views = 2")
    with pytest.raises(HairlightError, match=r"holds plan.toml and is not a dataset"):
        generate(PLAN, tmp_path)
    assert os.listdir(tmp_path) == ["plan.toml"]  # noqa: PTH208
    with pytest.raises(HairlightError, match="not a directory"):
        generate(PLAN, tmp_path / "plan.toml")


def test_a_neural_dataset_goes_on_only_with_the_weights_that_began_it(whole, tmp_path, monkeypatch):
    plan, folder, weights = Plan(**SMALL, engine="neural"), tmp_path / "set", tmp_path / "renderer.safetensors"
    monkeypatch.setenv("HAIRLIGHT_WEIGHTS", str(tmp_path))
    weights.write_bytes(b"first")
    generate(plan, folder, shard=(1, 2))
    weights.write_bytes(b"second")
    before = contents(folder)
    for attempt in (generate, estimate):
        with pytest.raises(HairlightError, match=r"begun with other weights .* or choose an empty folder"):
            attempt(plan, folder)
    assert contents(folder) == before
    with pytest.raises(HairlightError, match="job's renderer is another, and a worker found"):
        next(render_here(Catalog(plan, ()), [[0]], "cpu", "another"))
    weights.write_bytes(b"first")
    assert generate(read_plan(folder / "plan.toml"), folder).rendered == 4

    # As the first release wrote it.
    (folder / "plan.toml").write_bytes(before["plan.toml"].partition(b'"renderer"')[0])
    before = contents(folder)
    assert generate(read_plan(folder / "plan.toml"), folder).rendered == 0 and contents(folder) == before
    (folder / "masks/000001.png").unlink()
    with pytest.raises(HairlightError, match="renderer a9c4b853552f there"):
        generate(plan, folder)
    assert "renderer" not in (whole / "plan.toml").read_text() and estimate(PLAN, whole).done == 8


def test_the_users_files_count_by_content_and_leave_no_path(tmp_path):
    (hdris := tmp_path / "空 skies").mkdir()
    plan = {**SMALL, "hdris": hdris, "head": tmp_path / "me.obj"}
    plan["head"].write_text("v 0 0 0")
    with pytest.raises(HairlightError, match=r"holds no .exr or .hdr"):
        generate(Plan(**plan), tmp_path / "set")
    (hdris / "dusk.HDR").write_text("<html>")
    with pytest.raises(HairlightError, match=r"dusk.HDR: it is not an HDR picture"):
        generate(Plan(**plan), tmp_path / "set")
    (hdris / "dusk.HDR").write_text("#?RADIANCE")
    generate(Plan(**plan), tmp_path / "set")
    assert {(row["staging"]["hdri"], row["head"]) for row in rows(tmp_path / "set")} == {("dusk.HDR", "me.obj")}
    assert not any(tmp_path.name.encode() in data for data in contents(tmp_path / "set").values())

    plan["hdris"] = hdris = hdris.rename(tmp_path / "moved")
    assert generate(Plan(**plan), tmp_path / "set").rendered == 0
    (hdris / "noon.hdr").write_text("#?RADIANCE")
    plan["head"].write_text("v 0 0 1")
    with pytest.raises(HairlightError, match=r"HDRI noon.hdr only here; head me.obj changed"):
        generate(Plan(**plan), tmp_path / "set")


def test_a_crash_is_retried(whole, tmp_path, monkeypatch):
    use_fake_engine(monkeypatch, stubble={"once": str(tmp_path / "crashed")})
    assert generate(PLAN, tmp_path / "set").failures == {}
    assert (tmp_path / "crashed").exists() and contents(tmp_path / "set") == contents(whole)


@pytest.mark.parametrize(("fault", "cause"), [("raise", "RuntimeError: tangled."), ("crash", "Blender crashed")])
def test_a_bad_sample_is_reported_and_the_rest_go_on(program, tmp_path, fault, cause):
    command = [program, "dataset", "-o", tmp_path, "--json", *flags(styles=3, lengths=1, colors=1, views=1, size=32)]
    run = subprocess.run(command, env=os.environ | fake_environment(full=fault), capture_output=True, text=True)
    assert run.returncode == 1 and run.stderr.splitlines()[-1].startswith("1 sample failed")
    assert json.loads(run.stdout)["failures"]["0"].startswith(cause)
    assert [row["index"] for row in rows(tmp_path)] == [1, 2]
    assert cause in (tmp_path / ".hairlight/failed-000000.log").read_text()
    assert generate(read_plan(tmp_path / "plan.toml"), tmp_path).rendered == 1
    assert not list(tmp_path.glob(".hairlight/*.log"))


def test_a_worker_that_hangs_is_a_failure(monkeypatch):
    use_fake_engine(monkeypatch, full="hang")
    worker = Worker(Catalog(PLAN, ()), device="cpu")
    worker.set_up()
    worker._patience = 0.3
    worker.send(0)
    assert "gave no answer" in worker.receive().reason
    worker.close()


def test_a_fault_of_every_sample_stops_the_job_and_leaves_the_folder_free(tmp_path, monkeypatch, capsys):
    use_fake_engine(monkeypatch, **{"*": "raise"})
    assert main(["dataset", "-o", str(tmp_path)]) == 1
    assert capsys.readouterr().err.splitlines()[-1] == "No sample can be rendered: RuntimeError: tangled."
    assert "Traceback" in (tmp_path / ".hairlight/failed-job.log").read_text()
    assert estimate(PLAN, tmp_path).done == 0


def test_a_full_disk_loses_nothing(whole, tmp_path, monkeypatch):
    write, room = Path.write_bytes, [2 + 3 * 8 + 4]  # the plan, the card and three samples and a half

    def write_while_there_is_room(path, data):
        room[0] -= 1
        write(path, data if room[0] >= 0 else data[:9])
        if room[0] < 0:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(HairlightError, match=r"too full .* 3 finished samples"):
        patch.setattr(Path, "write_bytes", write_while_there_is_room)
        generate(PLAN, tmp_path)
    pictures = {name: data for name, data in contents(tmp_path).items() if name.endswith(".png")}
    assert len(pictures) == 3 * 7 and pictures.items() <= contents(whole).items()
    assert generate(PLAN, tmp_path).rendered == 5 and contents(tmp_path) == contents(whole)


@pytest.mark.parametrize("ending", ["ctrl+c", "stdin", "kill"])
def test_however_a_run_ends_it_leaves_no_process_and_resumes(program, whole, tmp_path, ending):
    folder = tmp_path / "set"
    with stuck_halfway(program, folder, "--until-stdin-closes") as (process, worker):
        with pytest.raises(HairlightError, match="Another run is writing"):
            generate(PLAN, folder)
        if ending == "stdin":
            process.stdin.close()
        else:
            process.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
        if ending != "kill":
            assert process.wait() == 130 and len(rows(folder)) == 4
        until(lambda: has_ended(worker))
    assert not list((tmp_path / "temporary").iterdir())
    assert generate(PLAN, folder).rendered == 4 and contents(folder) == contents(whole)


def test_splits_open_in_datasets_and_pycocotools(tmp_path):
    folder = generate(Plan(**SMALL | {"styles": 6}, clean_shaven=0.25, validation=0.2, test=0.2), tmp_path / "s").folder
    loaded = load_dataset(folder, tmp_path / "cache")
    assert list(loaded) == ["train", "validation", "test"]
    assert sorted(index for split in loaded.values() for index in split["index"]) == list(range(32))
    assert sum(len(set(split["identity"])) for split in loaded.values()) == 6
    assert len({(folder / row["file_name"]).read_bytes() for row in rows(folder)}) == 32
    assert sum(row["clean_shaven"] for row in rows(folder)) == 8
    for name, split in loaded.items():
        assert set(split["split"]) == {name} and split[0]["mask"].size == (32, 32)
        coco = COCO(folder / name / "coco.json")
        beards, faces = (coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds([kind]))) for kind in ("beard", "face"))
        assert [beard["image_id"] for beard in beards] == [row["index"] for row in split if not row["clean_shaven"]]
        assert beards[0]["bbox"] == [4, 8, 10, 12] and len(faces) == len(split)
        assert faces[0]["keypoints"][:6] == [0, 0, 0, 0, 5, 2] and faces[0]["num_keypoints"] == 32
        assert all((folder / name / image["file_name"]).exists() for image in coco.imgs.values())


def test_the_gallery_counts_each_factor(whole):
    page = (whole / "gallery.html").read_text()
    assert "8 of 8 samples" in page and "stubble <small>4</small>" in page and "-90° <small>4</small>" in page
