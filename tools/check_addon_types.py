"""Runs mypy on the add-on as the zip lays it out, with core/ and capture/ inside it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from build_addon import ROOT, stage

with tempfile.TemporaryDirectory() as scratch:
    sys.exit(subprocess.run([sys.executable, "-m", "mypy", stage(Path(scratch))], cwd=ROOT, check=False).returncode)
