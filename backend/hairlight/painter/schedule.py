"""What the painter learns from, and when: synthetic beards, then real beards, then scalp hair."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.errors import HairlightError
from ..core.look import BLACK
from ..training.examples import LEAST_PIXELS, Example

SYNTHETIC, REAL, SCALP = "synthetic beards", "real beards", "scalp hair"
# Each phase's share of a run, and of what it is mixed. The paper's last has scalp hair alone, and forgets stubble.
PHASES = {
    SYNTHETIC: (0.05, {SYNTHETIC: 1.0}),
    REAL: (0.1, {SYNTHETIC: 0.2, REAL: 0.8}),
    SCALP: (0.85, {SYNTHETIC: 0.05, REAL: 0.35, SCALP: 0.6}),
}
CHANNELS = {"scalp": 3, "beard": 4}  # of an example's pixels
ROW_STEP = 8  # between the rows that are looked at


@dataclass(frozen=True)
class Subject:
    """The beard or the scalp's hair of one photo."""

    example: Example
    kind: str

    def pixels(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """The photo and the mask, read-only."""
        pixels = self.example.pixels()
        return pixels[..., :3], pixels[..., CHANNELS[self.kind]]


def subjects_of(example: Example) -> list[Subject]:
    """The beard first."""
    subjects = (Subject(example, kind) for kind in ("beard", "scalp"))
    return [each for each in subjects if (each.pixels()[1][::ROW_STEP] > 127).sum() * ROW_STEP > LEAST_PIXELS / 4]


class Schedule:
    def __init__(self, examples: Sequence[Example]) -> None:
        groups: dict[tuple[str, bool], list[Subject]] = {}
        for example in examples:
            is_generated = (example.source.parent.parent / "metadata.jsonl").exists()
            for subject in subjects_of(example):
                groups.setdefault((subject.kind, is_generated), []).append(subject)
        scalps = groups.get(("scalp", False)) or groups.get(("scalp", True))
        found = {SYNTHETIC: groups.get(("beard", True)), REAL: groups.get(("beard", False)), SCALP: scalps}
        self.subjects = {phase: subjects for phase, subjects in found.items() if subjects}
        if not self.subjects:
            raise HairlightError("The hair in these photos is too thin to learn painting from.")
        self._odds = {phase: np.cumsum([*map(_worth, subjects)]) for phase, subjects in self.subjects.items()}

    def mix(self, progress: float) -> dict[str, float]:
        """The share of each kind of data at this point of a run. Phases that the data lacks are skipped."""
        ends = np.cumsum([PHASES[phase][0] for phase in self.subjects])
        _, shares = PHASES[list(self.subjects)[np.searchsorted(ends, progress * ends[-1])]]
        present = {phase: share for phase, share in shares.items() if phase in self.subjects}
        return {phase: share / sum(present.values()) for phase, share in present.items()}

    def draw(self, random: np.random.Generator, count: int, progress: float, among: int | None = None) -> list[Subject]:
        """With `among`, from no more than so many of each kind of data, always the same ones."""
        mix, drawn = self.mix(progress), []
        for phase in random.choice(list(mix), count, p=list(mix.values())):
            odds = self._odds[phase]
            place = (random.integers(among) + 0.5) / among if among else random.random()
            drawn.append(self.subjects[phase][np.searchsorted(odds, place * odds[-1])])
        return drawn


def _worth(subject: Subject) -> float:
    """Sharp and plentiful hair teaches strands, and pale hair is rare and shows every fault."""
    rgb, mask = subject.pixels()
    green, inside = rgb[::ROW_STEP, :, 1] / np.float32(255), mask[::ROW_STEP] > 127
    log = np.log(green + BLACK)
    fine, coarse = (np.abs(log - np.roll(log, gap, 1))[inside].mean() + 1e-3 for gap in (1, 4))
    sharpness, plenty = min(fine / coarse, 0.8), min(inside.sum() * ROW_STEP / 150**2, 1)
    return subject.example.weight * float(sharpness**2 * plenty**0.7 * (0.3 + green[inside].mean()))
