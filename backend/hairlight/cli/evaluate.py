"""`hairlight evaluate`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..core.errors import HairlightError
from ..evaluation import GROWN_GROOMS, MODELS, SAMPLES
from .numbers import number
from .reporting import report


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", choices=MODELS)
    add("--data", type=Path, nargs="+", action="extend", required=True, metavar="DIR", help="photos, as for `train`")
    add("-o", "--output", type=Path, metavar="DIR", help="gets comparison sheets, and a cache that makes reruns quick")
    add("--photos", type=number(int, 1, 10**6), metavar="N", help="how many to redraw, repaint or label, taken evenly")
    add = parser.add_argument_group("for the renderer").add_argument
    add("--groom", type=Path, nargs="+", action="append", metavar=("FILE", "HEAD"), help="one more groom to score on")
    add("--grown", type=number(int, 0, 500), metavar="N", help=f"how many the generator grows ({GROWN_GROOMS})")
    add("--samples", type=number(int, 1, 2**14), metavar="N", help=f"of Cycles ({SAMPLES})")


def run(options: Namespace) -> None:
    own = {name: value for name in ("groom", "grown", "samples") if (value := getattr(options, name)) is not None}
    if own and options.model != "renderer":
        raise HairlightError(f"--{next(iter(own))} is for the renderer, not the {options.model}.")
    if any(len(files) > 2 for files in own.get("groom", ())):
        raise HairlightError("--groom takes one groom and at most one head, so repeat it for each groom.")
    from ..api import require_bpy
    from ..evaluation.evaluating import evaluate

    if options.model == "renderer":
        require_bpy()
        from ..evaluation.grooms import GroomFile

        own["grooms"] = [GroomFile(*files) for files in own.pop("groom", ())]
    result = evaluate(
        options.model,
        options.data,
        options.output,
        photos=options.photos,
        device=options.device,
        say=lambda line: print(line, file=sys.stderr),
        **own,
    )
    report(options, str(result), model=options.model, **result.to_dict())
