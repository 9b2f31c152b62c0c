"""`hairlight doctor`. It must start when every library is broken, so it imports none."""

import sys
from argparse import Namespace
from dataclasses import asdict

from ..core import __version__
from ..core.amounts import counted
from .reporting import report


def run(options: Namespace) -> None:
    from ..doctor import examine

    checks = []
    for name, finding in examine(options.device, options.port):
        checks.append({"name": name, **asdict(finding)})
        if not options.json:
            advice = f"\n{'':20}{finding.advice}" * bool(finding.advice)
            report(options, f"{finding.state:9}{name:11}{finding.found}{advice}")
    problems = sum(check["state"] == "problem" for check in checks)
    verdict = f"has {counted(problems, 'problem')}" if problems else "works"
    report(options, f"Hairlight {__version__} {verdict}.", version=__version__, ok=not problems, checks=checks)
    if problems:
        sys.exit(1)
