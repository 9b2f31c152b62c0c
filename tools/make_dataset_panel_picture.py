"""Makes the manual's picture of the Dataset panel, from the screenshots of its window test."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
SHOTS = ("planned", "running", "cancelled")
TABS = 22  # pixels of the sidebar that are not the panel

with tempfile.TemporaryDirectory() as scratch:
    subprocess.run(
        [sys.executable, "-m", "pytest", "tests/test_dataset_window.py", "--basetemp", scratch], cwd=ROOT, check=True
    )
    work = next(Path(scratch).glob("*/facts.json")).parent
    x, y, width, height = json.loads((work / "facts.json").read_text())["viewport"]
    sheet = Image.new("RGB", ((width - TABS) * len(SHOTS), height))
    for number, name in enumerate(SHOTS):
        with Image.open(work / f"{name}.png") as screen:
            top = screen.height - y - height
            sheet.paste(screen.crop((x, top, x + width - TABS, top + height)), (number * (width - TABS), 0))
    sheet.save(ROOT / "docs" / "images" / "dataset-panel.webp", lossless=True)
