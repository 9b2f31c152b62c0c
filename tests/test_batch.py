from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hairlight.cli.batch import expand, name_outputs, run_each
from hairlight.core.errors import HairlightError

STEMS = st.sampled_from(["a", "A", "a-2", "A-3", "\u00e9", "e\u0301", "a.b"])
FILES = st.builds(
    "{}/{}{}".format, st.sampled_from(["x", "y", "out"]), STEMS, st.sampled_from([".png", ".PNG", ".jpg"])
)


@given(st.lists(FILES.map(Path), unique=True))
def test_no_output_is_another_or_an_input(files):
    outputs = name_outputs(files, Path("out"), lambda _: ".png")
    names = [str(path).lower().replace("e\u0301", "\u00e9") for path in (*outputs.values(), *files)]
    assert list(outputs) == files and all(names.count(name) == 1 for name in names[: len(files)])


def test_names_are_plain_where_they_can_be():
    outputs = name_outputs([*map(Path, ["x/a.jpg", "y/A.jpg", "a-2.jpg"])], Path("out"), lambda _: ".png")
    assert [path.name for path in outputs.values()] == ["a.png", "A-3.png", "a-2.png"]


def test_folders_give_their_pictures_once_and_not_earlier_outputs(tmp_path):
    for name in ("b.JPG", "deep/a.mov", "notes.txt", ".hidden/c.jpg", "out/b.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    inputs = [tmp_path, tmp_path / "deep/../b.JPG"]
    assert expand(inputs, tmp_path / "out") == [tmp_path / "b.JPG", tmp_path / "deep/a.mov"]
    with pytest.raises(HairlightError, match="no photos in"):
        expand([tmp_path / "deep"], videos=False)


def test_a_failure_is_told_and_the_rest_finish(capsys):
    done = []

    def work(file):
        if file.name == "bad":
            raise HairlightError("Cannot read bad.")
        done.append(file.name)

    with pytest.raises(HairlightError, match="1 of 3 files"):
        run_each([*map(Path, ["a", "bad", "c"])], work)
    assert done == ["a", "c"] and "Cannot read bad." in capsys.readouterr().err


def test_nothing_is_replaced_in_the_folder_of_an_input(tmp_path):
    (tmp_path / "a.png").touch()
    assert [*name_outputs([tmp_path / "a.jpg"], tmp_path, lambda _: ".png").values()] == [tmp_path / "a-2.png"]
    assert [*name_outputs([Path("a.jpg")], tmp_path, lambda _: ".png").values()] == [tmp_path / "a.png"]
