"""The `hairlight` command. It parses here, and imports a command's libraries only to run it."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from ..core import __version__
from ..core.errors import HairlightError
from . import classify, dataset, doctor, evaluate, frames, paint, pairing, recolor, segment, serve, train
from .lifetime import run_as_program
from .numbers import number
from .style_options import add_style_options


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX\u00d7]\s*(\d{1,9}))?\s*", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1920x1080")
    return int(match[1]), int(match[2] or match[1])


def _frames(text: str) -> range:
    match = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6})(?::([1-9]\d{0,5}))?)?", text.strip())
    frames = match and range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1))
    if not frames:
        raise argparse.ArgumentTypeError(f"{text!r} is not a range of frames such as 1-48, or 1-48:2 for every other")
    return frames


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("hairlight", description="Photoreal hair in the color and light of a photo.")
    parser.add_argument("--version", action="version", version=f"hairlight {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        added.add_argument("--device", default="auto", help="auto (the default), cpu, mps, cuda or cuda:N")
        added.add_argument("--json", action="store_true", help="print the result as one line of JSON")
        added.add_argument("--weights", type=Path, metavar="DIR", help="use the models that `train` wrote there")
        return added

    demo = command("demo", "grow a hairstyle and render it in the built-in looks")
    demo.add_argument("-o", "--output", type=Path, default=Path("hairlight-demo"), metavar="DIR", help="(%(default)s)")

    render = command("render", "render a groom file in the look of a photo")
    render.add_argument("groom", type=Path, help=".blend, .abc, .usd, .hair, .data or .ply")
    formats = "PNG, WebP, TIFF, JPEG or EXR, with #### for the frame's number; or MP4, MOV, MKV or WebM"
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png", help=formats)
    add_style_options(render)
    render.add_argument("--size", type=_size, metavar="WxH", help="in pixels (768x768; the file's with --frames)")
    view = render.add_mutually_exclusive_group()
    view.add_argument("--yaw", type=float, metavar="DEG", help="walk around the groom; 180 is its back")
    view.add_argument("--camera", action="store_true", help="use the file's camera instead of framing the hair")
    render.add_argument("--transparent", action="store_true", help="leave the background clear")
    render.add_argument("--hair-only", action="store_true", help="leave all but the hair clear; meshes still hide it")
    render.add_argument("--stage", default="final", help="strands, edges, orientation, gray or final (the default)")
    animation = render.add_argument_group("for animations, whose finished frames a rerun skips")
    run = animation.add_mutually_exclusive_group()
    run.add_argument("--frames", type=_frames, metavar="A-B[:STEP]", help="through the file's camera, if it has one")
    run.add_argument("--turntable", type=number(int, 1, 100_000), metavar="N", help="once around the groom in N frames")
    animation.add_argument("--redo", action="store_true", help="render the finished frames again too")
    strands = render.add_argument_group("for all files but .blend")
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

    for name, module, summary in (
        ("paint", paint, "paint a beard or hair onto a photo"),
        ("segment", segment, "make masks of the hair or the beard in photos and videos"),
        ("recolor", recolor, "give the hair or the beard in photos and videos another color"),
        ("classify", classify, "name the hairstyle in photos, and mark the braids"),
        ("dataset", dataset, "render a labelled dataset of procedural beards"),
        ("train", train, "train a model on a folder of photos"),
        ("frames", frames, "draw CG strand frames for the renderer to train on"),
        ("evaluate", evaluate, "score a model on photos that it was not trained on"),
    ):
        module.add_options(added := command(name, summary))
        added.set_defaults(run=module.run)

    serve.add_options(added := command("serve", "run the backend for other programs or machines"))
    added.set_defaults(run=serve.run)
    pairing.add_commands(commands)

    check = command("doctor", "check the installation, and say what to do about each problem")
    check.add_argument(
        "--port", type=serve.port_number, default=0, help="also check that `serve` could listen on this port"
    )
    check.set_defaults(run=doctor.run)

    bench = command("bench", "time the renderer beside the paper's networks")
    bench.add_argument("what", choices=["frame"], help="512 x 512, all of it hair")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """With no `arguments`, this is the whole program, and takes its own."""
    options = _parser().parse_args(arguments)
    return run_as_program(lambda: _run(options)) if arguments is None else _run(options)


def _run(options: argparse.Namespace) -> int:
    if vars(options).get("weights"):  # in the environment, so that worker processes use them too
        os.environ["HAIRLIGHT_WEIGHTS"] = str(options.weights.absolute())
    try:
        (vars(options).get("run") or getattr(import_module(".commands", __name__), options.command))(options)
    except HairlightError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
