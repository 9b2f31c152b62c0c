"""`hairlight serve`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..core.errors import HairlightError
from .numbers import number
from .reporting import report

LOOPBACK = ("127.0.0.1", "::1")
port_number = number(int, 0, 65535)


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", metavar="IP", help="0.0.0.0 lets in paired machines (default: this one alone)")
    add("--port", type=port_number, help="(default: 7419 for other machines, and otherwise any free one)")
    add("--address-file", type=Path, metavar="FILE", help="write the address here once listening")
    add("--until-stdin-closes", action="store_true", help="stop when the parent process ends")
    add("--key-from-stdin", action="store_true", help="let in only the key on the first line of standard input")


def run(options: Namespace) -> None:
    from ..core.files import write_file
    from ..core.keys import MAX_BYTES, PORT, Keys, own_keys
    from ..core.process import exit_with_parent
    from ..server import paired
    from ..server.door import listening

    is_private = options.key_from_stdin
    keys = Keys.from_json(sys.stdin.buffer.readline(MAX_BYTES), "standard input") if is_private else own_keys()
    host, owner = "127.0.0.1" if options.host == "localhost" else options.host.strip("[]"), paired.fingerprint(keys)
    if host not in LOOPBACK and not (is_private or paired.fingerprints()):
        raise HairlightError(f"No machine is paired, so run `hairlight pair NAME` before listening on {host}.")
    port = options.port if options.port is not None else 0 if host in LOOPBACK else PORT

    def admits(key: str) -> bool:
        return key == owner or (not is_private and key in paired.fingerprints())

    # Listening comes first: a port in use is reported at once, and early requests wait for the networks to load.
    with listening(host, port, keys.secret, admits) as door:
        from .. import api
        from ..server.answering import serve

        engine = api.engine(options.device)
        engine.warm_up()
        if options.until_stdin_closes:
            exit_with_parent()
        if options.address_file:
            write_file(options.address_file, door.address.encode())
        report(options, f"Listening on {door.address}.", address=door.address)
        serve(engine, door)
