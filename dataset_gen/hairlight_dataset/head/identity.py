"""Who sits for a picture."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from hairlight.core.pigment import HairColor

from .brows import Brows
from .clothes import Garment, draw_clothes
from .faces import draw_shape
from .heads import HeadShape

Choice = TypeVar("Choice")
YOUNGEST, OLDEST = 20, 75
# Such steps around a circle fall in the widest gaps left, and never keep pace with each other.
STEPS = np.array([(5**0.5 - 1) / 2, 2**0.5 - 1, (13**0.5 - 3) / 2])
# The shares of each among the palest people, those of middle tones and the darkest.
TONES = (2, 5, 8)
EYE_COLORS = {
    "blue": (30, 1, 0),
    "gray": (12, 1, 0),
    "green": (12, 3, 0),
    "hazel": (16, 8, 1),
    "brown": (25, 45, 15),
    "dark-brown": (5, 42, 84),
}
HAIR_COLORS = {
    HairColor("black", 0.98, 0.15): (8, 62, 95),
    HairColor("dark-brown", 0.84, 0.4): (34, 34, 5),
    HairColor("light-brown", 0.6, 0.35): (26, 4, 0),
    HairColor("blond", 0.36, 0.3): (19, 0, 0),
    HairColor("auburn", 0.7, 0.9): (6, 0, 0),
    HairColor("ginger", 0.5, 0.95): (7, 0, 0),
}
HAIRCUTS = {
    "short": (28, 26, 2),
    "buzz": (8, 10, 25),
    "crew": (18, 18, 3),
    "side-part": (20, 16, 0),
    "slicked-back": (10, 10, 0),
    "short-curly": (14, 14, 15),
    "short-coily": (0, 4, 50),
}


@dataclass(frozen=True)
class Identity:
    seed: int  # of what is too fine to name: each hair, pore and freckle
    age: int  # years
    shape: HeadShape
    skin_tone: float  # from 1, the palest, to 10, the darkest, after the Monk scale
    ruddiness: float  # from -1, olive, to 1, flushed
    freckles: float  # from 0 to 1
    eye_color: str
    scalp_style: str | None  # None is bald
    hair_color: HairColor
    brows: Brows
    clothes: tuple[Garment, ...]  # from the skin outward
    makeup: float = 0.0  # 1 is made up for the studio: flawless skin, colored lips, and bright eyes


def draw_identity(seed: int, number: int) -> Identity:
    """The person of that number in a dataset. However few are taken, they span the skin tones and the ages."""
    dark, old, cut = (np.random.default_rng(seed).random(3) + number * STEPS) % 1
    skin_tone, age = round(1 + 9 * float(dark), 2), round(YOUNGEST + (OLDEST - YOUNGEST) * float(old))
    rng = np.random.default_rng([seed, number, 1])

    def choose(shares: dict[Choice, tuple[int, int, int]], draw: float) -> Choice:
        weights = np.cumsum([np.interp(skin_tone, TONES, row) for row in shares.values()])
        return list(shares)[np.searchsorted(weights, draw * weights[-1], side="right")]

    hair_color = _aged(choose(HAIR_COLORS, rng.random()), age, rng)
    loses_hair = rng.random() < np.interp(age, (25, 70), (0.06, 0.45))
    freckled = hair_color.redness > 0.8 or rng.random() < np.interp(skin_tone, TONES, (0.35, 0.15, 0.08))
    return Identity(
        seed=int(rng.integers(2**31)),
        age=age,
        shape=draw_shape(rng, age, skin_tone),
        skin_tone=skin_tone,
        ruddiness=round(rng.uniform(-1, 1), 2),
        freckles=round(rng.uniform(0.3, 1) * bool(freckled), 2),
        eye_color=choose(EYE_COLORS, rng.random()),
        scalp_style=("receding", "balding", None)[rng.integers(3)] if loses_hair else choose(HAIRCUTS, cut),
        hair_color=hair_color,
        brows=Brows(
            hairs=int(rng.integers(480, 900)),
            thickness=round(rng.uniform(1.25, 1.85), 2),
            width=round(rng.uniform(1.02, 1.2), 2),
            arch=round(rng.uniform(0.3, 0.95), 2),
            lift=round(rng.uniform(-0.0052, -0.0025), 4),
            unruliness=round(rng.uniform(1.2, 1.8) + 1.2 * float(old) ** 2, 2),
        ),
        clothes=draw_clothes(rng),
    )


def _aged(color: HairColor, age: int, rng: np.random.Generator) -> HairColor:
    gray = round(float(np.clip((age - rng.normal(42, 7)) / 36, 0, 0.95)), 2)
    name = "gray" if gray > 0.6 else f"graying-{color.name}" if gray > 0.1 else color.name
    return HairColor(name, round(min(color.melanin + rng.uniform(-0.04, 0.04), 0.99), 2), color.redness, gray)
