"""Makes the screenshots of docs/first-look.md in a real Blender window (see blender_window.sh).

Usage: python tools/make_first_look_pictures.py PORTRAIT WORK
PORTRAIT is one of the CC0 portraits of github.com/faker-js/assets-person-portrait. The backend is installed for real,
into the folder WORK, which is also where the window can see any files that uv's settings name.
"""

import json
import shutil
import sys
from importlib import import_module
from pathlib import Path

from build_addon import ROOT, build, project_wheel
from PIL import Image

sys.path.insert(0, str(ROOT / "tests"))
IMAGES = ROOT / "docs" / "images"
SIDEBAR = (262, 136)  # pixels of it that hold the Install panel
TABS, HEADERS = 22, 56

work = Path(sys.argv[2]).absolute()
shutil.rmtree(work / "profile", ignore_errors=True)
addon = build(work / "zip", project_wheel(work / "wheel"))
shutil.copy(sys.argv[1], work / "portrait.webp")
import_module("test_window").run_in_window("first_look.py", work, addon, "")

x, y, width, height = json.loads((work / "facts.json").read_text())["viewport"]
screens = {name: Image.open(work / f"{name}.png") for name in ("offer", "installing", "grown", "preview")}
top = screens["offer"].height - y - height
sheet = Image.new("RGB", (2 * SIDEBAR[0], SIDEBAR[1]))
for number, name in enumerate(("offer", "installing")):
    left = x + width - TABS - SIDEBAR[0]
    box = left, top + HEADERS, left + SIDEBAR[0], top + HEADERS + SIDEBAR[1]
    sheet.paste(screens[name].crop(box), (number * SIDEBAR[0], 0))
sheet.save(IMAGES / "install-panel.webp", lossless=True)
for name in ("grown", "preview"):
    screens[name].crop((x, top, x + width, top + height)).save(IMAGES / f"first-{name}.jpg", quality=90, subsampling=0)
