"""The command line from a cold start.

Each command is a new process, with its files in the system's cache. The groom is 10,000 strands of 12 points, and the
photo is a JPEG file of 12 megapixels.
"""

import sys
import tempfile
from pathlib import Path

import inputs
from commands import HAIRLIGHT, seconds
from figures import report, run

SUITE = "speed"
ROUNDS = 3  # of the commands that have a target


def main() -> None:
    groom, head, photo = inputs.strands(10_000), inputs.head(), inputs.photo(3000, 4000)
    python = "Python alone", seconds(sys.executable, "-c", "", rounds=ROUNDS)
    report("`hairlight --help`", seconds(*HAIRLIGHT, "--help", rounds=ROUNDS), "s", python, at_most=0.2)
    with tempfile.TemporaryDirectory() as folder:
        names = {"GROOM": groom, "HEAD": head, "PHOTO": photo, "DIR": Path(folder)}
        names |= {name: Path(folder, name) for name in ("OUT.png", "OUT.jpg", "LOOK.json")}

        def time_each(imports: str, *commands: tuple[str, float | None]) -> None:
            baseline = f"`import {imports}`", seconds(sys.executable, "-c", f"import {imports}", rounds=ROUNDS)
            for words, most in commands:
                arguments = (names.get(word, word) for word in words.split())
                taken = seconds(*HAIRLIGHT, *arguments, rounds=ROUNDS if most else 1)
                report(f"`hairlight {words}`", taken, "s", baseline, at_most=most)

        time_each(
            "torch, bpy",
            ("render GROOM --look copper -o OUT.png", 4),
            ("render GROOM --reference PHOTO -o OUT.png", 4),
            ("render GROOM --reference PHOTO --head HEAD --size 1920x1080 -o OUT.png", None),
        )
        time_each(
            "torch",
            ("look PHOTO -o LOOK.json", None),
            ("segment PHOTO -o DIR", None),
            ("classify PHOTO", None),
            ("recolor PHOTO --color #b2926c -o OUT.jpg", None),
            ("relight PHOTO --look copper -o OUT.jpg", None),
            ("paint PHOTO --style full -o OUT.jpg", None),
        )


if __name__ == "__main__":
    run(main)
