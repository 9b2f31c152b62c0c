import subprocess
import sys

import pytest

PROGRAM = """
import atexit, sys
from hairlight.cli.lifetime import run_as_program

def work():
    atexit.register(print, "a library's handler", end="")
    {}

sys.exit(run_as_program(work))
"""


@pytest.mark.parametrize(("ending", "status"), [("return 0", 0), ("return 130", 130), ("sys.exit(3)", 3), ("1 / 0", 1)])
def test_the_status_the_output_and_the_exit_handlers_survive(ending, status):
    result = subprocess.run([sys.executable, "-c", PROGRAM.format(ending)], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (status, "a library's handler")
