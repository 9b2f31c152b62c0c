"""`hairlight dataset`."""

import _thread
import re
import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.amounts import counted, disk_space, duration
from ..core.errors import HairlightError
from ..core.process import exit_with_parent
from .reporting import report

if TYPE_CHECKING:
    from hairlight_dataset import Plan


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,7})/(\d{1,7})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f"{text!r} is not a shard such as 1/4; they are numbered from 1")
    return int(match[1]), int(match[2])


def _share(text: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a share such as 0.1 or 10%") from None


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="an empty folder, or a dataset to finish")
    plan = parser.add_argument_group("the plan")
    plan.add_argument("--config", type=Path, metavar="FILE.toml", help="with these options as keys; flags win")
    plan.add_argument("--styles", metavar="N|NAME,...", help="the first N beard styles, or their names (50)")
    for name, meaning in (
        ("lengths", "of each style (4)"),
        ("colors", "of each beard (8)"),
        ("views", "from -90 to 90 degrees; a single one is frontal (19)"),
        ("size", "the pictures' side in pixels (512)"),
        ("quality", "Cycles' samples for each pixel (16)"),
        ("identities", "people, at most one for each beard (one for each style, up to 20)"),
        ("seed", "another seed gives other people, lights and strands (0)"),
    ):
        plan.add_argument(f"--{name}", type=int, metavar="N", help=meaning)
    plan.add_argument("--engine", metavar="cycles|neural", help="what renders the beards (cycles)")
    plan.add_argument("--clean-shaven", type=_share, metavar="SHARE", help="of all samples, such as 0.1 (0)")
    plan.add_argument("--validation", type=_share, metavar="SHARE", help="of the identities, for that split (0)")
    plan.add_argument("--test", type=_share, metavar="SHARE", help="of the identities, for that split (0)")
    plan.add_argument("--hdris", type=Path, metavar="DIR", help="light the heads with these .exr and .hdr files")
    plan.add_argument("--head", type=Path, metavar="MESH", help="your own head, in place of the drawn ones")
    running = parser.add_argument_group("how it runs")
    running.add_argument("--shard", type=_shard, metavar="I/N", help="only the I-th of N parts, from 1/N to N/N")
    running.add_argument("--scheduler", metavar="ADDRESS", help="render on this Dask scheduler's workers")
    instead = running.add_mutually_exclusive_group()
    instead.add_argument("--dry-run", action="store_true", help="count, estimate time and disk, and write nothing")
    instead.add_argument("--preview", type=int, metavar="INDEX", help="save one sample's scene to -o, a .blend")
    running.add_argument("--until-stdin-closes", action="store_true", help="stop when the parent process ends")


def run(options: Namespace) -> None:
    from hairlight_dataset import Plan, preview, read_plan
    from hairlight_dataset.job.plan_files import KEYS

    given = {key: getattr(options, key) for key in KEYS if getattr(options, key) is not None}
    plan = read_plan(options.config, **given) if options.config else Plan(**given)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a farm's way to say Ctrl+C
    if options.until_stdin_closes:
        exit_with_parent(lambda: _thread.interrupt_main(signal.SIGTERM))
    if options.dry_run:
        _dry_run(plan, options)
    elif not options.output:
        raise HairlightError("Name the output with -o, or see what the plan comes to with --dry-run.")
    elif options.preview is not None:
        preview(plan, options.preview, options.output)
        report(options, f"Wrote {options.output}.", path=options.output)
    else:
        _generate(plan, options)


def _dry_run(plan: "Plan", options: Namespace) -> None:
    from hairlight_dataset import estimate

    found = estimate(plan, options.output, options.shard)
    factors = {"style": len(plan.style_names), "length": plan.lengths, "color": plan.colors, "view": plan.views}
    grid = " x ".join(counted(count, name) for name, count in factors.items())
    shaven = f" + {len(plan) - plan.bearded:,} clean-shaven" if plan.clean_shaven else ""
    people = counted(found.identities, "identity", "identities")
    lines = [f"{grid}{shaven} = {counted(len(plan), 'sample')} of {people}, at {plan.size} pixels with {plan.engine}."]
    if options.shard:
        lines.append(f"This shard has {found.samples:,}.")
    if plan.has_splits:
        lines.append(f"Splits: {', '.join(f'{count:,} {split}' for split, count in found.splits.items())}.")
    if found.done:
        lines.append(f"{found.done:,} are done, and {found.samples - found.done:,} are left.")
    lines.append(f"Time: roughly {duration(found.seconds)} on this machine's CPU, less on a GPU.")
    verdict = "only " if found.bytes > found.free_bytes else ""
    lines.append(f"Disk: roughly {disk_space(found.bytes)}, and {verdict}{disk_space(found.free_bytes)} is free.")
    report(options, "\n".join(lines), **vars(found), styles=plan.style_names)


def _generate(plan: "Plan", options: Namespace) -> None:
    from hairlight_dataset import generate

    from .dataset_progress import Meter

    with closing(Meter(options.json)) as meter:
        outcome = generate(
            plan,
            options.output,
            shard=options.shard,
            scheduler=options.scheduler,
            device=options.device,
            progress=meter.show,
        )
    held = f"{outcome.folder} holds {outcome.in_folder:,} of the plan's {len(plan):,}"
    lines = [f"Sample {index} failed twice: {reason}" for index, reason in outcome.failures.items()]
    report(options, "\n".join([*lines, f"Rendered {counted(outcome.rendered, 'sample')}; {held}."]), **vars(outcome))
    if outcome.failures:
        index, reason = next(iter(outcome.failures.items()))
        failed = counted(len(outcome.failures), "sample")
        raise HairlightError(f"{failed} failed, which a rerun tries again; number {index}: {reason}")
