"""Growing a beard.

30,000 strands on a head that has had no beard before, so the head's preparation is included.
"""

from dataclasses import replace
from functools import partial

from figures import milliseconds, report, run

from hairlight_dataset.beard.growing import grow_beard
from hairlight_dataset.beard.styles import BEARDS, BeardStyle
from hairlight_dataset.head.heads import STANDARD_MAN, Head, make_head

SUITE = "speed"
STRANDS, REPEATS = 30_000, 3
CASES = [("stubble", 1), ("full", 1), ("curly", 1), ("coily", 1), ("long", 1), ("long-coily", 2), ("wizard", 2)]


def grow_afresh(head: Head, style: BeardStyle, length: float) -> None:
    grow_beard(replace(head), style, 0, length)


def main() -> None:
    head = make_head(STANDARD_MAN)
    for name, length in CASES:
        style = BEARDS[name].varied(density=1.01 * STRANDS / len(grow_beard(head, BEARDS[name], 0)))
        seconds = milliseconds(partial(grow_afresh, head, style, length), REPEATS, 0) / 1000
        report(name + ", twice as long" * (length == 2), seconds, "s", at_most=0.5)


if __name__ == "__main__":
    run(main)
