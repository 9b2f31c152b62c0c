"""A process that reports its progress and its result in JSON, and stops when its standard input closes.

Nothing here waits for it.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from . import preferences
from .core.errors import HairlightError
from .core.files import explained


class Command:
    def __init__(self, command: list[str], output: str = "") -> None:
        """`output` names a file for it to write in its own temporary folder."""
        with explained("start", Path(command[0])):
            self.folder = Path(tempfile.mkdtemp(prefix="hairlight-"))
            try:
                with (self.folder / "result").open("wb") as result, (self.folder / "log").open("wb") as log:
                    self.process = subprocess.Popen(
                        command + [f"--output={self.folder / output}"] * bool(output),
                        stdin=subprocess.PIPE,
                        stdout=result,
                        stderr=log,
                        env=preferences.backend_environment(),
                        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                    )
            except OSError:
                shutil.rmtree(self.folder, ignore_errors=True)
                raise

    @property
    def has_ended(self) -> bool:
        return self.process.poll() is not None

    @property
    def is_cancelled(self) -> bool:
        return bool(self.process.stdin and self.process.stdin.closed)

    def progress(self) -> dict[str, Any] | None:
        lines = [line for line in self._last_lines() if line.startswith('{"step"') and line.endswith("}")]
        return json.loads(lines[-1]) if lines else None

    def result(self, despite_failure: bool = False) -> dict[str, Any]:
        """Once it has ended."""
        if (code := self.process.returncode) < 0:
            raise HairlightError(f"The backend was stopped by the system or another program (signal {-code}).")
        lines = self.last_words()
        try:
            if not code or (despite_failure and (self.folder / "result").stat().st_size):
                return json.loads((self.folder / "result").read_bytes())
        except (OSError, ValueError) as error:
            raise HairlightError("The backend's program did not answer as Hairlight does.") from error
        raise HairlightError(lines[-1] if lines else f"The backend stopped with code {code}.")

    def last_words(self) -> list[str]:
        return [line for line in self._last_lines() if not line.startswith("{")]

    def cancel(self) -> None:
        """It tidies up, and then ends."""
        assert self.process.stdin
        self.process.stdin.close()

    def close(self) -> None:
        self.cancel()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _last_lines(self) -> list[str]:
        try:
            with (self.folder / "log").open("rb") as log:
                log.seek(max(log.seek(0, os.SEEK_END) - 8000, 0))
                return log.read().decode(errors="replace").strip().splitlines()
        except OSError:  # a cleaner of temporary files took it during a long job
            return []
