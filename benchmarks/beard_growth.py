"""How long a beard of 30,000 strands takes to grow, against a target of 0.5 s. Usage: python benchmarks/beard_growth.py

Each is grown on a head that has had no beard before, so the head's preparation is included.
"""

import time
from dataclasses import replace

from hairlight_dataset.beard.growing import grow_beard
from hairlight_dataset.beard.styles import BEARDS
from hairlight_dataset.head.heads import STANDARD_MAN, make_head

STRANDS, REPEATS = 30_000, 3
CASES = [("stubble", 1), ("full", 1), ("curly", 1), ("coily", 1), ("long", 1), ("long-coily", 2), ("wizard", 2)]


def main() -> None:
    head = make_head(STANDARD_MAN)
    print(f"{'style':<12}{'length':>7}{'strands':>9}{'points':>9}{'wall s':>8}{'CPU s':>7}")
    for name, length in CASES:
        style = BEARDS[name].varied(density=1.01 * STRANDS / len(grow_beard(head, BEARDS[name], 0)))
        times = []
        for _ in range(REPEATS):
            wall, cpu = time.perf_counter(), time.process_time()
            strands = grow_beard(replace(head), style, 0, length)
            times.append((time.perf_counter() - wall, time.process_time() - cpu))
        wall, cpu = sorted(times)[REPEATS // 2]
        print(f"{name:<12}{length:>7}{len(strands):>9}{len(strands.points):>9}{wall:>8.2f}{cpu:>7.2f}")


if __name__ == "__main__":
    main()
