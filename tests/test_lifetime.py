import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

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


def test_watching_for_the_parents_end_leaves_standard_input_free():
    code = """
import sys, time
from hairlight.core.process import exit_with_parent
exit_with_parent()
print(repr(sys.stdin.read()), flush=True)
time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            with ThreadPoolExecutor(1) as pool, process.stdin:
                assert pool.submit(process.stdout.readline).result(60).strip() == b"''"
                assert process.poll() is None
            assert process.wait(60) == 0
        finally:
            process.kill()
