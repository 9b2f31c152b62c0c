"""The `hairlight` command. It parses here, and imports a command's libraries only to run it."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ..core import __version__
from ..core.errors import HairlightError
from .style_options import add_style_options


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX\u00d7]\s*(\d{1,9}))?\s*", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1920x1080")
    return int(match[1]), int(match[2] or match[1])


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("hairlight", description="Photoreal hair in the color and light of a photo.")
    parser.add_argument("--version", action="version", version=f"hairlight {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        added.add_argument("--device", default="auto", help="auto (the default), cpu, mps, cuda or cuda:N")
        added.add_argument("--json", action="store_true", help="print the result as one line of JSON")
        return added

    demo = command("demo", "grow a hairstyle and render it in the built-in looks")
    demo.add_argument("-o", "--output", type=Path, default=Path("hairlight-demo"), metavar="DIR", help="(%(default)s)")

    render = command("render", "render a groom file in the look of a photo")
    render.add_argument("groom", type=Path, help=".blend, .abc, .usd, .hair, .data or .ply")
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png", help="PNG, WebP, TIFF or JPEG")
    add_style_options(render)
    render.add_argument("--size", type=_size, default=(768, 768), metavar="WxH", help="in pixels (768x768)")
    view = render.add_mutually_exclusive_group()
    view.add_argument("--yaw", type=float, default=0.0, metavar="DEG", help="walk around the groom; 180 is its back")
    view.add_argument("--camera", action="store_true", help="use the file's camera instead of framing the hair")
    render.add_argument("--transparent", action="store_true", help="leave the background clear")
    render.add_argument("--hair-only", action="store_true", help="leave all but the hair clear; meshes still hide it")
    render.add_argument("--stage", default="final", help="strands, edges, orientation, gray or final (the default)")
    strands = render.add_argument_group("for .hair, .data and .ply files")
    strands.add_argument("--head", type=Path, metavar="MESH", help="an .obj, .ply or .stl in the strands' coordinates")
    strands.add_argument("--up", type=str.upper, metavar="AXIS", help="X, Y or Z, or as in --up=-Y (default: guessed)")
    strands.add_argument("--front", type=str.upper, metavar="AXIS", help="where the face looks (default: guessed)")

    relight = command("relight", "give the hair in a photo another light or color")
    relight.add_argument("photo", type=Path)
    relight.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png", help="PNG, WebP, TIFF or JPEG")
    add_style_options(relight, has_strands=False)

    look = command("look", "save the look of a photo's hair")
    look.add_argument("photo", type=Path)
    look.add_argument("-o", "--output", type=Path, required=True, metavar="LOOK.json")

    serve = command("serve", "run the backend on loopback")
    serve.add_argument("--port", type=_port, default=0, help="(default: any free one)")
    serve.add_argument("--address-file", type=Path, metavar="FILE", help="write the address here once listening")
    serve.add_argument("--until-stdin-closes", action="store_true", help="stop when the parent process ends")

    bench = command("bench", "time the renderer beside the paper's networks")
    bench.add_argument("what", choices=["frame"], help="512 x 512, all of it hair")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    from . import commands

    try:
        getattr(commands, options.command)(options)
    except HairlightError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
