"""Every kind of text file that a user may edit, as Windows editors save it."""

from dataclasses import replace
from pathlib import Path

import pytest
import strand_writers

from hairlight.core.errors import HairlightError
from hairlight.core.keys import Keys, load_keys
from hairlight.core.look import load_look
from hairlight.core.sketch import load_sketch
from hairlight.core.strand_files import read_strands
from hairlight_dataset.job.plan_files import read_plan

SKETCH = (Path(__file__).with_name("data") / "sketch-v1.json").read_text()
LOOK = replace(load_look("rose"), name="NAME").to_json().replace("NAME", "rosé")
FILES = {
    "look.json": (LOOK.replace(", ", ",\n"), lambda path: load_look(path).to_json()),
    "sketch.json": (SKETCH.replace(", ", ",\n"), lambda path: load_sketch(path).to_json()),
    "a.hairlight-key": (Keys.fresh().to_json().replace(", ", ",\n"), load_keys),
    "plan.toml": ("# café\nviews = 3\nseed = 5\n", read_plan),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mes données 髪").mkdir()
    return tmp_path / "mes données 髪"


@pytest.mark.parametrize("name", FILES)
def test_any_unicode_and_line_ending_gives_the_same(folder, name):
    (text, read), path = FILES[name], folder / name
    path.write_bytes(text.encode())
    expected = read(path)
    for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
        for mark, ending in (("\ufeff", "\r\n"), ("", "\r\n"), ("\ufeff", "\n"), ("", "\r")):
            path.write_bytes((mark + text.replace("\n", ending)).encode(encoding))
            assert read(path) == expected


@pytest.mark.parametrize("name", ["look.json", "plan.toml"])
def test_a_legacy_code_page_is_named_as_the_cause(folder, name):
    text, read = FILES[name]
    (folder / name).write_bytes(text.encode("cp1252"))
    with pytest.raises(HairlightError, match=f"{name}: it is not UTF-8 or UTF-16 text"):
        read(folder / name)


def test_a_ply_in_utf_16_is_named_as_such(folder):
    (folder / "a.ply").write_text(strand_writers.strand_ply(strand_writers.scalp_groom(count=2)).decode(), "utf-16")
    with pytest.raises(HairlightError, match="saved as UTF-16 text"):
        read_strands(folder / "a.ply")


@pytest.mark.parametrize("name", FILES)
def test_an_oversized_file_is_refused_unread(folder, name):
    with (folder / name).open("wb") as file:
        file.truncate(65_000_000)
    with pytest.raises(HairlightError, match="larger than the limit"):
        FILES[name][1](folder / name)
