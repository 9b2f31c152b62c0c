"""Faces drawn at random from MakeHuman's shape targets."""

import numpy as np

from .heads import HeadShape

# A slider's name, how its two targets' names end, and the mean and deviation of its value, from -1 to 1.
SIZE, HEIGHT = ("decr", "incr"), ("down", "up")
SLIDERS = [
    ("head/head-scale-horiz", SIZE, 0.05, 0.18),
    ("head/head-scale-vert", SIZE, 0, 0.12),
    ("forehead/forehead-nubian", SIZE, 0, 0.25),
    ("forehead/forehead-temple", SIZE, 0.1, 0.3),
    ("forehead/forehead-scale-vert", SIZE, -0.1, 0.15),
    ("eyebrows/eyebrows-trans", ("backward", "forward"), 0.25, 0.3),
    ("eyebrows/eyebrows-angle", HEIGHT, 0, 0.3),
    ("eyes/*-eye-scale", SIZE, 0.3, 0.25),
    ("eyes/*-eye-height2", SIZE, 0.15, 0.2),
    ("eyes/*-eye-trans", ("in", "out"), 0.15, 0.25),
    ("eyes/*-eye-corner1", HEIGHT, 0, 0.25),
    ("eyes/*-eye-eyefold", HEIGHT, -0.1, 0.35),
    ("nose/nose-scale-horiz", SIZE, 0.1, 0.25),
    ("nose/nose-scale-vert", SIZE, -0.05, 0.2),
    ("nose/nose-scale-depth", SIZE, 0.15, 0.25),
    ("nose/nose-hump", SIZE, 0, 0.35),
    ("nose/nose-curve", ("concave", "convex"), 0, 0.3),
    ("nose/nose-point", HEIGHT, 0.15, 0.2),
    ("nose/nose-point-width", SIZE, 0, 0.35),
    ("nose/nose-flaring", SIZE, 0.1, 0.3),
    ("nose/nose-width1", SIZE, 0, 0.3),
    ("mouth/mouth-scale-horiz", SIZE, 0.08, 0.18),
    ("mouth/mouth-trans", HEIGHT, 0, 0.2),
    ("mouth/mouth-upperlip-volume", SIZE, -0.05, 0.22),
    ("mouth/mouth-lowerlip-volume", SIZE, -0.05, 0.22),
    ("mouth/mouth-cupidsbow", SIZE, 0, 0.35),
    ("mouth/mouth-angles", HEIGHT, 0.25, 0.25),
    ("cheek/*-cheek-bones", SIZE, 0.1, 0.35),
    ("cheek/*-cheek-inner", SIZE, 0, 0.3),
    ("chin/chin-width", SIZE, 0.2, 0.35),
    ("chin/chin-height", SIZE, 0.08, 0.18),
    ("chin/chin-prominent", SIZE, 0.2, 0.3),
    ("chin/chin-bones", SIZE, 0.2, 0.35),
    ("ears/*-ear-scale", SIZE, 0.1, 0.25),
    ("ears/*-ear-wing", SIZE, 0.1, 0.3),
    ("ears/*-ear-lobe", SIZE, 0, 0.4),
]
OUTLINES = ("oval", "round", "square", "rectangular", "diamond", "triangular", "invertedtriangular")
EXPRESSIONS = "expression/units/caucasian"


def draw_shape(rng: np.random.Generator, age: int, skin_tone: float) -> HeadShape:
    """An adult, most often a man, with the mouth closed."""
    old = float(np.clip((age - 20) / 60, 0, 1))
    weight = np.clip(rng.normal(0.25 * old - 0.05, 0.3), -0.6, 0.65)
    sliders = [
        *SLIDERS,
        ("head/head-fat", SIZE, weight, 0.1),
        ("neck/neck-double", SIZE, weight - 0.1, 0.15),
        ("neck/neck-scale-horiz", SIZE, 0.2 + 0.4 * weight, 0.1),
        ("head/head-age", SIZE, 0.25 * old, 0.1),
        ("eyes/*-eye-bag", SIZE, 0.8 * old - 0.1, 0.25),
        ("mouth/mouth-laugh-lines", ("out", "in"), 0.15 + 0.4 * old, 0.2),
    ]
    features = {f"head/head-{rng.choice(OUTLINES)}": rng.uniform(0.1, 0.45), "breast/nipple-point-decr": 1.0}
    for name, ends, mean, deviation in sliders:
        value = np.clip(mean + deviation * np.clip(rng.standard_normal(), -2, 2), -1, 1)
        features[f"{name}-{ends[int(value > 0)]}"] = abs(value)
    features |= _draw_expression(rng)

    # Ancestry leans with the skin's tone, but each is found over several tones.
    leanings = np.exp(-(((skin_tone - np.array([9.5, 4.5, 2])) / [2.8, 2.2, 4.8]) ** 2)) * [1.5, 0.5, 1]
    african, asian, _ = rng.dirichlet(0.05 + 1.3 * leanings)
    return HeadShape(
        masculinity=round(rng.uniform(0.93, 1) if rng.random() < 0.95 else rng.uniform(0.5, 0.8), 2),
        age=round(old, 2),
        african=int(100 * african) / 100,
        asian=int(100 * asian) / 100,
        features=tuple((name, round(float(value), 2)) for name, value in features.items()),
    )


def _draw_expression(rng: np.random.Generator) -> dict[str, float]:
    smile, brows = max(rng.uniform(-0.2, 0.32), 0), rng.normal(0.05, 0.13)
    units = {"mouth-corner-puller": smile, "mouth-compression": 0.06 + 0.2 * smile, "mouth-open": -0.025}
    for side in ("left", "right"):
        units[f"eye-{side}-slit"] = 0.3 * smile
        units[f"eyebrows-{side}-{'inner-up' if brows > 0 else 'down'}"] = abs(brows)
    return {f"{EXPRESSIONS}/{name}": value for name, value in units.items()}
