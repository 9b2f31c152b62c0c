"""What a command prints when it is done."""

import json
import sys
from argparse import Namespace
from typing import Any


def report(options: Namespace, sentence: str, **result: Any) -> None:
    line = json.dumps(result, default=str) if options.json else sentence
    # A terminal may lack the script that a path is in.
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)
