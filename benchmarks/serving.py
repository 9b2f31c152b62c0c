"""A backend of a benchmark's own."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from commands import HAIRLIGHT

from hairlight.core.client import Client


@contextmanager
def connected() -> Iterator[tuple[Client, int]]:
    """A client, and the server's process id."""
    command = [*HAIRLIGHT, "serve", "--json", "--until-stdin-closes"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        with Client(json.loads(server.stdout.readline())["address"]) as client:
            yield client, server.pid
