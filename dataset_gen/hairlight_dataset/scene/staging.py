"""How a picture is taken: the lens, the lights and what is behind the sitter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hairlight.core.lights import Triple

Range = tuple[float, float]
SENSOR = 36.0  # millimetres across
# The top of the hair, its back, and the tip of a long beard, all of which stay in the frame.
EXTREMES = np.array([(0, 0.01, 0.115), (0, 0.08, 0.135), (0, 0.19, 0.03), (0, -0.02, -0.24)])
# What a white surface shows where the light is strongest. The palest skin then just keeps its reds.
PEAK = 1.25
UNSHADED = 0.7  # the share of the light from all around that the shoulders and the hair let reach a face
# For each light: its name, and the ranges of its yaw, pitch, width and strength. The first is the key.
SETUPS: dict[str, list[tuple[str, Range, Range, Range, Range]]] = {
    "softbox": [("Key", (20, 45), (15, 35), (25, 45), (1, 1)), ("Fill", (-50, -20), (-5, 10), (50, 60), (0.15, 0.4))],
    "beauty": [("Key", (0, 15), (22, 35), (18, 30), (1, 1)), ("Fill", (-10, 10), (-30, -15), (40, 55), (0.15, 0.3))],
    "rim": [("Key", (20, 45), (15, 30), (25, 40), (1, 1)), ("Rim", (-150, -120), (10, 35), (15, 30), (0.35, 0.7))],
    "window": [("Key", (35, 65), (5, 20), (35, 55), (1, 1))],
    "sun": [("Key", (15, 50), (18, 38), (1.5, 4), (1, 1))],
    "overcast": [("Key", (0, 40), (28, 48), (55, 70), (1, 1))],
    "flash": [("Key", (0, 10), (6, 14), (6, 12), (1, 1))],
}
INDOORS, OUTDOORS = ("interior", "courtyard", "bokeh"), ("city", "courtyard", "forest", "sunrise", "sunset", "bokeh")
BACKDROPS = ("paper", "canvas")
# For each setup: how often it is chosen, the range of the light from all around, and the backgrounds it suits.
SETTINGS = {
    "softbox": (3, (0.12, 0.3), BACKDROPS),
    "beauty": (1, (0.12, 0.25), BACKDROPS),
    "rim": (2, (0.2, 0.35), (*BACKDROPS, *OUTDOORS)),
    "window": (3, (0.2, 0.38), (*INDOORS, "paper")),
    "sun": (2, (0.3, 0.5), OUTDOORS),
    "overcast": (3, (0.4, 0.7), OUTDOORS),
    "flash": (1, (0.2, 0.5), (*INDOORS, "paper")),
}


@dataclass(frozen=True)
class Light:
    name: str
    yaw: float  # degrees to the right of the camera
    pitch: float  # degrees over the horizon
    width: float  # degrees, as the sitter sees it
    strength: float  # what a white surface that faces it shows
    color: Triple


@dataclass(frozen=True)
class Staging:
    """The lights and the background go around with the camera, as if the sitter turned on a stool."""

    setup: str
    lens: float  # millimetres, on a square sensor of 36
    distance: float  # metres from the target
    pitch: float  # degrees that the camera is over the target
    lights: tuple[Light, ...]
    ambient: Triple  # the mean of the light from all around
    background: str  # "plain" shows the ambient light, and "hdri" the user's file
    background_color: Triple = (1.0, 1.0, 1.0)
    target: Triple = (0.0, 0.04, -0.055)
    roll: float = 0.0  # degrees
    shift: tuple[float, float] = (0.0, 0.0)  # of the frame, as shares of its width
    hdri: str | None = None
    rotation: float = 0.0  # degrees that the surroundings are turned
    exposure: float = 0.0  # stops, which scale every light
    seed: int = 0  # of the background's pattern


def draw_staging(rng: np.random.Generator, hdris: Sequence[Path] = ()) -> Staging:
    """With HDRIs, one of them is all the light and the background."""

    def uniform(low: float, high: float) -> float:
        return round(rng.uniform(low, high), 3)

    shares = np.array([share for share, _, _ in SETTINGS.values()])
    setup = str(rng.choice(list(SETTINGS), p=shares / shares.sum()))
    _, ambient_range, backgrounds = SETTINGS[setup]
    side, warmth = int(rng.choice([-1, 1])), rng.normal(0.25 if setup == "sun" else 0.05, 0.22)
    lights = [
        Light(name, side * uniform(*yaw), uniform(*pitch), uniform(*width), uniform(*strength), _tint(warmth))
        for name, yaw, pitch, width, strength in SETUPS[setup]
    ]
    ambient = uniform(*ambient_range)
    gain = PEAK / (_strongest(lights) + UNSHADED * ambient)
    staging = Staging(
        setup=setup,
        lens=float(rng.choice([50, 50, 60, 70, 85, 85, 105, 135])),
        distance=0,
        pitch=uniform(-6, 9),
        lights=tuple(replace(light, strength=round(gain * light.strength, 3)) for light in lights),
        ambient=_triple(gain * ambient * np.array(_tint(rng.normal(-0.1, 0.2)))),
        background=str(rng.choice(backgrounds)),
        background_color=_triple(np.exp(rng.uniform(-3, -0.4) + rng.uniform(0, 0.6) * rng.uniform(-1, 0.4, 3))),
        roll=uniform(-4, 4),
        shift=(uniform(-0.04, 0.04), 0.0),
        rotation=uniform(0, 360),
        exposure=uniform(-0.2, 0.15),
        seed=int(rng.integers(2**31)),
    )
    # A wide lens enlarges the beard more than the crown, so the tightest frame is not quite centred between them.
    staging = min((replace(staging, target=(0.0, 0.04, -mm / 1000)) for mm in range(40, 75, 2)), key=_nearest_distance)
    staging = replace(staging, distance=round(_nearest_distance(staging) * rng.uniform(1.002, 1.04), 3))
    if not hdris:
        return staging
    hdri = str(hdris[rng.integers(len(hdris))])
    white = (1.0, 1.0, 1.0)
    return replace(
        staging, setup="hdri", lights=(), ambient=white, background="hdri", background_color=white, hdri=hdri
    )


def heading(yaw: float | NDArray, pitch: float | NDArray) -> NDArray:
    """(..., 3): unit vectors from the head toward degrees to its left and over the horizon."""
    yaw, pitch = np.broadcast_arrays(np.radians(yaw), np.radians(pitch))
    return np.stack([np.sin(yaw) * np.cos(pitch), -np.cos(yaw) * np.cos(pitch), np.sin(pitch)], axis=-1)


# The ways that the skin in the picture faces, for a camera in front.
FACINGS = heading(*np.meshgrid(np.linspace(-70, 70, 9), np.linspace(-30, 30, 5))).reshape(-1, 3)


def _strongest(lights: list[Light]) -> float:
    shown = [light.strength * (FACINGS @ heading(light.yaw, light.pitch)).clip(0) for light in lights]
    return float(np.sum(shown, axis=0).max())


def _nearest_distance(staging: Staging) -> float:
    """From where the extremes just fit in the frame at every yaw."""
    yaws, roll = np.linspace(-90, 90, 19), np.radians(staging.roll)
    back, right, up = (
        heading(yaws + turn, pitch) @ (EXTREMES - staging.target).T
        for turn, pitch in ((0, staging.pitch), (90, 0), (0, staging.pitch + 90))
    )
    seen = np.stack([right * np.cos(roll) + up * np.sin(roll), up * np.cos(roll) - right * np.sin(roll)], axis=-1)
    room = (0.5 + np.sign(seen) * staging.shift) * SENSOR / staging.lens
    return float((back[..., None] + np.abs(seen) / room).max())


def _tint(warmth: float) -> Triple:
    """What is left of a light's color after the camera's white balance; -1 is cool and 1 is warm."""
    return _triple(np.exp(np.clip(warmth, -1, 1) * np.array([0.13, -0.01, -0.26])))


def _triple(values: NDArray) -> Triple:
    red, green, blue = values.round(3).tolist()
    return red, green, blue
