"""`hairlight pair` and `hairlight unpair`."""

import re
import socket
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from .reporting import report


def _name(text: str) -> str:
    if not (text.strip() and text.isprintable() and len(text) <= 60):
        raise ArgumentTypeError(f"{text!r} is not a name of 1 to 60 characters")
    return text.strip()


def add_commands(commands: Any) -> None:
    summary = "let another machine use this one's backend"
    pair = commands.add_parser("pair", help=summary, description=f"{summary.capitalize()}.")
    pair.add_argument("name", type=_name, nargs="?", help="any name for it (without one: list the paired machines)")
    pair.add_argument("-o", "--output", type=Path, metavar="FILE", help="the keys to take there (NAME.hairlight-key)")
    pair.add_argument("--address", metavar="HOST[:PORT]", help="of this machine, as seen from there (its name, 7419)")
    summary = "shut a paired machine out, at once"
    unpair = commands.add_parser("unpair", help=summary, description=f"{summary.capitalize()}.")
    unpair.add_argument("name", type=_name)
    for parser, run in ((pair, _pair), (unpair, _unpair)):
        parser.add_argument("--json", action="store_true", help="print the result as one line of JSON")
        parser.set_defaults(run=run)


def _pair(options: Namespace) -> None:
    from ..core.client import full_address
    from ..core.keys import PORT
    from ..server import paired

    if not options.name:
        names = paired.names()
        return report(options, "\n".join(names) or "No machine is paired.", paired=names)
    address = full_address(options.address or socket.gethostname())
    output = options.output or Path(re.sub(r"[^\w-]+", "-", options.name) + ".hairlight-key")
    paired.pair(options.name, address, output)
    port = int(address.rpartition(":")[2])
    sentence = (
        f"Wrote {output}, which is as secret as a password. Move it to {options.name}, and choose it there under "
        f"Pair in Hairlight's preferences. It will look for the backend at {address}, so run here:\n"
        f"hairlight serve --host {'::' if '[' in address else '0.0.0.0'}{f' --port {port}' * (port != PORT)}"
    )
    report(options, sentence, name=options.name, path=output, address=address)


def _unpair(options: Namespace) -> None:
    from ..server import paired

    paired.unpair(options.name)
    report(options, f"Unpaired {options.name}.", name=options.name)
