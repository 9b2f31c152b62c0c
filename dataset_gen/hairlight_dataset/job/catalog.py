"""Which sample each index of a plan stands for. Nothing here depends on what was drawn before."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from hairlight.core.errors import HairlightError
from hairlight.core.pigment import HairColor, hair_colors

from ..head.identity import draw_identity
from ..samples import Beard, Sample, Sitting
from ..scene.staging import draw_staging
from .plan import Plan

SPLITS = ("train", "validation", "test")
SHAVEN, NO_COLOR = "clean-shaven", HairColor("none", 0.0, 0.0)
SHORTEST, LONGEST = 0.6, 1.7
STAGING_STREAM, BEARD_STREAM = 101, 102  # keep these draws apart from the identities'

Shard = tuple[int, int]  # the first of four is (1, 4)
Sittings = list[list[int]]  # the indices of samples, one list for each sitting


@dataclass(frozen=True)
class Factors:
    """A sample's place in the plan."""

    style: str
    length: float
    color: HairColor
    yaw: float
    identity: int
    split: str
    sitting: int


def sample_name(index: int) -> str:
    return f"{index:06}"


class Catalog:
    """Views change fastest, then colors, lengths and styles. Clean-shaven faces come last."""

    def __init__(self, plan: Plan, hdris: tuple[Path, ...]) -> None:
        assert plan.identities
        self.plan, self.hdris, self.identities = plan, hdris, plan.identities
        self.colors = hair_colors(plan.colors)
        self.lengths = np.geomspace(SHORTEST, LONGEST, plan.lengths).round(2).tolist() if plan.lengths > 1 else [1.0]
        self.yaws = np.linspace(-90, 90, plan.views).round(3).tolist() if plan.views > 1 else [0.0]

    def factors(self, index: int) -> Factors:
        plan, identity = self.plan, self._identity(index)
        if index < plan.bearded:
            beard, color, view = plan.beard_of(index), self.colors[index // plan.views % plan.colors], index
            style, length = plan.style_names[beard // plan.lengths], self.lengths[beard % plan.lengths]
        else:
            number = index - plan.bearded
            style, length, color, view = SHAVEN, 0.0, NO_COLOR, number * self._view_stride + plan.views // 2
        yaw = self.yaws[view % plan.views]
        return Factors(style, length, color, yaw, identity, self.splits[identity], self._sitting(index))

    def sample(self, index: int) -> Sample:
        plan = self.plan
        if not 0 <= index < len(plan):
            raise HairlightError(f"The plan has no sample {index}: its samples are 0 to {len(plan) - 1}.")
        factors = self.factors(index)
        staging = draw_staging(np.random.default_rng([plan.seed, STAGING_STREAM, factors.sitting]), self.hdris)
        identity = draw_identity(plan.seed, factors.identity)
        sitting = Sitting(identity, staging, factors.yaw, plan.size, plan.quality, plan.head)
        if index >= plan.bearded:
            return Sample(sitting, None, factors.color)
        seeds = np.random.SeedSequence([plan.seed, BEARD_STREAM, plan.beard_of(index)])
        return Sample(sitting, Beard(factors.style, factors.length, int(seeds.generate_state(1)[0])), factors.color)

    def sittings(self, shard: Shard | None = None) -> Sittings:
        """In the order that renders fastest. A shard has whole sittings, unless there are fewer of them than shards."""
        grouped = defaultdict(list)
        for index in range(len(self.plan)):
            grouped[self._sitting(index)].append(index)
        whole = [grouped[number] for number in sorted(grouped)]
        number, count = shard or (1, 1)
        if not 1 <= number <= count:
            raise HairlightError(f"There is no shard {number}/{count}: shards are numbered from 1 to their count.")
        if count <= len(whole):
            return whole[number - 1 :: count]
        flat = [index for sitting in whole for index in sitting]
        own = set(flat[len(flat) * (number - 1) // count : len(flat) * number // count])
        return [part for sitting in whole if (part := [index for index in sitting if index in own])]

    @cached_property
    def splits(self) -> list[str]:
        """Of each identity. Those held out lie far apart, so that no style is held out with them."""
        plan, count = self.plan, self.identities
        test = min(max(round(plan.test * count), 1), count - 1 - bool(plan.validation)) if plan.test else 0
        validation = min(max(round(plan.validation * count), 1), count - 1 - test) if plan.validation else 0
        held_out, splits = ["validation"] * validation + ["test"] * test, ["train"] * count
        for number, split in enumerate(held_out, 1):
            splits[number * count // len(held_out) - 1] = split
        return splits

    @cached_property
    def _view_stride(self) -> int:
        """Takes even a few clean-shaven faces all around the head."""
        views = self.plan.views
        return next(step for step in range(round(views * 0.38), views + 1) if math.gcd(step, views) == 1)

    def _identity(self, index: int) -> int:
        plan = self.plan
        if index < plan.bearded:
            return _turn(plan.beard_of(index), self.identities, plan.lengths)
        return _turn(index - plan.bearded, self.identities, plan.views)

    def _sitting(self, index: int) -> int:
        """A clean-shaven face has one to itself: in another's it would repeat that one's `clean` picture."""
        plan = self.plan
        if index < plan.bearded:
            return self._identity(index) * plan.views + index % plan.views
        return self.identities * plan.views + index - plan.bearded


def _turn(number: int, count: int, period: int) -> int:
    """Deals `count` things in turn, and skips one wherever they would fall in step with a factor of that period."""
    return (number + number // math.lcm(count, period)) % count
