"""Makes the manual's screenshot of painting, in a real Blender window (see blender_window.sh).

Usage: python tools/make_painting_picture.py FOLDER, where FOLDER holds male_32.webp, a CC0 portrait of
github.com/faker-js/assets-person-portrait.
"""

import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from build_addon import ROOT, build
from PIL import Image

sys.path.insert(0, str(ROOT / "tests"))

with tempfile.TemporaryDirectory() as scratch:
    work, program = Path(scratch), Path(sys.executable).with_name("hairlight")
    shutil.copy(Path(sys.argv[1]) / "male_32.webp", work / "portrait.webp")
    import_module("test_window").run_in_window("painting_picture.py", work, build(work / "zip"), program)
    Image.open(work / "painting.png").save(ROOT / "docs/images/image-editor.jpg", quality=90, subsampling=0)
