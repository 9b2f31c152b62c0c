import re
import shutil
from pathlib import Path

import bpy
import scenes

ROOT = Path(__file__).parent.parent


def test_the_python_examples_run(scene, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenes.add_hair(scenes.bob(300))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "groom.blend"), copy=True)
    shutil.copy(photo, "photo.jpg")
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL):
        exec(example, {})
    assert {"mine.json", "copper.png", "styled.png"} <= {path.name for path in tmp_path.iterdir()}


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert len(links) > 10 and [link for link in links if not link.exists()] == []
