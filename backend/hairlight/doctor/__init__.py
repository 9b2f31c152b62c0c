"""Checks an installation. Each check runs in a process of its own, since what it loads may crash or hang."""

import json
import subprocess
import sys
from collections.abc import Iterator

from ..core.advice import REINSTALL, advice_for
from .checks import CHECKS, MARK, Finding

PATIENCE = 300  # seconds for one check: a virus scanner reads all of PyTorch when it first loads
NEEDS = {"Weights": "PyTorch", "Blender": "System"}


def examine(device: str = "auto", port: int = 0) -> Iterator[tuple[str, Finding]]:
    """Each check's name and finding, as it is made."""
    failed = set()
    for name in CHECKS:
        if NEEDS.get(name) in failed:
            finding = Finding(f"Not checked, because of the problem with {NEEDS[name]}.", "skipped")
        else:
            finding = _apart(name, device, port)
        if finding.state == "problem":
            failed.add(name)
        yield name, finding


def _apart(name: str, device: str, port: int) -> Finding:
    script = f"from {__name__}.checks import main; main({name!a}, {device!a}, {port})"
    try:
        ended = subprocess.run(
            [sys.executable, "-P", "-X", "utf8", "-c", script],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Finding(f"It did not answer within {PATIENCE} seconds.", "problem", REINSTALL)
    if MARK in ended.stdout:
        return Finding(**json.loads(ended.stdout.rpartition(MARK)[2].splitlines()[0]))
    how = f"signal {-ended.returncode}" if ended.returncode < 0 else f"code {ended.returncode}"
    last_words = "".join(f": {line.rstrip('.')}" for line in ended.stderr.strip().splitlines()[-1:])
    advice = advice_for(f"{ended.stderr[-4000:]}\n{how}") or REINSTALL
    return Finding(f"It crashed with {how}{last_words}.", "problem", advice)
