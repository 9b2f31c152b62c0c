"""Runs benchmarks, each in a process of its own, and prints each figure beside its baseline and its target."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from catalog import Benchmark, find_benchmarks
from figures import CPU_TIME, RECORD
from results import PAGE, Result, describe_hardware, write_page

PATH_OPTIONS = ("photos", "groom", "portrait")


def run_benchmark(benchmark: Benchmark, options: argparse.Namespace) -> Result:
    paths = {name: getattr(options, name) for name in PATH_OPTIONS}
    variables = {f"HAIRLIGHT_BENCH_{name.upper()}": os.pathsep.join(map(str, paths[name])) for name in paths}
    variables |= {CPU_TIME: "1", "OMP_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"} if options.cpu_time else {}
    with tempfile.TemporaryDirectory() as folder:
        record, start = Path(folder, "record.jsonl"), time.perf_counter()
        record.touch()
        environment = os.environ | variables | {RECORD: str(record), "HAIRLIGHT_KEYS": str(Path(folder, "keys"))}
        process = subprocess.run(
            [sys.executable, benchmark.script], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        entries = [json.loads(line) for line in record.read_text("utf-8").splitlines()]
    if process.returncode:
        sys.stderr.buffer.write(process.stderr)
    used = {entry["option"] for entry in entries if "option" in entry}
    words = [f"--{name} {shlex.quote(path.name)}" for name in paths if name in used for path in paths[name]]
    return Result.of(
        name=benchmark.name,
        command=" ".join(["./run bench", benchmark.name, *words, *["--cpu-time"] * options.cpu_time]),
        hardware=", ".join([*(entry["hardware"] for entry in entries if "hardware" in entry), describe_hardware()]),
        seconds=round(time.perf_counter() - start),
        figures=[entry["figure"] for entry in entries if "figure" in entry],
        not_run=[entry["not_run"] for entry in entries if "not_run" in entry],
        failed=bool(process.returncode),
    )


def _existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no {text}")
    return Path(text).resolve()


def _parser(benchmarks: dict[str, Benchmark]) -> argparse.ArgumentParser:
    listed = [f"  {each.name:18}{each.suite:7}{each.title}" for each in benchmarks.values()]
    parser = argparse.ArgumentParser(
        "./run bench",
        description=__doc__,
        epilog="\n".join(["benchmarks:", *listed]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a benchmark, speed (the default), slow or all")
    add("--json", action="store_true", help="print one line of JSON for each benchmark")
    add("--write", action="store_true", help="put the figures into docs/benchmarks.md")
    add("--load", type=_existing, metavar="FILE", help="run nothing, and take the results that --json printed")
    add("--cpu-time", action="store_true", help="count one thread's CPU time, to compare runs on a busy machine")
    inputs = parser.add_argument_group("your own inputs")
    for option, metavar, summary in (
        ("--photos", "DIR", "real photos in images/, named STYLE_*, and their true hair masks in masks/"),
        ("--groom", "FILE", "measured after the demo; may be repeated"),
        ("--portrait", "PHOTO", "in place of the demo's sitter; may be repeated, dark hair first"),
    ):
        inputs.add_argument(option, type=_existing, action="append", default=[], metavar=metavar, help=summary)
    return parser


def main(arguments: list[str] | None = None, folder: Path = Path(__file__).parent, page: Path = PAGE) -> int:
    """The status is 1 if a benchmark failed to run. A missed target is a result, not a failure."""
    benchmarks = find_benchmarks(folder)
    parser = _parser(benchmarks)
    options = parser.parse_intermixed_args(arguments)
    names = set(options.names or ["speed"])
    if unknown := names - {*benchmarks, "speed", "slow", "all"}:
        parser.error(f"there is no benchmark {min(unknown)}; --help lists them")
    chosen = (each for each in benchmarks.values() if names & {each.name, each.suite, "all"})
    pending = (run_benchmark(each, options) for each in chosen)
    if options.load:
        pending = (Result.of(**json.loads(line)) for line in options.load.read_bytes().splitlines())
    results = []
    for result in pending:
        results.append(result)
        print(result.to_json() if options.json else result.to_text(benchmarks[result.name].title), flush=True)
        if options.write and not result.failed:
            write_page(page, benchmarks, result)
    if not options.json:
        print(_summary(results))
    return int(any(result.failed for result in results))


def _summary(results: list[Result]) -> str:
    judged = [(result.name, figure) for result in results for figure in result.figures if figure.target]
    missed = [f"  missed: {name}, {figure.measure}" for name, figure in judged if not figure.met]
    failed = [f"  failed: {result.name}" for result in results if result.failed]
    return "\n".join([f"{len(judged) - len(missed)} of {len(judged)} targets met.", *missed, *failed])


if __name__ == "__main__":
    sys.exit(main())
