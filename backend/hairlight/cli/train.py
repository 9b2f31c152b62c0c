"""`hairlight train`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..training.models import RECIPES
from .numbers import number
from .reporting import report

DEFAULT_MINUTES = 30


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", choices=RECIPES)
    kinds = "photos; images/ with masks/; or the output of `hairlight dataset`"
    add("--data", type=Path, nargs="+", action="extend", required=True, metavar="DIR", help=kinds)
    add("-o", "--output", type=Path, required=True, metavar="RUN", help="a run that is there already is resumed")
    add("--validation", type=Path, nargs="+", default=[], metavar="DIR", help="photos to score on, not to learn from")
    add("--minutes", type=number(float, 0.001, 10**6), metavar="M", help=f"of the whole run ({DEFAULT_MINUTES})")
    add("--steps", type=number(int, 1, 10**9), metavar="N", help="a length that gives the same weights each time")
    add("--afresh", action="store_true", help="start without Hairlight's weights instead of fine-tuning them")
    add("--batch", type=number(int, 1, 4096), metavar="N", help="photos a step and a process (default: by device)")
    add("--rate", type=number(float, 0.001, 1000), default=1, metavar="X", help="times the model's learning rates")
    add("--seed", type=number(int, 0, 2**32), default=0, metavar="N", help="(%(default)s)")


def run(options: Namespace) -> None:
    # A step uses more of oneDNN's compiled layers than are kept for inference.
    for name in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(name, "2048")
    from ..trainer import Plan, train

    minutes = options.minutes or (None if options.steps else DEFAULT_MINUTES)
    outcome = train(
        options.model,
        options.data,
        options.output,
        Plan(minutes, options.steps, options.batch, options.rate, options.seed),
        validation=options.validation,
        afresh=options.afresh,
        device=options.device,
        say=lambda line: print(line, file=sys.stderr),
    )
    if os.environ.get("RANK", "0") == "0":
        advice = f"use them with --weights {options.output}" if outcome.is_finished else "run this again to go on"
        report(options, f"The weights of step {outcome.steps} are in {outcome.weights}: {advice}.", **vars(outcome))
    if not outcome.is_finished:
        raise KeyboardInterrupt
