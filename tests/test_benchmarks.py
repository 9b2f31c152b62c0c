import json
import sys
from pathlib import Path

import numpy as np
import pytest

from hairlight.core.axes import guess_axes
from hairlight.core.strand_files import read_strands

FOLDER = Path(__file__).parent.parent / "benchmarks"
sys.path.append(str(FOLDER))
import inputs  # noqa: E402
import runner  # noqa: E402
from catalog import find_benchmarks  # noqa: E402

SCRIPTS = {
    "quick": (
        "speed",
        'report("Faster | enough", 5, "ms", ("Theirs", 100), times_less=20)',
        'report("Grows too fast", 120, "MB", ("A tenth", 10), times_more=11)',
        'report("Within both", 3, at_least=1, at_most=3)',
        'report("Not a number", float("nan"), at_most=1)',
        'report("No target", 12345.6)',
    ),
    "real": ("slow", 'report("Photos", len(list(inputs.photos().iterdir())))'),
    "broken": ("slow", 'report("Before", 1)', 'raise ValueError("tangled")'),
}


@pytest.fixture
def bench(tmp_path, monkeypatch, capfd):
    """Runs the runner on SCRIPTS, and returns its status and output."""
    monkeypatch.setenv("PYTHONPATH", str(FOLDER))
    for name, (suite, *lines) in SCRIPTS.items():
        body = "".join(f"    {line}\n" for line in lines)
        opening = f'"""The {name} one.\n\nIts method."""\nimport inputs\nfrom figures import report, run\n'
        (tmp_path / f"{name}.py").write_text(f'{opening}SUITE = "{suite}"\ndef main():\n{body}run(main)\n')
    (tmp_path / "helper.py").write_text("raise SystemExit(1)")
    (tmp_path / "page.md").write_text("# Opening\n")

    def run(*arguments):
        return runner.main(list(map(str, arguments)), tmp_path, tmp_path / "page.md"), *capfd.readouterr()

    return run


def test_the_default_set_is_judged_against_its_targets(bench):
    status, out, _ = bench("--json")
    (result,) = map(json.loads, out.splitlines())
    assert status == 0 and result["name"] == "quick" and "cores" in result["hardware"]
    assert [figure["met"] for figure in result["figures"]] == [True, False, True, False, None]
    assert result["figures"][0]["baseline"] == 100


def test_a_failure_sets_the_status_and_stops_no_other_benchmark(bench, tmp_path):
    status, out, error = bench("all", "--write")
    assert status == 1 and "tangled" in error
    assert "2 of 4 targets met." in out and "missed: quick, Grows too fast" in out and "failed: broken" in out
    assert "Not run: it needs real photos" in out and "12,346" in out
    assert "broken" not in (tmp_path / "page.md").read_text()


def test_the_page_keeps_figures_until_there_are_newer_ones(bench, tmp_path):
    page, photos = tmp_path / "page.md", tmp_path / "my photos"
    (photos / "images").mkdir(parents=True)
    bench("real", "--write")
    assert "Not measured: it needs real photos" in page.read_text()
    (tmp_path / "saved.json").write_text(bench("real", "--photos", photos, "--json")[1])
    bench("--load", tmp_path / "saved.json", "--write")
    bench("real", "quick", "--write")
    text = page.read_text()
    assert text.startswith("# Opening\n") and text.index("## The quick one") < text.index("## The real one")
    assert "| Photos | 1 |" in text and "Not measured" not in text and "| Faster &#124; enough | 5 ms |" in text
    assert "--photos 'my photos'`" in text and str(tmp_path) not in text
    bench("quick", "--write")
    assert page.read_text() == text


def test_an_unknown_name_is_refused(bench, capfd):
    with pytest.raises(SystemExit):
        bench("quack")
    assert "no benchmark quack" in capfd.readouterr().err


def test_each_script_that_runs_is_found_and_says_how_it_measures():
    found = find_benchmarks(FOLDER)
    scripts = {path.stem for path in FOLDER.glob("*.py") if '\nif __name__ == "__main__"' in path.read_text("utf-8")}
    assert set(found) == scripts - {"runner"} and all(each.title and each.method for each in found.values())


def test_a_synthetic_groom_stands_upright(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MADE", tmp_path)
    strands = read_strands(inputs.strands(inputs.BATCH + 7))
    assert len(np.unique(strands.points[strands.starts], axis=0)) == inputs.BATCH + 7
    assert guess_axes(strands) == ("Z", "-Y")
